// y = A x, a thread for each row. Each thread walks along
// memory, but a warp's lanes are a whole row apart.

__global__ void matvec_row_per_thread(float *y, float *A,
                                      float *x, int M,
                                      int N) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M)
    return;
  float sum = 0;
  for (int col = 0; col < N; col++)
    sum += A[row * N + col] * x[col];
  y[row] = sum;
}
