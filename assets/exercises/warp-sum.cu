__global__ void row_sums(const float *a, float *sums,
                         int cols) {
  // BEGIN SOLUTION
  float sum = 0;
  for (int col = threadIdx.x; col < cols; col += 32)
    sum += a[blockIdx.x * cols + col];
  for (int away = 16; away > 0; away /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, away);
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
  // END SOLUTION
}
