// Running totals of one block's numbers, in dynamic shared memory.
#include <iostream>
#include <numeric>
#include <vector>

template <typename T> __global__ void scan(T *data, int n) {
  extern __shared__ T sums[];
  int t = threadIdx.x;
  sums[t] = data[t];
  for (int step = 1; step < n; step *= 2) {
    __syncthreads();
    T left = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += left;
  }
  data[t] = sums[t];
}

int main() {
  const int n = 100;
  const size_t size = n * sizeof(int);
  std::vector<int> numbers(n);
  std::iota(numbers.begin(), numbers.end(), 1);
  int *data;
  cudaMalloc(&data, size);
  cudaMemcpy(data, numbers.data(), size, cudaMemcpyHostToDevice);
  scan<<<1, n, size>>>(data, n);
  cudaMemcpy(numbers.data(), data, size, cudaMemcpyDeviceToHost);
  for (int i = 9; i < n; i += 10)
    std::cout << "1 + ... + " << i + 1 << " = " << numbers[i] << "\n";
  cudaFree(data);
}
