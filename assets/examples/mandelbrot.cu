// The Mandelbrot set. Neighbours leave the loop at different times,
// so warps diverge.
#include <stdio.h>

#define W 64
#define H 24
#define LIMIT 40

struct Complex {
  float re, im;
  __device__ Complex squarePlus(Complex c) const {
    return {re * re - im * im + c.re, 2 * re * im + c.im};
  }
};

__global__ void escape(int *steps) {
  int x = threadIdx.x, y = blockIdx.x, n = 0;
  Complex c = {(x - 46) / 22.0f, (y - 11.5f) / 10}, z = c;
  while (n < LIMIT && z.re * z.re + z.im * z.im < 4) {
    z = z.squarePlus(c);
    n++;
  }
  steps[y * W + x] = n;
}

int main() {
  int steps[H][W], *d_steps;
  cudaMalloc(&d_steps, sizeof steps);
  escape<<<H, W>>>(d_steps);
  cudaMemcpy(steps, d_steps, sizeof steps, cudaMemcpyDeviceToHost);
  for (int y = 0; y < H; y++) {
    for (int x = 0; x < W; x++)
      putchar(steps[y][x] == LIMIT ? '#' : steps[y][x] > 5 ? '+' : '.');
    putchar('\n');
  }
  return 0;
}
