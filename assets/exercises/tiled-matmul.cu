#define TILE 8

__global__ void matmul(const float *A, const float *B,
                       float *C, int m, int k, int n) {
  // BEGIN SOLUTION
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * TILE + tx;
  int row = blockIdx.y * TILE + ty;
  float sum = 0;
  for (int at = 0; at < k; at += TILE) {
    bool has_a = row < m && at + tx < k;
    bool has_b = at + ty < k && col < n;
    as[ty][tx] = has_a ? A[row * k + at + tx] : 0;
    bs[ty][tx] = has_b ? B[(at + ty) * n + col] : 0;
    __syncthreads();
    for (int i = 0; i < TILE; i++)
      sum += as[ty][i] * bs[i][tx];
    __syncthreads();
  }
  if (row < m && col < n)
    C[row * n + col] = sum;
  // END SOLUTION
}
