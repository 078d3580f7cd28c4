#define BLOCK 64

__global__ void softmax(const float *in, float *out,
                        int cols) {
  // BEGIN SOLUTION
  __shared__ float most[BLOCK], sum[BLOCK];
  int t = threadIdx.x;
  in += blockIdx.x * cols;
  out += blockIdx.x * cols;
  most[t] = -INFINITY;
  for (int i = t; i < cols; i += BLOCK)
    most[t] = fmaxf(most[t], in[i]);
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half)
      most[t] = fmaxf(most[t], most[t + half]);
  }
  __syncthreads();
  sum[t] = 0;
  for (int i = t; i < cols; i += BLOCK)
    sum[t] += expf(in[i] - most[0]);
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half)
      sum[t] += sum[t + half];
  }
  __syncthreads();
  for (int i = t; i < cols; i += BLOCK)
    out[i] = expf(in[i] - most[0]) / sum[0];
  // END SOLUTION
}
