// Helpers for WMMA. A fragment is a 16 by 16 matrix spread
// over a warp's registers, in no stated order.
#pragma once

#include "wide.h"

#include <mma.h>

using namespace nvcuda::wmma;

#define ALIGNED __align__(32) // as fragments need

using Sums = fragment<accumulator, 16, 16, 16, float>;
template <class Use>
using Halves = fragment<Use, 16, 16, 16, half, row_major>;

template <int TM, int TN>
__device__ void clear(Sums (&sum)[TM][TN]) {
  for (int i = 0; i < TM; i++)
    for (int j = 0; j < TN; j++)
      fill_fragment(sum[i][j], 0);
}

template <int TM, int TN>
__device__ void add_products(Sums (&sum)[TM][TN], half *as,
                             int a_cols, half *bs,
                             int b_cols) {
  Halves<matrix_a> a;
  Halves<matrix_b> b[TN];
  for (int j = 0; j < TN; j++)
    load_matrix_sync(b[j], bs + 16 * j, b_cols);
  for (int i = 0; i < TM; i++) {
    load_matrix_sync(a, as + 16 * i * a_cols, a_cols);
    for (int j = 0; j < TN; j++)
      mma_sync(sum[i][j], a, b[j], sum[i][j]);
  }
}

// A fragment is stored whole, which could overrun the edge
// of C. So each warp stages it in shared memory first.
template <int RUN, int TM, int TN>
__device__ void store_sums(float *C, Sums (&sum)[TM][TN],
                           int row, int col, int M, int N) {
  ALIGNED __shared__ float stage[8][16][16];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int x = lane % 4 * 4, y = lane / 4;
#pragma unroll
  for (int n = 0; n < TM * TN; n++) {
    store_matrix_sync(stage[warp][0], sum[n / TN][n % TN],
                      16, mem_row_major);
    __syncwarp(); // or the stage is read half filled
    for (int down = 0; down < 16; down += 8)
      store_wide<RUN>(C, &stage[warp][y + down][x],
                      row + n / TN * 16 + y + down,
                      col + n % TN * 16 + x, M, N);
    __syncwarp(); // or it is refilled while in use
  }
}
