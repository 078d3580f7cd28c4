// c = a + b, a thread for each element. The grid is rounded
// up, so the last block may have threads with no element.

__global__ void vector_plain(float *c, float *a, float *b,
                             int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    c[i] = a[i] + b[i];
}
