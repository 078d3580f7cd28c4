// A log of what one block does that takes time: the basic blocks that its warps run, the cache
// lines that they ask for, and their use of the L1 and shared memory. The caller owns the logs.
//
// A site is one of the kernel's loads, stores or atomics. A block's warps are taken to have turns,
// and to make one request to global memory each in a round.
#pragma once

#include "analysis/counts/request.h"
#include "analysis/timing/gpu_model.h"
#include "sim/launch.h"

// A cache line has four sectors, each of eight 4-byte words.
enum { LINE_BYTES = 128, LINE_WORDS = 32, LINE_SECTORS = 4, SECTOR_WORDS = 8 };

// A line's number is that of its buffer, followed by this many bits for its place in the buffer.
enum { LINE_BITS = 25, MOST_LOGGED_BUFFERS = 1 << (32 - LINE_BITS) };

// Returns the number of an operation's site. Any beyond what a log can tell apart share the last
// one.
static inline uint16_t log_site_of(const SimOp *op) {
    return (uint16_t)MIN(op->pattern, UINT16_MAX);
}

// The part of a warp's request that falls in one line of global memory.
typedef struct {
    uint32_t line;
    uint32_t words; // a bit for each word of the line
    uint32_t round;
    uint16_t site;
    uint8_t warp;
    // For an atomic, this is how many steps the L2 needs, since it serves a word to one lane at a
    // time. For a load or a store it is 0.
    uint8_t atomic_steps;
} LineAccess;

typedef ARRAY(LineAccess) LineAccesses;

// A run says that a warp ran one basic block. There are millions, so each is packed into one
// number. This value is no run, but marks a barrier between runs.
#define RUN_BARRIER UINT32_MAX

// `pc` is the index of the basic block's first operation.
static inline uint32_t log_run_of(ptrdiff_t pc, int warp) {
    return (uint32_t)(pc * WARP_SIZE + warp);
}

static inline uint32_t log_run_pc(uint32_t run) {
    return run / WARP_SIZE;
}

static inline uint32_t log_run_warp(uint32_t run) {
    return run % WARP_SIZE;
}

// Sums for a block or a launch.
typedef struct {
    double instructions;
    // These are how long the accesses to each memory would take if all of the GPU's SMs shared
    // them. Those to local memory count as global.
    double global_seconds, shared_seconds, constant_seconds;
    double shared_load_wavefronts, wavefronts, ideal_wavefronts, shared_bytes;
    double read_sectors, write_sectors, used_bytes; // of global memory, as the warps ask for them
} LogTotals;

typedef struct {
    int64_t number;     // of the block
    double weight;      // how many of the grid's blocks it stands for
    LineAccesses lines; // in the order of their rounds
    ARRAY(uint32_t) runs;
    LogTotals totals;
} BlockLog;

typedef ARRAY(BlockLog) BlockLogs;

// What the logs of one launch have in common. Buffers are numbered in the order of their first use.
typedef struct {
    const SimLaunch *launch;
    const GpuModel *model;
    const SimRegion *buffers[MOST_LOGGED_BUFFERS];
    int buffer_count;
} LogContext;

// A block that runs more warp instructions than this is not modelled, since its log would be too
// long.
enum { MOST_LOGGED_STEPS = 200000000 };

// Runs some blocks, restores the memory, and adds their logs to `logs`, in the order of their
// numbers.
SimFault block_logs_record(LogContext *context, SimBlocks blocks, BlockLogs *logs);
void block_logs_free(BlockLogs *logs);

// Adds `weight` times each of the part's totals to the sum's.
void log_totals_add(LogTotals *sum, const LogTotals *part, double weight);

// Returns a bit for each sector of a line that has any of `words`.
static inline unsigned line_sectors(uint32_t words) {
    return (words & 0xffU ? 1U : 0) | (words & 0xff00U ? 2U : 0) | (words & 0xff0000U ? 4U : 0) |
           (words & 0xff000000U ? 8U : 0);
}

// Returns a bit for each word of some sectors. It is the reverse of line_sectors.
static inline uint32_t line_words(unsigned sectors) {
    // The product has copies of the sectors' bits that are 7 bits apart, so bit i lands on bit 8 *
    // i.
    uint32_t first_words = (sectors * 0x204081U) & 0x01010101U;
    return first_words * 0xffU;
}
