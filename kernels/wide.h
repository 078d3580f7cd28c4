// Helpers for 16-byte accesses, which must be aligned. The
// host sets RUN to the elements in 16 bytes if every row of
// A, B and C is aligned, and otherwise to 1.
#pragma once

#include "patch.h"

#define WIDE __align__(16)

// Compiles a kernel, whose inputs are of type T.
#define COMPILE(T, ...)                                    \
  template __global__ void __VA_ARGS__(float *, T *, T *,  \
                                       int, int, int)

inline __device__ void copy16(void *to, void *from) {
  *(float4 *)to = *(float4 *)from;
}

// Loads 16 bytes of a row. Elements outside P are zero.
template <int RUN, class T>
__device__ float4 load_wide(T *P, int row, int col,
                            int rows, int cols) {
  float4 v = {};
  if (RUN > 1 && row < rows && col < cols)
    copy16(&v, &P[row * cols + col]);
  for (int n = 0; RUN == 1 && n * sizeof(T) < 16; n++)
    if (row < rows && col + n < cols)
      ((T *)&v)[n] = P[row * cols + col + n];
  return v;
}

// Makes COUNT loads, DOWN rows and ACROSS columns apart.
template <int RUN, int DOWN, int ACROSS, int COUNT, class T>
__device__ void load_each(float4 (&v)[COUNT], T *P, int row,
                          int col, int rows, int cols) {
  for (int n = 0; n < COUNT; n++)
    v[n] = load_wide<RUN>(P, row + n * DOWN,
                          col + n * ACROSS, rows, cols);
}

// Stores the four floats of v down a column of a tile.
template <int COLS>
__device__ void put_down(float (*tile)[COLS], int row,
                         int col, float4 v) {
  tile[row][col] = v.x;
  tile[row + 1][col] = v.y;
  tile[row + 2][col] = v.z;
  tile[row + 3][col] = v.w;
}

// Reads groups of four floats, at a stride of APART.
template <int APART, int COUNT>
__device__ void read_runs(float (&to)[COUNT], float *from) {
  for (int n = 0; n < COUNT / 4; n++)
    copy16(&to[4 * n], &from[n * APART]);
}

template <int RUN>
__device__ void store_wide(float *C, float *four, int row,
                           int col, int M, int N) {
  if (RUN > 1 && row < M && col < N)
    copy16(&C[row * N + col], four);
  for (int n = 0; RUN == 1 && n < 4; n++)
    if (row < M && col + n < N)
      C[row * N + col + n] = four[n];
}

// Stores a thread's sums as squares of 4 by 4, which lie
// DOWN rows and ACROSS columns apart in C.
template <int RUN, int DOWN, int ACROSS, int TM, int TN>
__device__ void store_runs(float *C, float (&sum)[TM][TN],
                           int row, int col, int M, int N) {
  for (int i = 0; i < TM; i++)
    for (int j = 0; j < TN; j += 4)
      store_wide<RUN>(C, &sum[i][j],
                      row + i / 4 * DOWN + i % 4,
                      col + j / 4 * ACROSS, M, N);
}
