// Each block's least magnitude, by a tree of neighbours.
// The threads that work are spread over all the warps.
#include "isamin.h"

template <int N>
__global__ void isamin_interleaved(float *least, int *where,
                                   float *x, int n,
                                   int incx) {
  __shared__ float val[N];
  __shared__ int idx[N];
  int t = threadIdx.x, at = NO_INDEX;
  float v = INFINITY;
  int first = blockIdx.x * N + t;
  for (int i = first; i < n; i += gridDim.x * N) {
    float w = magnitude(x[i * incx]);
    if (beats(w, i, v, at))
      v = w, at = i;
  }
  val[t] = v, idx[t] = at;
  for (int s = 1; s < N; s *= 2) {
    __syncthreads(); // or a partner may not have written
    if (t % (2 * s) == 0) {
      float w = val[t + s];
      int j = idx[t + s];
      if (beats(w, j, v, at))
        v = w, at = j;
      val[t] = v, idx[t] = at;
    }
  }
  if (t == 0)
    least[blockIdx.x] = v, where[blockIdx.x] = at;
}

EACH_BLOCK(isamin_interleaved, float *, int *, float *, int,
           int)
