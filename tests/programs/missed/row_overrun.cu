// An index runs past the end of its row, but stays inside the buffer. The buffer declares no rows, and
// a program that means to take differences across them is the same, so no run can show the mistake.
#include <cstdio>
__global__ void differences(int *out, const int *in, int width) {
  int x = threadIdx.x, y = threadIdx.y;
  out[y * width + x] = in[y * width + x + 1] - in[y * width + x];
}
int main() {
  int *in, *out;
  cudaMalloc(&in, 5 * 8 * sizeof(int));
  cudaMalloc(&out, 4 * 8 * sizeof(int));
  cudaMemset(in, 0, 5 * 8 * sizeof(int));
  differences<<<1, dim3(8, 4)>>>(out, in, 8);
  cudaDeviceSynchronize();
}
