__global__ void reverse(float *a, int n) {
  // BEGIN SOLUTION
  __shared__ float copy[256];
  int i = threadIdx.x;
  copy[i] = a[i];
  __syncthreads();
  a[i] = copy[n - 1 - i];
  // END SOLUTION
}
