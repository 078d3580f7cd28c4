#define BLOCK 256

__global__ void sum(const float *a, float *total, int n) {
  // BEGIN SOLUTION
  __shared__ float part[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  part[t] = i < n ? a[i] : 0;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half)
      part[t] += part[t + half];
  }
  if (t == 0)
    atomicAdd(total, part[0]);
  // END SOLUTION
}
