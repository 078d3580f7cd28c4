// A sum is too large for an int.
#include <cstdio>
__global__ void add(int *total) { atomicAdd(total, 100000000); } // WARN integer-overflow
int main() {
  int *total, host;
  cudaMalloc(&total, sizeof(int));
  cudaMemset(total, 0, sizeof(int));
  add<<<1, 32>>>(total);
  cudaMemcpy(&host, total, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d\n", host);
}
