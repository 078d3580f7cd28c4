#define RADIUS 3
#define BLOCK 32

__global__ void convolve(const float *in,
                         const float *filter, float *out,
                         int n) {
  // BEGIN SOLUTION
  __shared__ float tile[BLOCK + 2 * RADIUS];
  __shared__ float weights[2 * RADIUS + 1];
  int t = threadIdx.x, start = blockIdx.x * BLOCK;
  for (int j = t; j < BLOCK + 2 * RADIUS; j += BLOCK) {
    int i = start + j - RADIUS;
    tile[j] = i >= 0 && i < n ? in[i] : 0;
  }
  if (t <= 2 * RADIUS)
    weights[t] = filter[t];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j <= 2 * RADIUS; j++)
    sum += weights[j] * tile[t + j];
  if (start + t < n)
    out[start + t] = sum;
  // END SOLUTION
}
