// cp.async fills the next tiles, and needs no registers for
// it. That leaves room for 128 sums, and two sets of a and
// b.
#include "async.h"

template <int BN, int RUN> // a block has BN threads
__global__ void __launch_bounds__(BN, 1)
    matmul_async(float *C, float *A, float *B, int M, int K,
                 int N) {
  const int BM = BN / 2, BK = 2048 / BN, TN = BN / 16;
  WIDE __shared__ float as[2][BK][BM + 4], bs[2][BK][BN];
  unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int x = warp % 2 * 8 * TN + lane / 2 % 8 * 4;
  int y = warp / 2 * 32 + lane / 16 * 8 + lane % 2 * 4;
  int row = blockIdx.y * BM, col = blockIdx.x * BN;
  WIDE float sum[8][TN] = {}, a[2][8], b[2][TN];
  auto refill = [&](int stage, int k0) {
    fetch_turned<BM, BN>(as[stage], A, row, k0, M, K);
    fetch<RUN, BN>(bs[stage], B, k0, col, K, N);
    commit_copies();
  };
  auto read = [&](int stage, int k) {
    read_runs<16>(a[k % 2], &as[stage][k][y]);
    read_runs<32>(b[k % 2], &bs[stage][k][x]);
  };
  refill(0, 0), refill(1, BK);
  wait_for_all_but<1>();
  __syncthreads(); // or a tile is read half filled
  read(0, 0);
  for (int k0 = 0, now = 0; k0 < K; k0 += BK)
#pragma unroll
    for (int k = 0; k < BK; k++) {
      if (k == BK - 1) {
        wait_for_all_but<0>();
        __syncthreads(); // or one is refilled while in use
        now ^= 1;
      }
      read(now, (k + 1) % BK);
      if (k == BK - 1)
        refill(now ^ 1, k0 + 2 * BK);
      add_zigzag(sum, a[k % 2], b[k % 2]);
    }
  wait_for_all_but<0>();
  loosen(sum);
  store_runs<RUN, 16, 32>(C, sum, row + y, col + x, M, N);
}

COMPILE(float, matmul_async<256, 4>);
COMPILE(float, matmul_async<128, 4>);
COMPILE(float, matmul_async<128, 1>);
