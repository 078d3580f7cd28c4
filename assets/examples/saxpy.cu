// y = a x + y, with every call checked and the kernel timed.
// Usage: saxpy [length]
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                        \
  do {                                                                     \
    cudaError_t e = (call);                                                \
    if (e != cudaSuccess) {                                                \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(e));   \
      exit(1);                                                             \
    }                                                                      \
  } while (0)

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  size_t size = n * sizeof(float);
  float *x = (float *)malloc(size), *y = (float *)malloc(size), *d_x, *d_y;
  for (int i = 0; i < n; i++) {
    x[i] = i % 100;
    y[i] = 1;
  }
  CHECK(cudaMalloc(&d_x, size));
  CHECK(cudaMalloc(&d_y, size));
  CHECK(cudaMemcpy(d_x, x, size, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_y, y, size, cudaMemcpyHostToDevice));

  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaEventRecord(start));
  saxpy<<<(n + 255) / 256, 256>>>(n, 2.5f, d_x, d_y);
  CHECK(cudaGetLastError());
  CHECK(cudaEventRecord(stop));
  CHECK(cudaMemcpy(y, d_y, size, cudaMemcpyDeviceToHost));
  float ms;
  CHECK(cudaEventElapsedTime(&ms, start, stop));
  fprintf(stderr, "%.3f ms\n", ms);

  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += y[i];
  printf("n = %d, sum = %.1f\n", n, sum);
  return 0;
}
