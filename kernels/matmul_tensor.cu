// Tensor cores: a warp multiplies two 16 by 16 matrices in
// one call. A and B are halves, of about 3 digits, so this
// is another precision. The sums are still floats.
#include "fragments.h"

const int TILE = 128, BK = 32, PAD = 8; // 256 threads

template <int RUN>
__global__ void __launch_bounds__(256, 2)
    matmul_tensor(float *C, half *A, half *B, int M, int K,
                  int N) {
  ALIGNED __shared__ half as[2][TILE][BK + PAD],
      bs[2][BK][TILE + PAD];
  int t = threadIdx.x, warp = t / 32;
  int x = warp % 4 * 32, y = warp / 4 * 64;
  int row = blockIdx.y * TILE, col = blockIdx.x * TILE;
  int i = t / 8 % 4 + t / 32 * 8 + t / 4 % 2 * 4;
  int ka = t % 4 * 8, kb = t / 16, j = t % 16 * 8;
  Sums sum[4][2];
  clear(sum);
  float4 v[2], w[2];
  load_each<RUN, 64, 0>(v, A, row + i, ka, M, K);
  load_each<RUN, 16, 0>(w, B, kb, col + j, K, N);
  for (int k0 = 0, now = 0; k0 < K; now ^= 1) {
    for (int n = 0; n < 2; n++)
      copy16(&as[now][i + 64 * n][ka], &v[n]);
    for (int n = 0; n < 2; n++)
      copy16(&bs[now][kb + 16 * n][j], &w[n]);
    __syncthreads(); // or a tile is read half filled
    k0 += BK;
    load_each<RUN, 64, 0>(v, A, row + i, k0 + ka, M, K);
    load_each<RUN, 16, 0>(w, B, k0 + kb, col + j, K, N);
    for (int k = 0; k < BK; k += 16)
      add_products(sum, &as[now][y][k], BK + PAD,
                   &bs[now][k][x], TILE + PAD);
  }
  store_sums<RUN>(C, sum, row + y, col + x, M, N);
}

COMPILE(half, matmul_tensor<8>);
COMPILE(half, matmul_tensor<1>);
