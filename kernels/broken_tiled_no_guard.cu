// Faulty on purpose: matmul_tiled without its bounds
// checks. It runs only in the simulator.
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
    as[ty][tx] = A[row * K + ka]; // BUG: no check
    bs[ty][tx] = B[kb * N + col]; // BUG: no check
    __syncthreads(); // or a tile is read half filled
    for (int k = 0; k < TILE; k++)
      sum += as[ty][k] * bs[k][tx];
    __syncthreads(); // or it is refilled while in use
  }
  C[row * N + col] = sum; // BUG: no check
}

EACH_TILE(matmul_tiled, float *, float *, float *, int, int,
          int)
