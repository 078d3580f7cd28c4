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

__device__ __forceinline__ void
consider(float x, int i, float &v, int &at) {
  if (beats(magnitude(x), i, v, at))
    v = magnitude(x), at = i;
}

// Loads elements i to i + 3. Any past the end is NaN, which
// loses even to a real NaN, by its higher index.
__device__ __forceinline__ float4 load_four(float *x, int i,
                                            int n,
                                            int incx) {
  if (incx == 1 && i + 4 <= n)
    return *(float4 *)&x[i];
  float4 four = {x[i * incx], NAN, NAN, NAN};
  if (i + 1 < n)
    four.y = x[(i + 1) * incx];
  if (i + 2 < n)
    four.z = x[(i + 2) * incx];
  if (i + 3 < n)
    four.w = x[(i + 3) * incx];
  return four;
}
