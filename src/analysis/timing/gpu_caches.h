// A GPU's caches: an L1 for each SM, and the L2 in front of DRAM. They start empty, and count what
// passes between them.
#pragma once

#include "analysis/timing/block_log.h"
#include "analysis/timing/line_cache.h"

enum { BURST_SECTORS = 2 };          // DRAM is read in aligned bursts of this many sectors
enum { L1_WAYS = 16, L2_WAYS = 16 }; // assumed, since NVIDIA does not publish them

typedef struct {
    double l1_sectors, l1_lines; // that loads ask the L1s for
    double l2_sectors, l2_lines; // that those loads then ask the L2 for
    double dram_sectors;         // that DRAM sends
    double dram_lines;           // that DRAM is read or written in
    double written_sectors; // that become dirty in the L2, so that DRAM must take them some time
} CacheCounts;

// Its owner calls gpu_caches_close.
typedef struct {
    int sms;
    LineCache *l1s; // by SM
    LineCache l2;
    CacheCounts counts;
} GpuCaches;

// One access to one line, from an SM.
typedef struct {
    int sm;
    SimAccessKind kind;
    bool bypasses_l1;
    uint32_t line, words;
} CacheRequest;

// How far a request went. Each field has a bit for each sector of the line.
typedef struct {
    unsigned asked_of_l2;
    unsigned from_dram; // whether they were asked for or only came in the same burst
} CacheMisses;

GpuCaches gpu_caches_open(int sms, int l1_lines, int l2_lines);
void gpu_caches_close(GpuCaches *caches);

CacheMisses gpu_caches_serve(GpuCaches *caches, const CacheRequest *request);

// Returns how many written sectors are still waiting in the L2.
double gpu_caches_dirty_sectors(const GpuCaches *caches);
