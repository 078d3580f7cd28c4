// Heat spreads from a plate's top edge, a launch for each time step.
// Usage: heat [steps]
#include <stdio.h>
#include <stdlib.h>

#define N 32

__global__ void step(const float *now, float *next) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int i = y * N + x;
  if (x == 0 || y == 0 || x == N - 1 || y == N - 1)
    next[i] = now[i];
  else
    next[i] = (now[i - 1] + now[i + 1] + now[i - N] + now[i + N]) / 4;
}

int main(int argc, char **argv) {
  int steps = argc > 1 ? atoi(argv[1]) : 200;
  static float plate[N][N];
  for (int x = 0; x < N; x++)
    plate[0][x] = 100;
  float *now, *next;
  cudaMalloc(&now, sizeof plate);
  cudaMalloc(&next, sizeof plate);
  cudaMemcpy(now, plate, sizeof plate, cudaMemcpyHostToDevice);
  for (int i = 0; i < steps; i++) {
    step<<<dim3(1, N / 8), dim3(N, 8)>>>(now, next);
    float *old = now;
    now = next;
    next = old;
  }
  cudaMemcpy(plate, now, sizeof plate, cudaMemcpyDeviceToHost);
  for (int y = 0; y < N; y += 4)
    printf("row %2d: %9.5f\n", y, plate[y][N / 2]);
  return 0;
}
