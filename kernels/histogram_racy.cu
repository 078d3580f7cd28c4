// Counts each run of k bases, which are 0 to 3. Lanes with
// the same bin all read the same count, so updates are
// lost.

__global__ void histogram_racy(int *bins, char *dna, int n,
                               int k) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + k > n)
    return;
  int bin = 0;
  for (int j = 0; j < k; j++)
    bin = bin << 2 | dna[i + j];
  bins[bin] += 1; // BUG: a read, and then a write
}
