#include "upload.h"

const int N = 8;

__global__ void by_rank(const int *in, int *out) {
  int i = threadIdx.x, key = in[i], rank = 0;
  for (int j = 0; j < N; j++)
    rank += in[j] < key || (in[j] == key && j < i);
  out[rank] = key;
}

__global__ void odd_even(const int *in, int *out) {
  __shared__ int keys[N];
  int i = threadIdx.x;
  keys[i] = in[i];
  for (int step = 0; step < N; step++) {
    __syncthreads();
    if (i % 2 == step % 2 && i + 1 < N) {
      int a = keys[i], b = keys[i + 1];
      keys[i] = min(a, b);
      keys[i + 1] = max(a, b);
    }
  }
  __syncthreads();
  out[i] = keys[i];
}

__global__ void bitonic(const int *in, int *out) {
  __shared__ int keys[N];
  int i = threadIdx.x;
  keys[i] = in[i];
  for (int size = 2; size <= N; size *= 2)
    for (int gap = size / 2; gap > 0; gap /= 2) {
      __syncthreads();
      if (i & gap)
        continue;
      int a = keys[i], b = keys[i + gap];
      bool rises = (i & size) == 0;
      keys[i] = rises ? min(a, b) : max(a, b);
      keys[i + gap] = rises ? max(a, b) : min(a, b);
    }
  __syncthreads();
  out[i] = keys[i];
}

int main() {
  int values[N] = {8, 3, 6, 2, 7, 1, 5, 4};
  int *in = upload(values, N), *out = upload<int>(0, N);
  by_rank<<<1, N>>>(in, out);
  odd_even<<<1, N>>>(in, out);
  bitonic<<<1, N>>>(in, out);
}
