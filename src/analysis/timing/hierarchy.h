// The model of the memory. Blocks are dealt to the SMs in waves, as many at once as they hold, and
// their requests pass through the GPU's caches.
#pragma once

#include "analysis/timing/gpu_caches.h"
#include "analysis/timing/launch_log.h"

// How many blocks an SM holds, and how much L1 their shared memory leaves.
typedef struct {
    int blocks, l1_bytes;
} Residency;

// What crosses between the levels in a whole launch.
typedef struct {
    double l2_read_sectors, l2_read_lines, l2_write_sectors, l2_write_lines, atomic_sectors;
    double
        busiest_atomic_steps; // at one slice of the L2, counted in steps of an atomic on integers
    double dram_read_bytes, dram_write_bytes, dram_lines;
} MemoryTraffic;

// Returns a launch's traffic. `latencies` gets the mean time that a warp waits at each site.
MemoryTraffic hierarchy_run(const LaunchLog *log, Residency residency, double *latencies);

typedef enum { LEVEL_NONE, LEVEL_L1, LEVEL_L2, LEVEL_DRAM, MEMORY_LEVELS } Level;

// What became of one line of a request.
typedef struct {
    LineAccess access;
    uint8_t levels[LINE_SECTORS]; // the Level that served each sector
    uint8_t from_dram;            // a bit for each sector that DRAM sent, asked for or not
} LineFate;

typedef ARRAY(LineFate) LineFates;

enum { MOST_FOLLOWED_REQUESTS = 200 };

// Follows the first requests of one warp of `block`. The caller frees the items.
LineFates hierarchy_follow(const LaunchLog *log, Residency residency, const BlockLog *block,
                           int warp);
