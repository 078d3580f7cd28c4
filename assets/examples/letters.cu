// Counts the letters of a sentence, in a histogram for each block.
// Usage: letters [sentence]
#include <stdio.h>
#include <string.h>

__global__ void count(const char *text, int n, unsigned *bins) {
  __shared__ unsigned mine[26];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t < 26)
    mine[t] = 0;
  __syncthreads();
  if (i < n && text[i] >= 'a' && text[i] <= 'z')
    atomicAdd(&mine[text[i] - 'a'], 1);
  __syncthreads();
  if (t < 26)
    atomicAdd(&bins[t], mine[t]);
}

int main(int argc, char **argv) {
  const char *text =
      argc > 1 ? argv[1]
               : "thirty-two threads make a warp, and warps make a block";
  int n = strlen(text);
  char *d_text;
  unsigned bins[26], *d_bins;
  cudaMalloc(&d_text, n);
  cudaMalloc(&d_bins, sizeof bins);
  cudaMemcpy(d_text, text, n, cudaMemcpyHostToDevice);
  cudaMemset(d_bins, 0, sizeof bins);
  count<<<n / 32 + 1, 32>>>(d_text, n, d_bins);
  cudaMemcpy(bins, d_bins, sizeof bins, cudaMemcpyDeviceToHost);
  for (int i = 0; i < 26; i++)
    if (bins[i])
      printf("%c %u\n", 'a' + i, bins[i]);
  return 0;
}
