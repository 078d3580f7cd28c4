// Helpers for cp.async, which copies from global to shared
// memory while the thread goes on. It needs sm_80.
#pragma once

#include "wide.h"

inline __device__ unsigned shared_address(void *p) {
  return __cvta_generic_to_shared(p);
}

// Copies RUN elements, or zeros if they are not `inside`.
// cp.async cannot copy less than 4 bytes.
template <int RUN, class T>
__device__ void copy_async(T *to, T *from, bool inside) {
  const int BYTES = RUN * sizeof(T);
  if constexpr (BYTES == 16)
    asm("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::
            "r"(shared_address(to)),
        "l"(from), "r"(inside ? 16 : 0)
        : "memory");
  else if constexpr (BYTES >= 4)
    asm("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::
            "r"(shared_address(to)),
        "l"(from), "n"(BYTES), "r"(inside ? BYTES : 0)
        : "memory");
  else
    *to = inside ? *from : T(0);
}

// Makes a group of the thread's copies since the last one.
inline __device__ void commit_copies() {
  asm("cp.async.commit_group;" ::: "memory");
}

template <int GROUPS> __device__ void wait_for_all_but() {
  asm("cp.async.wait_group %0;" ::"n"(GROUPS) : "memory");
}

// Where a tile keeps its element [i][j]. Halves are
// swizzled: each row has its 16-byte pieces in another
// order, so that a column of pieces covers all the banks.
template <class T, int ROWS, int COLS>
__device__ T *cell(T (&tile)[ROWS][COLS], unsigned i,
                   unsigned j) {
  return &tile[i][sizeof(T) == 2 ? j ^ i % 8 * 8 : j];
}

// Starts to copy the tile whose corner is P[row][col].
template <int RUN, int THREADS, class T, int ROWS, int COLS>
__device__ void fetch(T (&tile)[ROWS][COLS], T *P, int row,
                      int col, int rows, int cols) {
  const int ACROSS = COLS / RUN;
  int i = threadIdx.x / ACROSS;
  int j = threadIdx.x % ACROSS * RUN;
  P += (row + i) * cols + col + j;
#pragma unroll(RUN > 1 ? ROWS : 4)
  for (int n = 0; n < ROWS; n += THREADS / ACROSS)
    copy_async<RUN>(cell(tile, i + n, j), P + n * cols,
                    row + i + n < rows && col + j < cols);
}

// The same, but the tile is kept on its side, with ROWS of
// its columns in use.
template <int ROWS, int THREADS, int COLS, int PITCH>
__device__ void fetch_turned(float (&tile)[COLS][PITCH],
                             float *P, int row, int col,
                             int rows, int cols) {
  const int LANES = COLS / 4; // for each row
  unsigned i = threadIdx.x / LANES, j = threadIdx.x % LANES;
#pragma unroll
  for (int n = 0; n < ROWS; n += THREADS / LANES) {
    float *from = P + min(row + i + n, rows - 1) * cols + j;
    unsigned end = row + i + n < rows ? cols : 0;
#pragma unroll
    for (int k = 0; k < COLS; k += LANES)
      copy_async<1>(&tile[j + k][i + n], from + col + k,
                    col + k + j < end);
  }
}

// Going back and forth lets each multiply-add reuse an
// operand of the one before, and so read fewer registers.
template <int TM, int TN>
__device__ void add_zigzag(float (&sum)[TM][TN], float *a,
                           float *b) {
  for (int j = 0; j < TN; j++)
    for (int n = 0; n < TM; n++) {
      int i = j % 2 ? TM - 1 - n : n;
      sum[i][j] += a[i] * b[j];
    }
}

// A wide store needs four registers in a row. Adding zero
// copies the sums there, so that until now ptxas could keep
// each in whichever register suited its multiply-adds.
template <int TM, int TN>
__device__ void loosen(float (&sum)[TM][TN]) {
  for (int i = 0; i < TM; i++)
    for (int j = 0; j < TN; j++)
      sum[i][j] += 0.0f;
}
