__global__ void spmv(const int *starts, const int *cols,
                     const float *values, const float *x,
                     float *y, int rows) {
  // BEGIN SOLUTION
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
  float sum = 0;
  for (int j = starts[row]; j < starts[row + 1]; j++)
    sum += values[j] * x[cols[j]];
  y[row] = sum;
  // END SOLUTION
}
