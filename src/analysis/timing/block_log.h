// What one block does that takes time: the basic blocks that its warps run, the cache lines that
// they ask for, and their use of the L1 and shared memory.
#pragma once

#include "analysis/counts/request.h"
#include "analysis/timing/gpu_model.h"
#include "sim/launch.h"

enum { LINE_BYTES = 128, LINE_WORDS = 32, LINE_SECTORS = 4, SECTOR_WORDS = 8 };

// A line's number is that of its buffer, followed by this many bits for its place in the buffer.
enum { LINE_BITS = 25, MOST_LOGGED_BUFFERS = 1 << (32 - LINE_BITS) };

// The part of a warp's request that falls in one line of global memory.
typedef struct {
    uint32_t line;
    uint32_t words;  // a bit for each 4-byte word
    uint32_t round;  // a block's warps take turns, and make one request each in a round
    uint16_t access; // the operation's `pattern`
    uint8_t warp;
    uint8_t turns; // of an atomic: how many steps the L2 needs, since it serves a word to one lane
                   // at a time
} LineAccess;

typedef ARRAY(LineAccess) LineAccesses;

// A run is the index of a basic block's first operation, times WARP_SIZE, plus the warp's index.
#define RUN_BARRIER UINT32_MAX

// Sums for a block or a launch.
typedef struct {
    double instructions;
    double global_seconds, shared_seconds,
        constant_seconds; // if all of the card's SMs shared the work
    double shared_load_wavefronts, wavefronts, ideal_wavefronts, shared_bytes;
    double read_sectors, write_sectors, used_bytes; // as the warps ask for them
} LogTotals;

typedef struct {
    int64_t number;
    double weight;      // how many of the grid's blocks it stands for
    LineAccesses lines; // in the order of their rounds
    ARRAY(uint32_t) runs;
    LogTotals totals;
} BlockLog;

typedef ARRAY(BlockLog) BlockLogs;

// What the logs of one launch have in common. Buffers are numbered in the order of their first use.
typedef struct {
    const SimLaunch *launch;
    const GpuModel *card;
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

void log_totals_add(LogTotals *sum, const LogTotals *part, double weight);

// Returns a bit for each sector of a line that has any of `words`.
static inline unsigned line_sectors(uint32_t words) {
    return (words & 0xffU ? 1U : 0) | (words & 0xff00U ? 2U : 0) | (words & 0xff0000U ? 4U : 0) |
           (words >> 24 ? 8U : 0);
}

// The reverse: all the words of some sectors.
static inline uint32_t line_words(unsigned sectors) {
    return (sectors * 0x204081U & 0x1010101U) * 0xffU;
}
