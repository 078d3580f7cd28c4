__global__ void twice(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = 2 * x[i];
}

__global__ void unguarded(const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = 2 * x[i];
}

int main() {
  const int n = 10, bytes = n * sizeof(float);
  float in[n] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3}, out[n];
  float *x, *y;
  cudaMalloc(&x, bytes);
  cudaMalloc(&y, bytes);
  cudaMemcpy(x, in, bytes, cudaMemcpyHostToDevice);
  twice<<<1, 10>>>(x, y, n);
  cudaMemcpy(out, y, bytes, cudaMemcpyDeviceToHost);
  cudaFree(y);

  cudaMalloc(&y, bytes);
  twice<<<n / 4, 4>>>(x, y, n);
  twice<<<(n + 3) / 4, 4>>>(x, y, n);
  unguarded<<<(n + 3) / 4, 4>>>(x, y);
  cudaFree(x);
  cudaFree(y);
}
