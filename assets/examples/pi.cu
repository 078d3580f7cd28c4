// Integrates 4 / (1 + x^2) in doubles: a grid-stride loop, shuffles
// within each warp, then one atomic add for each warp.
#include <stdio.h>

__device__ double total;

__device__ double warpSum(double v) {
  for (int step = 16; step > 0; step /= 2)
    v += __shfl_down_sync(0xffffffff, v, step);
  return v;
}

__global__ void integrate(int slices) {
  double sum = 0;
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < slices; i += gridDim.x * blockDim.x) {
    double x = (i + 0.5) / slices;
    sum += 4 / (1 + x * x);
  }
  sum = warpSum(sum);
  if (threadIdx.x % 32 == 0)
    atomicAdd(&total, sum / slices);
}

int main() {
  for (int slices = 10; slices <= 100000; slices *= 100) {
    double pi = 0;
    cudaMemcpyToSymbol(total, &pi, sizeof pi);
    integrate<<<8, 128>>>(slices);
    cudaMemcpyFromSymbol(&pi, total, sizeof pi);
    printf("%6d slices: %.10f\n", slices, pi);
  }
  return 0;
}
