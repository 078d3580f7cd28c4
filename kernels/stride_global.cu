// Reads global memory at a stride. It comes in sectors of
// 32 bytes, however little of each one is wanted.

__global__ void stride_global(float *out, float *in, int n,
                              int stride, int offset) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[i * stride + offset];
}
