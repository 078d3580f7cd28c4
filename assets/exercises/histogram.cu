#define BINS 16

__global__ void histogram(const int *values, int *counts,
                          int n) {
  // BEGIN SOLUTION
  __shared__ int own[BINS];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t < BINS)
    own[t] = 0;
  __syncthreads();
  if (i < n)
    atomicAdd(&own[values[i]], 1);
  __syncthreads();
  if (t < BINS)
    atomicAdd(&counts[t], own[t]);
  // END SOLUTION
}
