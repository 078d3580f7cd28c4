// Each thread signs the one cell that it owns.
#include "owner.h"

__global__ void index_map(Owner *out, int width, int height,
                          int depth) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  bool inside = col < width && row < height && z < depth;
  unsigned lanes = __ballot_sync(~0u, inside);
  if (inside) {
    unsigned b = blockIdx.z * gridDim.y + blockIdx.y;
    unsigned t = threadIdx.z * blockDim.y + threadIdx.y;
    b = b * gridDim.x + blockIdx.x;
    t = t * blockDim.x + threadIdx.x;
    unsigned i = (z * height + row) * width + col;
    out[i] = {b, t, i, lanes};
  }
}
