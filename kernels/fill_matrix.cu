// Matmul's inputs: values from 0 to 4, a slow wave with a
// fixed grain on it. The wave gives the product a pattern,
// and the grain makes neighbours differ.
#include "scramble.h"

#include <cuda_fp16.h>

template <class T>
__device__ void fill(T *out, int rows, int cols,
                     float per_row, float per_col,
                     float phase, int seed, int whole) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || col >= cols)
    return;
  unsigned i = row * cols + col;
  float grain = (scramble(i, seed) >> 8) * 0x1p-23f - 1;
  float wave =
      sinpif(row * per_row + col * per_col + phase);
  float v = fminf(fmaxf(2 + 1.4f * wave + grain, 0), 4);
  out[i] = whole ? rintf(v) : v;
}

__global__ void fill_matrix(float *out, int rows, int cols,
                            float per_row, float per_col,
                            float phase, int seed,
                            int whole) {
  fill(out, rows, cols, per_row, per_col, phase, seed,
       whole);
}

__global__ void fill_halves(half *out, int rows, int cols,
                            float per_row, float per_col,
                            float phase, int seed,
                            int whole) {
  fill(out, rows, cols, per_row, per_col, phase, seed,
       whole);
}
