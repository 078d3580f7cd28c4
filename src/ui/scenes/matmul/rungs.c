#include "ui/scenes/matmul/matmul.h"

#define X(bit) (bit)
#define Y(bit) (LAUNCH_ROW_BIT + (bit))

// If wide tiles would give fewer blocks than this, some SMs of a large GPU would have no block.
enum { ENOUGH_BLOCKS = 128 };

static bool has_enough_blocks(Dim3 size, int rows, int cols) {
    return DIVIDE_UP(size.x, rows) * DIVIDE_UP(size.z, cols) >= ENOUGH_BLOCKS;
}

static Launch registers(Dim3 size) {
    int is_wide = has_enough_blocks(size, 128, 128);
    int low = 2 + is_wide;
    return (Launch){
        .kernel = {.name = "matmul_registers", .file = NULL, .tile = 1 << low},
        .block = {16, 16, 1},
        .thread_tiles =
            {
                .cols = 16 << low,
                .rows = 16 << low,
                .bits = {X(low), X(low + 1), X(low + 2), X(low + 3), Y(low), Y(low + 1), Y(low + 2),
                         Y(low + 3)},
            },
    };
}

static Launch vectorized(Dim3 size, int run) {
    int side = run > 1 && has_enough_blocks(size, 128, 128) ? 128 : 64;
    return (Launch){
        .kernel = {.name = "matmul_vectorized", .file = NULL, .tile = side / 16, .second = run},
        .block = {16, 16, 1},
        .thread_tiles = {.cols = side,
                         .rows = side,
                         .bits = {X(2), X(3), X(4), X(5), Y(2), Y(3), Y(4), Y(5)}},
    };
}

static Launch async(Dim3 size, int run) {
    bool is_wide = run > 1 && has_enough_blocks(size, 128, 256);
    int cols = is_wide ? 256 : 128;
    return (Launch){
        .kernel = {.name = "matmul_async", .file = NULL, .tile = cols, .second = run},
        .block = {cols, 1, 1},
        .thread_tiles = {.cols = cols,
                         .rows = cols / 2,
                         .bits = {Y(2), X(2), X(3), X(4), Y(3), X(6 + is_wide), Y(5), Y(6)}},
    };
}

static Launch pipelined(Dim3 size, int run) {
    bool is_wide = run > 1 && has_enough_blocks(size, 128, 128);
    int cols = is_wide ? 128 : 64;
    return (Launch){
        .kernel = {.name = "matmul_pipelined", .file = NULL, .tile = cols, .second = run},
        .block = {256, 1, 1},
        .thread_tiles = {.cols = cols,
                         .rows = 128,
                         .bits = {Y(2), X(2), X(3), X(4), Y(3), X(5 + is_wide), Y(5), Y(6)}},
    };
}

// Returns the number of elements in one vector load: `most` if K and N are multiples of it, and
// otherwise 1. See kernels/wide.h.
static int run_of(Dim3 size, int most) {
    return size.y % most == 0 && size.z % most == 0 ? most : 1;
}

Launch matmul_rung_launch(const Settings *settings) {
    switch (settings->kernel) {
    case MATMUL_COARSENED:
        return (Launch){.kernel = {.name = "matmul_coarsened"},
                        .block = {32, 4, 1},
                        .thread_tiles = {.cols = 32,
                                         .rows = 32,
                                         .bits = {X(0), X(1), X(2), X(3), X(4), Y(3), Y(4)}}};
    case MATMUL_REGISTERS: return registers(settings->size);
    case MATMUL_VECTORIZED: return vectorized(settings->size, run_of(settings->size, 4));
    case MATMUL_PIPELINED: return pipelined(settings->size, run_of(settings->size, 4));
    case MATMUL_ASYNC: return async(settings->size, run_of(settings->size, 4));
    case MATMUL_MMA:
        return (Launch){
            .kernel = {.name = "matmul_mma",
                       .file = NULL,
                       .tile = MAX(run_of(settings->size, 8), run_of(settings->size, 4))},
            .block = {128, 1, 1},
            .shared_bytes = 64 << 10,
            .thread_tiles = {.cols = 128,
                             .rows = 128,
                             .bits = {X(1), X(2), Y(0), Y(1), Y(2), Y(6), X(6)}},
        };
    default:
        return (Launch){
            .kernel = {.name = "matmul_tensor", .file = NULL, .tile = run_of(settings->size, 8)},
            .block = {256, 1, 1},
            .thread_tiles = {.cols = 128,
                             .rows = 128,
                             .bits = {X(2), X(3), Y(0), Y(1), Y(2), X(5), X(6), Y(6)}},
        };
    }
}

const char *matmul_idea(int kernel) {
    static const char *const ideas[MATMUL_KERNELS] = {
        "a thread an output",       "shared tiles of 32 by 32", "x along the rows",
        "several outputs a thread", "a tile in registers",      "128-bit loads, no conflicts",
        "warp tiles, two buffers",  "copies by cp.async",       "tensor cores, half inputs",
        "swizzled tiles, mma.sync"};
    return ideas[kernel];
}
