// Several outputs a thread. Each value of B that it reads
// from shared memory now serves TM sums, not one.
#include "patch.h"

const int TILE = 32, TM = 8; // a block is 32 by 4 threads

__global__ void matmul_coarsened(float *C, float *A,
                                 float *B, int M, int K,
                                 int N) {
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y * TM;
  int row = blockIdx.y * TILE, col = blockIdx.x * TILE;
  float sum[TM][1] = {};
  for (int k0 = 0; k0 < K; k0 += TILE) {
    for (int i = y; i < y + TM; i++) {
      as[i][x] = load(A, row + i, k0 + x, M, K);
      bs[i][x] = load(B, k0 + i, col + x, K, N);
    }
    __syncthreads(); // or a tile is read half filled
    for (int k = 0; k < TILE; k++) {
      float b = bs[k][x];
      for (int i = 0; i < TM; i++)
        sum[i][0] += as[y + i][k] * b;
    }
    __syncthreads(); // or it is refilled while in use
  }
  store_patch(C, sum, row + y, col + x, M, N);
}
