// Why a launch stopped, or could not start. A fault is a value, with the source line that caused
// it. It points into the linked kernel, and so lasts only as long as that does.
#pragma once

#include "base/text.h"
#include "sim/kernel.h"

typedef enum {
    SIM_FAULT_NONE,
    SIM_FAULT_INVALID_LAUNCH,
    SIM_FAULT_OUT_OF_BOUNDS,
    SIM_FAULT_MISALIGNED,
    SIM_FAULT_DEADLOCK,
    SIM_FAULT_STACK_OVERFLOW,
    SIM_FAULT_TRAP,
    SIM_FAULT_ASSERT,
    SIM_FAULT_TOO_DEEP,
    SIM_FAULT_UNSUPPORTED,
    SIM_FAULT_BUDGET,
    SIM_FAULT_CANCELLED,
} SimFaultKind;

typedef struct {
    SimFaultKind kind;
    const SimOp *op; // NULL if no thread ran
    int64_t block;
    int thread;
    // The rest describes a bad access. For a deadlock, `region` is what the thread was polling.
    uint64_t address;
    SimRegion region; // the region that the address was near; its name is NULL if there is none
    int64_t offset;
    // In the heap, `region` is one block. This is the line that freed it, or else that allocated
    // it.
    int heap_line;
    bool is_freed;
    uint32_t depth; // of the call that overflows the stack
} SimFault;

// This is the name of a fault's region, if that is a block of the heap.
#define SIM_HEAP_BLOCK_NAME "heap block"

// These are CUDA's limits on a launch.
enum {
    SIM_MOST_BLOCK_THREADS = 1024,
    SIM_MOST_BLOCK_DEPTH = 64,
    SIM_MOST_GRID_ROWS = 65535,
    SIM_MOST_SHARED_BYTES = 227 * 1024,
};

// Says whether a bad access is *wild*, which means that a real GPU would notice it. A GPU maps
// memory in pages of 2 MiB, so it misses most small overruns.
bool sim_fault_is_wild(const SimFault *fault);

// Says whether a run ended because it would never have ended by itself.
static inline bool sim_fault_is_stuck(const SimFault *fault) {
    return fault->kind == SIM_FAULT_DEADLOCK || fault->kind == SIM_FAULT_BUDGET;
}

// These check a launch's shape against CUDA's limits. The error names the limit that is broken.
bool sim_check_block(Dim3 block, Error *error);
bool sim_check_launch(Dim3 grid, Dim3 block, uint64_t shared_bytes, Error *error);

// Turns a fault into an error with the matching code and a message such as "matmul_tiled.cu:19:
// ...". Always returns false.
bool sim_fault_error(const SimFault *fault, const SimKernel *linked, Error *error);
