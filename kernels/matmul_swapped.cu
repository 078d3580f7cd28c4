// The naive kernel with x along the rows. It is right, but
// a warp's lanes now read A and write C a whole row apart.

__global__ void matmul_swapped(float *C, float *A, float *B,
                               int M, int K, int N) {
  int row = blockIdx.y * blockDim.x + threadIdx.x;
  int col = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= M || col >= N)
    return;
  float sum = 0;
  for (int k = 0; k < K; k++)
    sum += A[row * K + k] * B[k * N + col];
  C[row * N + col] = sum;
}
