// Counts the ways to place n queens by recursion. Each thread starts
// from one column, and adds its count under a spin lock.
#include <assert.h>
#include <stdio.h>

__device__ int place(int all, int columns, int left, int right) {
  if (columns == all)
    return 1;
  int ways = 0;
  for (int open = all & ~(columns | left | right); open; open &= open - 1) {
    int bit = open & -open;
    ways +=
        place(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
  }
  return ways;
}

__global__ void queens(int n, int *lock, volatile int *total) {
  assert(threadIdx.x < n);
  int bit = 1 << threadIdx.x;
  int ways = place((1 << n) - 1, bit, bit << 1, bit >> 1);
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *total = *total + ways;
  __threadfence();
  atomicExch(lock, 0);
}

int main() {
  int *lock, *total;
  cudaMalloc(&lock, sizeof(int));
  cudaMalloc(&total, sizeof(int));
  cudaMemset(lock, 0, sizeof(int));
  for (int n = 4; n <= 8; n++) {
    int ways;
    cudaMemset(total, 0, sizeof(int));
    queens<<<1, n>>>(n, lock, total);
    cudaMemcpy(&ways, total, sizeof ways, cudaMemcpyDeviceToHost);
    printf("%d queens: %d ways\n", n, ways);
  }
  return 0;
}
