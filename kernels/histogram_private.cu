// Each block counts into its own copy in shared memory, and
// then adds that to the bins, once for each that it used.

__global__ void histogram_private(int *bins, char *dna,
                                  int n, int k) {
  extern __shared__ int mine[];
  int t = threadIdx.x, count = 1 << 2 * k;
  for (int b = t; b < count; b += blockDim.x)
    mine[b] = 0;
  __syncthreads(); // or a count is cleared after it began
  int first = blockIdx.x * blockDim.x + t;
  int stride = gridDim.x * blockDim.x;
  for (int i = first; i + k <= n; i += stride) {
    int bin = 0;
    for (int j = 0; j < k; j++)
      bin = bin << 2 | dna[i + j];
    atomicAdd(&mine[bin], 1);
  }
  __syncthreads(); // or a count is added unfinished
  for (int b = t; b < count; b += blockDim.x)
    if (mine[b] > 0)
      atomicAdd(&bins[b], mine[b]);
}
