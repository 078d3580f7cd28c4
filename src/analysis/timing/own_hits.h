// Takes a block's own hits out of its log: the loads of sectors that the same block has just
// loaded, which the L1 is sure to have. What is left goes onward, to the model of the caches that
// blocks share.
#pragma once

#include "analysis/timing/launch_log.h"

typedef struct {
    // The site goes straight to the L2. Stores and atomics do, and so do loads that must see what
    // other SMs have written.
    bool bypasses_l1;
    // These count the rounds that start at this site, and those in which anything goes onward.
    double rounds, onward_rounds;
} OnwardSite;

// The sums are for the whole launch, in which each log counts by its weight.
typedef struct {
    LineAccesses *by_log; // in the order of the LaunchLog's blocks
    int log_count;
    OnwardSite *sites;
    double accesses;
    double read_sectors, read_lines, write_sectors, write_lines, atomic_sectors;
} OnwardAccesses;

// Returns what goes onward if each block has `l1_lines` of the L1 to itself. The caller frees that.
OnwardAccesses own_hits_remove(const LaunchLog *log, int l1_lines);
void own_hits_free(OnwardAccesses *onward);
