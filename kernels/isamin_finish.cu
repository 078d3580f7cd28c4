// One block finds the best of the blocks' results. Blocks
// cannot wait for each other, so this is a second launch.
#include "isamin.h"

__global__ void isamin_finish(int *result, float *least,
                              int *where, int blocks) {
  __shared__ float val[32];
  __shared__ int idx[32];
  int t = threadIdx.x, at = NO_INDEX;
  float v = INFINITY;
#pragma unroll 16
  for (int b = t; b < blocks; b += blockDim.x) {
    float w = least[b];
    int j = where[b];
    if (beats(w, j, v, at))
      v = w, at = j;
  }
  for (int s = 16; s > 0; s /= 2) {
    float w = __shfl_down_sync(~0u, v, s);
    int j = __shfl_down_sync(~0u, at, s);
    if (beats(w, j, v, at))
      v = w, at = j;
  }
  if (t % 32 == 0)
    val[t / 32] = v, idx[t / 32] = at;
  __syncthreads(); // or a warp may not have written
  for (int k = 1; t == 0 && k < blockDim.x / 32; k++)
    if (beats(val[k], idx[k], v, at))
      v = val[k], at = idx[k];
  if (t == 0)
    *result = at;
}
