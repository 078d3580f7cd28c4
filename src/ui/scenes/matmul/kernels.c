// An optimised kernel, or *rung*, is a template, whose arguments are the size of its tile and the
// width of its loads. This file chooses them for a size, as a library would. A Kernel's `tile` is
// its first argument and `second` its second. A size's x, y and z are M, K and N: A is M by K, and
// B is K by N.
//
// It also says which outputs each thread computes, so that the views can draw that. A ThreadTiles
// lists, for each bit of a thread's number, which bit of its outputs' column or row that is. The
// other bits count through the thread's own outputs. The lists mirror the kernels' arithmetic, and
// tests/ui/test_ladder.c holds them to it.
#include "ui/scenes/matmul/kernels.h"

#define COL(bit) (bit)
#define ROW(bit) (LAUNCH_ROW_BIT + (bit))

// If wide tiles would give fewer blocks than this, some SMs of a large GPU would have no block.
enum { ENOUGH_BLOCKS = 128 };

// The elements in one 128-bit load.
enum { FLOATS_PER_LOAD = 4, HALVES_PER_LOAD = 8 };

enum { MMA_SHARED_BYTES = 64 << 10 };

const char *const matmul_kernel_names[MATMUL_KERNELS + 1] = {
    [MATMUL_NAIVE] = "naive",         [MATMUL_TILED] = "tiled",
    [MATMUL_SWAPPED] = "swapped",     [MATMUL_COARSENED] = "coarsened",
    [MATMUL_REGISTERS] = "registers", [MATMUL_VECTORIZED] = "vectorized",
    [MATMUL_PIPELINED] = "pipelined", [MATMUL_ASYNC] = "async",
    [MATMUL_TENSOR] = "tensor",       [MATMUL_MMA] = "mma",
};

static const struct {
    const char *title, *idea;
} descriptions[MATMUL_KERNELS] = {
    [MATMUL_NAIVE] = {"Naive matrix multiply", "a thread an output"},
    [MATMUL_TILED] = {"Tiled matrix multiply", "shared tiles of 32 by 32"},
    [MATMUL_SWAPPED] = {"Naive, with x and y swapped", "x along the rows"},
    [MATMUL_COARSENED] = {"Coarsened matrix multiply", "several outputs a thread"},
    [MATMUL_REGISTERS] = {"Register tiles", "a tile in registers"},
    [MATMUL_VECTORIZED] = {"Vectorized matrix multiply", "128-bit loads, no conflicts"},
    [MATMUL_PIPELINED] = {"Pipelined matrix multiply", "warp tiles, two buffers"},
    [MATMUL_ASYNC] = {"Asynchronous copies", "copies by cp.async"},
    [MATMUL_TENSOR] = {"Tensor cores, in half precision", "tensor cores, half inputs"},
    [MATMUL_MMA] = {"Tensor cores by mma.sync, in half precision", "swizzled tiles, mma.sync"},
};

const char *matmul_title(int kernel) {
    return descriptions[kernel].title;
}

// Returns a few words on what sets a kernel apart from those before it.
const char *matmul_idea(int kernel) {
    return descriptions[kernel].idea;
}

// Whether tiles of C with this many rows and columns would fill a large GPU.
static bool has_enough_blocks(Dim3 size, int rows, int cols) {
    return DIVIDE_UP(size.x, rows) * DIVIDE_UP(size.z, cols) >= ENOUGH_BLOCKS;
}

// Returns the number of elements in one load. That is `widest` if K and N are multiples of it, so
// that every row of A and B is aligned, and otherwise 1. See kernels/wide.h.
static int load_width(Dim3 size, int widest) {
    return size.y % widest == 0 && size.z % widest == 0 ? widest : 1;
}

// A thread has 8 outputs in one column.
static Launch coarsened_launch(void) {
    ThreadTiles tiles = {
        .cols = 32,
        .rows = 32,
        .bits = {COL(0), COL(1), COL(2), COL(3), COL(4), ROW(3), ROW(4)},
    };
    return (Launch){
        .kernel = {.name = "matmul_coarsened"},
        .block = {32, 4, 1},
        .thread_tiles = tiles,
    };
}

// A thread has a square of adjacent outputs, whose side is 8 or 4.
static Launch registers_launch(Dim3 size) {
    int own_bits = has_enough_blocks(size, 128, 128) ? 3 : 2;
    int own_side = 1 << own_bits;
    ThreadTiles tiles = {
        .cols = 16 * own_side,
        .rows = 16 * own_side,
        .bits = {COL(own_bits), COL(own_bits + 1), COL(own_bits + 2), COL(own_bits + 3),
                 ROW(own_bits), ROW(own_bits + 1), ROW(own_bits + 2), ROW(own_bits + 3)},
    };
    return (Launch){
        .kernel = {.name = "matmul_registers", .tile = own_side},
        .block = {16, 16, 1},
        .thread_tiles = tiles,
    };
}

