// A kernel adds to pinned memory that nothing has set.
#include <cstdio>
__global__ void count(int *total) { atomicAdd(total, 1); } // WARN uninitialized-read
int main() {
  int *total;
  cudaMallocHost(&total, sizeof(int));
  count<<<1, 32>>>(total);
  cudaDeviceSynchronize();
  printf("%d\n", *total);
}
