__global__ void square(const float *a, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = a[i] * a[i];
}

// a and out point to the device's memory.
void square_all(const float *a, float *out, int n) {
  // BEGIN SOLUTION
  int block = 256;
  square<<<(n + block - 1) / block, block>>>(a, out, n);
  // END SOLUTION
}
