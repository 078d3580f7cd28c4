// c = a + b with a grid of any size. Each thread goes on by
// the whole grid's width, so a warp's reads stay adjacent.

__global__ void vector_grid_stride(float *c, float *a,
                                   float *b, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  for (int i = first; i < n; i += stride)
    c[i] = a[i] + b[i];
}
