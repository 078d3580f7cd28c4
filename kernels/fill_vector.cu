// The inputs of the scenes that work on vectors.
#include "scramble.h"

// Whole numbers from low to high, with either sign if
// asked.
__global__ void fill_numbers(float *out, int n, int seed,
                             int low, int high, int signs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned mix = scramble(i, seed);
  int value = low + (mix >> 8) % (high - low + 1);
  if (i < n)
    out[i] = signs && mix & 128 ? -value : value;
}

// A, C, G and T as 0 to 3, with more A and T, as in people.
__global__ void fill_bases(char *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned tenth = (scramble(i, 1) >> 8) % 10;
  if (i < n)
    out[i] = (tenth >= 3) + (tenth >= 5) + (tenth >= 7);
}

__global__ void fill_zeros(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = 0;
}
