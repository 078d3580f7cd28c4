// Reads shared memory at a stride. Word w is in bank
// w % 32, and a bank gives one word at a time.

__global__ void stride_shared(float *out, float *in, int n,
                              int stride, int offset,
                              int span) {
  extern __shared__ float tile[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  for (int j = t; j < span; j += blockDim.x)
    tile[j] = in[j];
  __syncthreads(); // or the tile is read half filled
  if (i < n)
    out[i] = tile[t * stride + offset];
}
