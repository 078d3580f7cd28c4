// A tree in each warp's registers, with no barrier. Only
// the warps' results go through shared memory.
#include "isamin.h"

template <int N>
__global__ void isamin_shuffle(float *least, int *where,
                               float *x, int n, int incx) {
  __shared__ float val[N / 32];
  __shared__ int idx[N / 32];
  int t = threadIdx.x, at = NO_INDEX;
  float v = INFINITY;
  int first = blockIdx.x * N + t;
  for (int i = first; i < n; i += gridDim.x * N) {
    float w = magnitude(x[i * incx]);
    if (beats(w, i, v, at))
      v = w, at = i;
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
  for (int k = 1; t == 0 && k < N / 32; k++)
    if (beats(val[k], idx[k], v, at))
      v = val[k], at = idx[k];
  if (t == 0)
    least[blockIdx.x] = v, where[blockIdx.x] = at;
}

EACH_BLOCK(isamin_shuffle, float *, int *, float *, int,
           int)
