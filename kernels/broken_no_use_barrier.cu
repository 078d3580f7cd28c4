// Faulty on purpose: matmul_tiled without its second
// barrier. It runs only in the simulator.
#include "each_tile.h"

template <int TILE>
__global__ void matmul_tiled(float *C, float *A, float *B,
                             int M, int K, int N) {
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty;
  int col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int k0 = 0; k0 < K; k0 += TILE) {
    int ka = k0 + tx, kb = k0 + ty;
    as[ty][tx] = row < M && ka < K ? A[row * K + ka] : 0;
    bs[ty][tx] = kb < K && col < N ? B[kb * N + col] : 0;
    __syncthreads(); // or a tile is read half filled
    for (int k = 0; k < TILE; k++)
      sum += as[ty][k] * bs[k][tx];
    // BUG: no __syncthreads() before the next load
  }
  if (row < M && col < N)
    C[row * N + col] = sum;
}

EACH_TILE(matmul_tiled, float *, float *, float *, int, int,
          int)
