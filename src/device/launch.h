// A launch of a kernel, described the same way for both devices.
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

// Maps threads to cells, for a kernel in which each thread has several cells of its block's tile.
// Bit i of a thread's number is bit `bits[i]` of its cells' column. Values from LAUNCH_ROW_BIT on
// name a bit of the row instead.
typedef struct {
    int cols, rows; // the size of the block's tile; both are powers of two
    uint8_t bits[8];
} LaunchShares;

typedef struct {
    Kernel kernel;
    Dim3 grid, block;
    LaunchArg args[LAUNCH_MOST_ARGS];
    int loop_iterations; // rough loop iterations per thread, for estimating the running time
    // Whether a band (some consecutive rows of blocks) can be launched as a grid of its own, by
    // adding each argument's per_row once for each row skipped. Bands keep a GPU's launches short.
    bool has_bands;
    bool is_swapped; // within a block, threadIdx.x runs down the rows of the output
    // Whether the threads have no fixed cells in the output. They are then drawn apart from the
    // buffers, and a thread's cell has its lane as x, its warp as y and its block's number as z.
    bool is_apart;
    bool blocks_meet;      // different blocks may write to the same elements
    uint32_t shared_bytes; // dynamic shared memory per block
    LaunchShares shares;   // zero if a thread has one cell
} Launch;

static inline bool launch_has_texture(const Launch *launch) {
    bool has = false;
    for (int i = 0; i < LAUNCH_MOST_ARGS; i++)
        has |= launch->args[i].texture_bytes > 0;
    return has;
}

// Returns the size, in cells, of the patch that one block's threads cover.
static inline Dim3 launch_patch(const Launch *launch) {
    Dim3 block = launch->block;
    if (launch->shares.cols)
        return (Dim3){launch->shares.cols, launch->shares.rows, 1};
    if (launch->is_apart)
        return (Dim3){(int)MIN(dim3_volume(block), WARP_SIZE), dim3_warps(block), 1};
    return launch->is_swapped ? (Dim3){block.y, block.x, block.z} : block;
}

// Returns the size, in cells, that the whole grid covers.
static inline Dim3 launch_extent(const Launch *launch) {
    return dim3_times(launch->is_apart ? (Dim3){1, 1, (int)dim3_volume(launch->grid)}
                                       : launch->grid,
                      launch_patch(launch));
}

LaunchThread launch_thread_at(const Launch *launch, Dim3 cell);

static inline int launch_cells_a_thread(const Launch *launch) {
    return MAX(launch->shares.cols * launch->shares.rows / (int)dim3_volume(launch->block), 1);
}

// These convert between a cell and its number among its thread's cells, which count from 0, row by
// row.
Dim3 launch_nth_cell(const Launch *launch, LaunchThread thread, int nth);
int launch_nth_of(const Launch *launch, Dim3 cell);

static inline Dim3 launch_cell_of(const Launch *launch, LaunchThread thread) {
    return launch_nth_cell(launch, thread, 0);
}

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

static inline LaunchArg arg_buffer(int buffer) {
    return (LaunchArg){.size = 8, .align = 8, .buffer = buffer + 1};
}

static inline LaunchArg arg_per_row(LaunchArg arg, int64_t per_row) {
    arg.per_row = per_row;
    return arg;
}

LaunchArg arg_struct(const void *value, size_t size); // for a struct whose members are 4 bytes each

LaunchParams launch_params(const Launch *launch);
bool launch_equal(const Launch *a, const Launch *b);
Launch launch_band(const Launch *launch, int first_row, int rows);
