// Four floats an instruction. A's tile is kept on its side,
// so that a thread's values lie together, and its patch is
// four squares, so that neighbours read neighbouring banks.
#include "wide.h"

template <int TM, int RUN> // 16 by 16 threads
__global__ void matmul_vectorized(float *C, float *A,
                                  float *B, int M, int K,
                                  int N) {
  const int TILE = 16 * TM, BK = 64 / TM, PAD = 4;
  WIDE __shared__ float as[BK][TILE + PAD], bs[BK][TILE];
  int x = threadIdx.x * 4, y = threadIdx.y * 4;
  int t = threadIdx.y * 16 + threadIdx.x;
  int row = blockIdx.y * TILE, col = blockIdx.x * TILE;
  int i = t / 2 % TILE, ka = t / 2 / TILE * 8 + t % 2 * 4;
  int kb = t * 4 / TILE, j = t * 4 % TILE;
  WIDE float sum[TM][TM] = {}, a[TM], b[TM];
  for (int k0 = 0; k0 < K; k0 += BK) {
    float4 v = load_wide<RUN>(A, row + i, k0 + ka, M, K);
    float4 w = load_wide<RUN>(B, k0 + kb, col + j, K, N);
    put_down(as, ka, i, v);
    copy16(&bs[kb][j], &w);
    __syncthreads(); // or a tile is read half filled
    for (int k = 0; k < BK; k++) {
      read_runs<64>(a, &as[k][y]);
      read_runs<64>(b, &bs[k][x]);
      add_products(sum, a, b);
    }
    __syncthreads(); // or it is refilled while in use
  }
  store_runs<RUN, 64, 64>(C, sum, row + y, col + x, M, N);
}

COMPILE(float, matmul_vectorized<8, 4>);
COMPILE(float, matmul_vectorized<4, 4>);
COMPILE(float, matmul_vectorized<4, 1>);
