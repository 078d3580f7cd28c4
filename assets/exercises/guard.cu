__global__ void add(const float *a, const float *b,
                    float *out, int n) {
  // BEGIN SOLUTION
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = a[i] + b[i];
  // END SOLUTION
}
