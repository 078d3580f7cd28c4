// As many multiply-adds as a GPU can do, for the roofline.
// A thread has enough chains that none waits for another.
#include "arithmetic.h"

__global__ void arithmetic(float *out, float times,
                           float plus, int turns) {
  float x[ARITHMETIC_CHAINS], sum = 0;
  for (int i = 0; i < ARITHMETIC_CHAINS; i++)
    x[i] = threadIdx.x + i;
#pragma unroll 16
  for (int turn = 0; turn < turns; turn++)
    for (int i = 0; i < ARITHMETIC_CHAINS; i++)
      x[i] = x[i] * times + plus;
  for (int i = 0; i < ARITHMETIC_CHAINS; i++)
    sum += x[i];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
