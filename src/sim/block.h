// The description of a launch, and one of its blocks while it runs. The block owns its warps and
// its shared and local memory, which the pointers returned here lead to.
#pragma once

#include "base/cancel.h"
#include "sim/observer.h"

#include <stdatomic.h>

typedef struct SimWriteLog SimWriteLog;

// What a format can ask of printf that C allows, but that a GPU prints as garbage.
typedef enum {
    SIM_MISPRINT_PRECISION, // one that comes from an argument
    SIM_MISPRINT_SIZE,      // such as z or hh
    SIM_MISPRINT_COUNT,     // too many arguments
    SIM_MISPRINT_KINDS,
} SimMisprint;

// What a launch prints: with printf, and for a failed assert. Its owner frees the items.
typedef struct {
    ARRAY(char) text, errors;
    bool is_cut; // it grew past SIM_MOST_OUTPUT_BYTES, and the rest was dropped
    const SimOp *misprints[SIM_MISPRINT_KINDS]; // the first call with each, or NULL
} SimOutput;

enum { SIM_MOST_OUTPUT_BYTES = 1 << 26 };
enum { SIM_MOST_RESIDENT_BLOCKS = 132 * 32 }; // as many as an H100's multiprocessors hold

// Describes a launch. Every field after `params` may be left zero for its default.
typedef struct {
    const SimKernel *linked;
    SimMemory *memory;
    Dim3 grid, block;
    const void *params; // the kernel's arguments, linked->param_bytes long
    uint32_t dynamic_shared_bytes;
    const SimObserver *observer;
    uint64_t step_budget; // the most instructions that one block's warps may run
    Cancel *cancel;
    const atomic_bool *abandon; // like `cancel`, but set by an observer to give the run up
    int cores;                  // by default, as many as are worth starting
    // If not 0, only this many lanes of a warp run together from one barrier to the next. A GPU is
    // free to schedule them in that way too.
    int lanes_together;
    SimOutput *output;
    // If set, a bad access that a GPU would notice ends the launch, even with a `bad_access` hook.
    bool has_wild_faults;
    // If set, blocks that must seem to run in order may share the cores: see write_log.h.
    bool may_defer_writes;
    // This many blocks can wait for each other at once. The default is SIM_MOST_RESIDENT_BLOCKS.
    int most_resident;
} SimLaunch;

// Says whether the launch should stop. Work that runs in slices may also pause here.
static inline bool sim_is_cancelled(const SimLaunch *launch) {
    return cancel_poll(launch->cancel) ||
           (launch->abandon && atomic_load_explicit(launch->abandon, memory_order_relaxed));
}

struct SimBlock {
    const SimLaunch *launch;
    SimObserver observer;
    void *context;  // the observer's
    int64_t number; // in the grid, x fastest
    int warp_count;
    SimWarp *warps;
    SimRegion *variables; // the kernel's, with their `bytes` in this block

    SimPattern *patterns; // by each operation's `pattern`
    uint32_t last_serial; // of any pattern
    const SimOp **muted;  // the operations that have been muted in this block
    int muted_count;

    SimWriteLog *log; // NULL unless the block runs ahead of its turn
    uint8_t *shared, *local, *stacks;
    uint32_t shared_bytes;
    uint64_t steps; // the operations that its warps have run
    uint64_t clock; // the time that has passed besides, in sleeping and in reading the clock

    // Deadlock is detected from the iterations of loops that poll memory, and from whether the
    // block has changed any memory. The caller of sim_block_run clears both.
    uint64_t polls;
    bool has_written;
    bool is_polling;         // some lanes yielded, in a loop that may be waiting for other threads
    const SimRegion *polled; // what the latest volatile load of one array read; may be NULL

    // A product that may be widened has overflowed (see overflow.h): in this block, or among the
    // invariant operations, which count for every block.
    bool has_overflow, has_invariant_overflow;

    bool is_traced; // see SimObserver's `operation`
    SimFault fault;
    size_t size; // one allocation holds the block and its arrays, and its state is this many bytes
};

typedef enum { SIM_BLOCK_DONE, SIM_BLOCK_SPINS, SIM_BLOCK_FAULT } SimBlockStop;

// Allocates a block, which the caller closes. The launch must be valid, and must outlive the block.
SimBlock *sim_block_open(const SimLaunch *launch);
void sim_block_close(SimBlock *block);

// Puts the threads of one of the grid's blocks at the kernel's entry. One SimBlock can serve any
// number of blocks, one after another.
void sim_block_start(SimBlock *block, int64_t number);

// Runs the block until it ends or faults, or until it seems to be waiting for another block. In
// that last case, SIM_BLOCK_SPINS, it can be run again.
SimBlockStop sim_block_run(SimBlock *block);

// Ends a spinning block with a deadlock fault.
void sim_block_give_up(SimBlock *block);

// Releases the threads at a barrier if all have arrived, and returns whether it did.
bool sim_block_release(SimBlock *block);

// Returns the start of a thread's local memory.
static inline uint8_t *sim_local(const SimWarp *warp, int lane) {
    size_t thread = (size_t)warp->index * WARP_SIZE + (size_t)lane;
    return warp->block->local + thread * warp->block->launch->linked->local_bytes;
}
