// Kernels for the simulator's quick ways. `in` has n * n
// floats, and so has `out`.
#include <cstdio>

#define KERNEL(name)                                       \
  extern "C" __global__ void name(float *out,              \
                                  const float *in, int n)

#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)

KERNEL(tiled) {
  __shared__ float a[16][16], b[16][16];
  int tx = threadIdx.x, ty = threadIdx.y;
  float sum = 0;
  for (int i = ty * blockDim.x + tx; i < 256;
       i += blockDim.x * blockDim.y) {
    a[i / 16][i % 16] = in[(i + blockIdx.x) % (n * n)];
    b[i / 16][i % 16] = in[(i + blockIdx.y) % (n * n)];
  }
  __syncthreads();
#pragma unroll 1
  for (int turn = 0; turn < 3; turn++)
    for (int k = 0; k < 13; k++)
      sum += a[ty][k + turn] * b[k][tx];
  if (X < n && Y < n)
    out[Y * n + X] = sum;
}

// Its last terms run off the end of `in`.
KERNEL(overrun) {
  const float *row = in + Y * n, *column = in + X;
  float sum = 0;
  for (int k = 0; k < 8; k++)
    sum += row[k + 40] * column[3 * k];
  if (X < n && Y < n)
    out[Y * n + X] = sum;
}

KERNEL(float_sums) {
  if (X < n && Y < n)
    atomicAdd(&out[(X + Y) % 3], in[Y * n + X]);
}

// The last block to come wins.
KERNEL(last_word) {
  if (X >= n || Y >= n)
    return;
  out[5 + threadIdx.x] = in[X * n + Y];
  atomicMax((int *)out, X * Y);
  if (in[Y * n + X] > 0.99f)
    printf("%d %d\n", X, Y);
}

// It reads what earlier blocks have written.
KERNEL(handed_on) {
  if (threadIdx.x + threadIdx.y == 0) {
    out[1] = out[1] / 2 + in[X % n];
    atomicAdd(out, 1);
  }
}
