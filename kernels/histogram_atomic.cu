// Counts each run of k bases, which are 0 to 3. An atomic
// reads and writes with nothing in between.

__global__ void histogram_atomic(int *bins, char *dna,
                                 int n, int k) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + k > n)
    return;
  int bin = 0;
  for (int j = 0; j < k; j++)
    bin = bin << 2 | dna[i + j];
  atomicAdd(&bins[bin], 1);
}
