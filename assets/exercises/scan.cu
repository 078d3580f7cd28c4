__global__ void scan(const int *in, int *out, int n) {
  // BEGIN SOLUTION
  __shared__ int run[512];
  int i = threadIdx.x;
  run[i] = in[i];
  for (int away = 1; away < n; away *= 2) {
    __syncthreads();
    int left = i >= away ? run[i - away] : 0;
    __syncthreads();
    run[i] += left;
  }
  out[i] = run[i];
  // END SOLUTION
}
