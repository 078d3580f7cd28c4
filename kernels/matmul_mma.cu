// Tensor cores by their own instructions. cp.async fills
// the tiles, and ldmatrix reads them with no conflicts. A
// warp has 64 by 64 sums. A and B are halves.
#include "tensor_cores.h"

const int TILE = 128, BK = 64, THREADS = 128;

template <int RUN>
__global__ void __launch_bounds__(THREADS, 1)
    matmul_mma(float *C, half *A, half *B, int M, int K,
               int N) {
  extern __align__(128) __shared__ half tiles[]; // 64 KiB
  auto as = (half(*)[TILE][BK])tiles;
  auto bs = (half(*)[BK][TILE])(as + 2);
  unsigned warp = threadIdx.x / 32;
  unsigned x = warp / 2 * 64, y = warp % 2 * 64;
  int row = blockIdx.y * TILE, col = blockIdx.x * TILE;
  float sums[4][8][4] = {};
  Operands next[2];
  auto refill = [&](int stage, int k0) {
    fetch<RUN, THREADS>(as[stage], A, row, k0, M, K);
    fetch<RUN, THREADS>(bs[stage], B, k0, col, K, N);
    commit_copies();
  };
  refill(0, 0), refill(1, BK);
  wait_for_all_but<1>();
  __syncthreads(); // or a tile is read half filled
  read(next[0], as[0], bs[0], y, x, 0);
  for (int k0 = 0, now = 0; k0 < K; k0 += BK)
#pragma unroll
    for (int k = 16; k <= BK; k += 16) {
      if (k == BK) {
        wait_for_all_but<0>();
        __syncthreads(); // or one is refilled while in use
        refill(now, k0 + 2 * BK);
        now ^= 1;
      }
      read(next[k / 16 % 2], as[now], bs[now], y, x,
           k % BK);
      add_products(sums, next[1 - k / 16 % 2]);
    }
  wait_for_all_but<0>();
  store_pairs<RUN>(C, sums, row + y, col + x, M, N);
}

COMPILE(half, matmul_mma<8>);
COMPILE(half, matmul_mma<4>);
COMPILE(half, matmul_mma<1>);
