// One warp finds the best of the blocks' results. Blocks
// cannot wait for each other, so this is a second launch.
#include "isamin.h"

__global__ void isamin_finish(int *result, float *least,
                              int *where, int blocks) {
  float v = INFINITY;
  int at = NO_INDEX;
  for (int b = threadIdx.x; b < blocks; b += 32) {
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
  if (threadIdx.x == 0)
    *result = at;
}
