// The tiled transpose with one spare word in each row,
// which moves each row one bank on from the row above.
#include "each_tile.h"

template <int TILE>
__global__ void transpose_padded(float *out, float *in,
                                 int W, int H) {
  __shared__ float tile[TILE][TILE + 1];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
  if (y + ty < H && x + tx < W)
    tile[ty][tx] = in[(y + ty) * W + x + tx];
  __syncthreads(); // or the tile is read half filled
  if (x + ty < W && y + tx < H)
    out[(x + ty) * H + y + tx] = tile[tx][ty];
}

EACH_TILE(transpose_padded, float *, float *, int, int)