// A thread has a square of 4 by 4 outputs in each 64 by 64 of its block's tile.
static Launch vectorized_launch(Dim3 size) {
    int width = load_width(size, FLOATS_PER_LOAD);
    int side = width > 1 && has_enough_blocks(size, 128, 128) ? 128 : 64;
    ThreadTiles tiles = {
        .cols = side,
        .rows = side,
        .bits = {COL(2), COL(3), COL(4), COL(5), ROW(2), ROW(3), ROW(4), ROW(5)},
    };
    return (Launch){
        .kernel = {.name = "matmul_vectorized", .tile = side / 16, .second = width},
        .block = {16, 16, 1},
        .thread_tiles = tiles,
    };
}

// Each warp has a rectangle of its own, which the last three bits of a thread's number choose.
static Launch pipelined_launch(Dim3 size) {
    int width = load_width(size, FLOATS_PER_LOAD);
    bool is_wide = width > 1 && has_enough_blocks(size, 128, 128);
    int half_bit = is_wide ? 6 : 5; // this bit of a column says which half of the tile it is in
    ThreadTiles tiles = {
        .cols = is_wide ? 128 : 64,
        .rows = 128,
        .bits = {ROW(2), COL(2), COL(3), COL(4), ROW(3), COL(half_bit), ROW(5), ROW(6)},
    };
    return (Launch){
        .kernel = {.name = "matmul_pipelined", .tile = tiles.cols, .second = width},
        .block = {256, 1, 1},
        .thread_tiles = tiles,
    };
}

// The warps lie as in the pipelined kernel, but their rectangles are twice as wide.
static Launch async_launch(Dim3 size) {
    int width = load_width(size, FLOATS_PER_LOAD);
    bool is_wide = width > 1 && has_enough_blocks(size, 128, 256);
    int cols = is_wide ? 256 : 128;
    int half_bit = is_wide ? 7 : 6;
    ThreadTiles tiles = {
        .cols = cols,
        .rows = cols / 2,
        .bits = {ROW(2), COL(2), COL(3), COL(4), ROW(3), COL(half_bit), ROW(5), ROW(6)},
    };
    return (Launch){
        .kernel = {.name = "matmul_async", .tile = cols, .second = width},
        .block = {cols, 1, 1},
        .thread_tiles = tiles,
    };
}

// A warp computes its outputs together, so these are the ones that each thread stores.
static Launch tensor_launch(Dim3 size) {
    ThreadTiles tiles = {
        .cols = 128,
        .rows = 128,
        .bits = {COL(2), COL(3), ROW(0), ROW(1), ROW(2), COL(5), COL(6), ROW(6)},
    };
    return (Launch){
        .kernel = {.name = "matmul_tensor", .tile = load_width(size, HALVES_PER_LOAD)},
        .block = {256, 1, 1},
        .thread_tiles = tiles,
    };
}

// The lanes lie as in PTX's layout of an mma's result. The kernel can also load 64 bits at a time.
static Launch mma_launch(Dim3 size) {
    int width = MAX(load_width(size, HALVES_PER_LOAD), load_width(size, HALVES_PER_LOAD / 2));
    ThreadTiles tiles = {
        .cols = 128,
        .rows = 128,
        .bits = {COL(1), COL(2), ROW(0), ROW(1), ROW(2), ROW(6), COL(6)},
    };
    return (Launch){
        .kernel = {.name = "matmul_mma", .tile = width},
        .block = {128, 1, 1},
        .shared_bytes = MMA_SHARED_BYTES,
        .thread_tiles = tiles,
    };
}

// Returns an optimised kernel's launch, with no grid or arguments yet.
Launch matmul_rung_launch(const Settings *settings) {
    switch (settings->kernel) {
    case MATMUL_COARSENED: return coarsened_launch();
    case MATMUL_REGISTERS: return registers_launch(settings->size);
    case MATMUL_VECTORIZED: return vectorized_launch(settings->size);
    case MATMUL_PIPELINED: return pipelined_launch(settings->size);
    case MATMUL_ASYNC: return async_launch(settings->size);
    case MATMUL_MMA: return mma_launch(settings->size);
    default: return tensor_launch(settings->size);
    }
}
