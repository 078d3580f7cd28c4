// The matmul scene's kernels, each of which computes C = A B. In their settings, the size is M, K
// and N: A has M rows and K columns, and B has K rows and N columns. All the strings are constants.
//
// The first three kernels are the textbook's, and take any block. The rest are the *optimised*
// kernels. Each of those improves on the one before, and is written for a block of its own.
#pragma once

#include "ui/settings/scene.h"

enum {
    MATMUL_NAIVE,
    MATMUL_TILED,
    MATMUL_SWAPPED,
    MATMUL_COARSENED,
    MATMUL_REGISTERS,
    MATMUL_VECTORIZED,
    MATMUL_PIPELINED,
    MATMUL_ASYNC,
    MATMUL_TENSOR,
    MATMUL_MMA,
    MATMUL_KERNELS,
};

// The plan's buffers.
enum { MATMUL_A, MATMUL_B, MATMUL_C, MATMUL_BUFFERS };

// The names that --kernel takes. The list ends with NULL.
extern const char *const matmul_kernel_names[MATMUL_KERNELS + 1];

const char *matmul_title(int kernel);

// Returns a few words on what sets a kernel apart from those before it.
const char *matmul_idea(int kernel);

static inline bool matmul_is_tiled(const Settings *settings) {
    return settings->kernel == MATMUL_TILED;
}

// Whether the kernel is one of the optimised ones.
static inline bool matmul_is_rung(const Settings *settings) {
    return settings->kernel >= MATMUL_COARSENED;
}

// Whether A and B are in half precision. C never is.
static inline bool matmul_takes_halves(const Settings *settings) {
    return settings->kernel >= MATMUL_TENSOR;
}

// Returns the FLOP of a product: a multiplication and an addition for each of M K N terms.
static inline double matmul_flop(Dim3 size) {
    return 2 * (double)dim3_volume(size);
}

// Returns an optimised kernel's launch, with only `kernel`, `block`, `shared_bytes` and
// `thread_tiles` filled in.
Launch matmul_rung_launch(const Settings *settings);
