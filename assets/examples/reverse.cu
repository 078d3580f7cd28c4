// Reverses each run of 64 numbers, through shared memory.
#include <stdio.h>

#define RUN 64
#define N 256

__global__ void reverse(const int *in, int *out) {
  __shared__ int run[RUN];
  int t = threadIdx.x;
  int i = blockIdx.x * RUN + t;
  run[t] = in[i];
  __syncthreads();
  out[i] = run[RUN - 1 - t];
}

int main() {
  int h[N], *d_in, *d_out;
  for (int i = 0; i < N; i++)
    h[i] = i;
  cudaMalloc(&d_in, sizeof h);
  cudaMalloc(&d_out, sizeof h);
  cudaMemcpy(d_in, h, sizeof h, cudaMemcpyHostToDevice);
  reverse<<<N / RUN, RUN>>>(d_in, d_out);
  cudaMemcpy(h, d_out, sizeof h, cudaMemcpyDeviceToHost);
  for (int i = 0; i < N; i += RUN)
    printf("%d %d ... %d\n", h[i], h[i + 1], h[i + RUN - 1]);
  cudaFree(d_in);
  cudaFree(d_out);
  return 0;
}
