__global__ void saxpy(float scale, const float *x, float *y,
                      int n) {
  // BEGIN SOLUTION
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < n; i += gridDim.x * blockDim.x)
    y[i] = scale * x[i] + y[i];
  // END SOLUTION
}
