// The next tiles are on their way while these are used, and
// go to a second buffer, so one barrier a turn is enough.
// Each warp has a patch of its own, and reads less for it.
#include "wide.h"

const int BM = 128, BK = 16, TM = 8, PAD = 4; // 256 threads

// A tile BN of 64 makes more blocks, for small matrices.
template <int BN, int RUN>
__global__ void __launch_bounds__(256, 2)
    matmul_pipelined(float *C, float *A, float *B, int M,
                     int K, int N) {
  const int TN = BN / 16, DOWN = 1024 / BN;
  WIDE __shared__ float as[2][BK][BM + PAD], bs[2][BK][BN];
  int t = threadIdx.x, warp = t / 32, lane = t % 32;
  int x = warp % 2 * 8 * TN + lane / 2 % 8 * 4;
  int y = warp / 2 * 4 * TM + lane / 16 * 8 + lane % 2 * 4;
  int row = blockIdx.y * BM, col = blockIdx.x * BN;
  int i = t / 2, ka = t % 2 * 4;
  int kb = t * 4 / BN, j = t * 4 % BN;
  WIDE float sum[TM][TN] = {}, a[TM], b[TN];
  float4 v[BK / 8], w[BK / DOWN];
  load_each<RUN, 0, 8>(v, A, row + i, ka, M, K);
  load_each<RUN, DOWN, 0>(w, B, kb, col + j, K, N);
  for (int k0 = 0, now = 0; k0 < K; now ^= 1) {
    for (int n = 0; n < BK / 8; n++)
      put_down(as[now], ka + 8 * n, i, v[n]);
    for (int n = 0; n < BK / DOWN; n++)
      copy16(&bs[now][kb + DOWN * n][j], &w[n]);
    __syncthreads(); // or a tile is read half filled
    k0 += BK;
    load_each<RUN, 0, 8>(v, A, row + i, k0 + ka, M, K);
    load_each<RUN, DOWN, 0>(w, B, k0 + kb, col + j, K, N);
#pragma unroll
    for (int k = 0; k < BK; k++) {
      read_runs<16>(a, &as[now][k][y]);
      read_runs<32>(b, &bs[now][k][x]);
      add_products(sum, a, b);
    }
  }
  store_runs<RUN, 16, 32>(C, sum, row + y, col + x, M, N);
}

COMPILE(float, matmul_pipelined<128, 4>);
COMPILE(float, matmul_pipelined<64, 4>);
COMPILE(float, matmul_pipelined<64, 1>);
