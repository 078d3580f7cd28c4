// CUDA's sizes and indices of three dimensions. When they are numbered in a line, x runs fastest.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum { WARP_SIZE = 32 };

typedef struct {
    int x, y, z;
} Dim3;

// One thread of a launch: its block's number in the grid, and its own number in the block.
typedef struct {
    int64_t block;
    int thread;
} LaunchThread;

static inline int64_t dim3_volume(Dim3 size) {
    return (int64_t)size.x * size.y * size.z;
}

static inline bool dim3_equal(Dim3 a, Dim3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// Returns the smallest grid of blocks that covers a size.
static inline Dim3 dim3_cover(Dim3 size, Dim3 block) {
    return (Dim3){DIVIDE_UP(size.x, block.x), DIVIDE_UP(size.y, block.y),
                  DIVIDE_UP(size.z, block.z)};
}

static inline Dim3 dim3_times(Dim3 a, Dim3 b) {
    return (Dim3){a.x * b.x, a.y * b.y, a.z * b.z};
}

// Returns the number of the index `at` within `size`.
static inline int64_t dim3_linear(Dim3 at, Dim3 size) {
    return ((int64_t)at.z * size.y + at.y) * size.x + at.x;
}

// Returns the index that has a number within `size`. It is the reverse of dim3_linear.
static inline Dim3 dim3_at(int64_t linear, Dim3 size) {
    return (Dim3){(int)(linear % size.x), (int)(linear / size.x % size.y),
                  (int)(linear / size.x / size.y)};
}

// Returns how many warps a block has, counting a last one that is not full.
static inline int dim3_warps(Dim3 block) {
    return (int)DIVIDE_UP(dim3_volume(block), WARP_SIZE);
}

// Returns the lesser of each side.
static inline Dim3 dim3_least(Dim3 a, Dim3 b) {
    return (Dim3){MIN(a.x, b.x), MIN(a.y, b.y), MIN(a.z, b.z)};
}

// Returns the greater of each side.
static inline Dim3 dim3_most(Dim3 a, Dim3 b) {
    return (Dim3){MAX(a.x, b.x), MAX(a.y, b.y), MAX(a.z, b.z)};
}
