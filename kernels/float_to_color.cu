// Turns a picture of floats into RGBA, a thread a pixel.
#include "hsl.h"

__global__ void float_to_color(uchar4 *out, float *in,
                               int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int i = row * width + col;
  if (col < width && row < height)
    out[i] = hsl_color(in[i]);
}
