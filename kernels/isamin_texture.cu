// The sequential tree, with its input fetched through a
// texture object.
#include "isamin.h"

template <int N>
__global__ void isamin_texture(float *least, int *where,
                               cudaTextureObject_t x, int n,
                               int incx) {
  __shared__ float val[N];
  __shared__ int idx[N];
  int t = threadIdx.x, at = NO_INDEX;
  float v = INFINITY;
  int first = blockIdx.x * N + t;
  for (int i = first; i < n; i += gridDim.x * N) {
    float w = magnitude(tex1Dfetch<float>(x, i * incx));
    if (beats(w, i, v, at))
      v = w, at = i;
  }
  val[t] = v, idx[t] = at;
  for (int s = N / 2; s > 0; s /= 2) {
    __syncthreads(); // or a partner may not have written
    if (t < s) {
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

EACH_BLOCK(isamin_texture, float *, int *,
           cudaTextureObject_t, int, int)
