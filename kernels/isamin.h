// What the isamin kernels share. A candidate is a magnitude
// and its index.
#pragma once
#include "each_tile.h"

#define NO_INDEX 0x7fffffff

// NaN counts as infinity.
__device__ __forceinline__ float magnitude(float x) {
  return fminf(fabsf(x), INFINITY);
}

// Whether w at j is better than v at i. Ties go to the
// lower index, so the order of the tree doesn't matter.
__device__ __forceinline__ bool beats(float w, int j,
                                      float v, int i) {
  return (w < v) | ((w == v) & (j < i));
}
