// A launch of a kernel: its configuration and its arguments, described the same way for both
// devices. A Launch is plain data.
#pragma once

#include "base/dim3.h"
#include "base/error.h"
#include "device/kernel.h"

typedef uint64_t DevicePtr;

enum { LAUNCH_MOST_ARGS = 8, LAUNCH_LARGEST_ARG = 72 };

typedef struct {
    int size; // 0 ends the list
    int align;
    int buffer;             // in a plan: 1 + the index of the buffer that this points into
    uint32_t texture_bytes; // not 0 if the kernel takes the pointer as a texture of floats
    int64_t per_row;        // see Launch.has_bands
    union {
        int32_t whole;
        float real;
        DevicePtr pointer;
        uint8_t bytes[LAUNCH_LARGEST_ARG];
    };
} LaunchArg;

enum { LAUNCH_ROW_BIT = 16 };

// Maps threads to cells, for a kernel in which each thread computes several cells of its block's
// tile. Bit i of a thread's number is bit `bits[i]` of its cells' column. Values from
// LAUNCH_ROW_BIT on name a bit of the row instead.
typedef struct {
    int cols, rows; // the size of the block's tile; both are powers of two
    uint8_t bits[8];
} ThreadTiles;

typedef struct {
    Kernel kernel;
    Dim3 grid, block;
    uint32_t shared_bytes; // dynamic shared memory per block
    LaunchArg args[LAUNCH_MOST_ARGS];

    // These say how it may be run.
    int loop_iterations; // roughly, per thread, for estimating the running time
    bool blocks_meet;    // different blocks may write to the same elements
    // Whether a band (some consecutive rows of blocks) can be launched as a grid of its own, by
    // adding each argument's per_row once for each row skipped. Bands keep a GPU's launches short.
    bool has_bands;

    // These say where its threads are drawn: see thread_cells.h.
    bool is_swapped; // within a block, threadIdx.x runs down the rows of the output
    // Whether the threads have no fixed cells in the output. They are then drawn apart from the
    // buffers, and a thread's cell has its lane as x, its warp as y and its block's number as z.
    bool is_apart;
    ThreadTiles thread_tiles; // zero if a thread has one cell
} Launch;

// The arguments as a kernel receives them.
typedef struct {
    size_t size;
    _Alignas(8) uint8_t bytes[LAUNCH_MOST_ARGS * LAUNCH_LARGEST_ARG];
} LaunchParams;

static inline LaunchArg arg_int(int value) {
    return (LaunchArg){.size = 4, .align = 4, .whole = value};
}

static inline LaunchArg arg_float(float value) {
    return (LaunchArg){.size = 4, .align = 4, .real = value};
}

static inline LaunchArg arg_pointer(DevicePtr pointer) {
    return (LaunchArg){.size = 8, .align = 8, .pointer = pointer};
}

// Makes a pointer to one of a plan's buffers, whose address is filled in when the plan is run.
static inline LaunchArg arg_buffer(int buffer) {
    return (LaunchArg){.size = 8, .align = 8, .buffer = buffer + 1};
}

// Says how much an argument changes for each row of blocks that a band skips.
static inline LaunchArg arg_per_row(LaunchArg arg, int64_t per_row) {
    arg.per_row = per_row;
    return arg;
}

// Makes an argument of a struct whose members are 4 bytes each.
LaunchArg arg_struct(const void *value, size_t size);

LaunchParams launch_params(const Launch *launch);
bool launch_has_texture(const Launch *launch);

// Whether two launches have the same kernel, grid, block and arguments.
bool launch_equal(const Launch *a, const Launch *b);

// Returns some rows of blocks of a launch that has bands, as a launch of their own.
Launch launch_band(const Launch *launch, int first_row, int rows);
