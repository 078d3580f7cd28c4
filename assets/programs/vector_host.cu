// The host's part of vector addition, as a whole program.
// The window shows `add` while it makes the same calls.
#include "../../kernels/vector_plain.cu"

void add(float *c, float *a, float *b, int n, int block) {
  size_t bytes = n * sizeof(float);
  float *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, bytes);
  cudaMalloc(&d_b, bytes);
  cudaMalloc(&d_c, bytes);
  cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);
  int grid = (n + block - 1) / block;
  vector_plain<<<grid, block>>>(d_c, d_a, d_b, n);
  cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);
  cudaFree(d_a), cudaFree(d_b), cudaFree(d_c);
}

int main() {
  float a[] = {1, 2, 3}, b[] = {4, 5, 6}, c[3] = {0};
  add(c, a, b, 3, 64);
  return c[2] != 9;
}
