__global__ void square(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] *= x[i];
}

__global__ void add(const float *a, const float *b,
                    float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = a[i] + b[i];
}

void add_squares(float *a, float *b, float *out, int n) {
  int grid = (n + 63) / 64;
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  square<<<grid, 64, 0, first>>>(a, n);
  square<<<grid, 64, 0, second>>>(b, n);
  // BEGIN SOLUTION
  cudaEvent_t squared;
  cudaEventCreate(&squared);
  cudaEventRecord(squared, second);
  cudaStreamWaitEvent(first, squared);
  cudaEventDestroy(squared);
  // END SOLUTION
  add<<<grid, 64, 0, first>>>(a, b, out, n);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
}
