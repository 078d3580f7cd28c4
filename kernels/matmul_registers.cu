// A square of outputs a thread. It reads 8 values of A and
// 8 of B into registers, and makes 64 products of them.
#include "wide.h"

// A block has 16 by 16 threads. A TM of 4 makes more
// blocks, for small matrices.
template <int TM>
__global__ void matmul_registers(float *C, float *A,
                                 float *B, int M, int K,
                                 int N) {
  const int TILE = 16 * TM, BK = 64 / TM;
  __shared__ float as[TILE][BK], bs[BK][TILE];
  int x = threadIdx.x * TM, y = threadIdx.y * TM;
  int t = threadIdx.y * 16 + threadIdx.x;
  int row = blockIdx.y * TILE, col = blockIdx.x * TILE;
  float sum[TM][TM] = {}, a[TM], b[TM];
  for (int k0 = 0; k0 < K; k0 += BK) {
    for (int n = 0; n < TILE * BK; n += 256) {
      int i = (n + t) / BK, ka = t % BK;
      int kb = (n + t) / TILE, j = t % TILE;
      as[i][ka] = load(A, row + i, k0 + ka, M, K);
      bs[kb][j] = load(B, k0 + kb, col + j, K, N);
    }
    __syncthreads(); // or a tile is read half filled
    for (int k = 0; k < BK; k++) {
      for (int i = 0; i < TM; i++)
        a[i] = as[y + i][k], b[i] = bs[k][x + i];
      add_products(sum, a, b);
    }
    __syncthreads(); // or it is refilled while in use
  }
  store_patch(C, sum, row + y, col + x, M, N);
}

COMPILE(float, matmul_registers<8>);
COMPILE(float, matmul_registers<4>);
