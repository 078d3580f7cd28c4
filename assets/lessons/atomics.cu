#include "upload.h"

__global__ void plain(const int *votes, int *counts) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  counts[votes[i]] += 1;
}

__global__ void atomic(const int *votes, int *counts) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&counts[votes[i]], 1);
}

__global__ void by_block(const int *votes, int *counts) {
  __shared__ int own[4];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t < 4)
    own[t] = 0;
  __syncthreads();
  atomicAdd(&own[votes[i]], 1);
  __syncthreads();
  if (t < 4)
    atomicAdd(&counts[t], own[t]);
}

__global__ void find(const int *votes, int *found,
                     int *count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (votes[i] == 3)
    found[atomicAdd(count, 1)] = i;
}

int main() {
  int values[32], zeros[4] = {0}, threes = 0;
  for (int i = 0; i < 32; i++) {
    values[i] = (i * i / 3 + i / 5) % 4;
    threes += values[i] == 3;
  }
  int *votes = upload(values, 32);
  plain<<<2, 16>>>(votes, upload(zeros, 4));
  atomic<<<2, 16>>>(votes, upload(zeros, 4));
  by_block<<<2, 16>>>(votes, upload(zeros, 4));
  find<<<2, 16>>>(votes, upload<int>(0, threes),
                  upload(zeros, 1));
}
