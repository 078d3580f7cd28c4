// y = A x, a warp for each row. Its lanes read side by
// side, and then add up their sums with shuffles.

__global__ void matvec_row_per_warp(float *y, float *A,
                                    float *x, int M,
                                    int N) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / 32, lane = i % 32;
  if (row >= M)
    return;
  float sum = 0;
  for (int col = lane; col < N; col += 32)
    sum += A[row * N + col] * x[col];
  for (int s = 16; s > 0; s /= 2)
    sum += __shfl_down_sync(~0u, sum, s);
  if (lane == 0)
    y[row] = sum;
}
