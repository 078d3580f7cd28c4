// The shuffle kernel with four elements a load, where they
// lie together. The scan is nearly all of the time.
#include "isamin.h"

template <int N>
__global__ void isamin_wide(float *least, int *where,
                            float *x, int n, int incx) {
  __shared__ float val[N / 32];
  __shared__ int idx[N / 32];
  int t = threadIdx.x, at = NO_INDEX;
  float v = INFINITY;
  int first = 4 * (blockIdx.x * N + t);
  for (int i = first; i < n; i += 4 * gridDim.x * N) {
    float4 four = load_four(x, i, n, incx);
    consider(four.x, i, v, at);
    consider(four.y, i + 1, v, at);
    consider(four.z, i + 2, v, at);
    consider(four.w, i + 3, v, at);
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

EACH_BLOCK(isamin_wide, float *, int *, float *, int, int)
