__global__ void add_ten(const float *a, float *out) {
  // BEGIN SOLUTION
  int i = threadIdx.x;
  out[i] = a[i] + 10;
  // END SOLUTION
}
