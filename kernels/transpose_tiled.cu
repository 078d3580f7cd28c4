// A transpose through a tile, so that a warp both reads and
// writes along rows. Now it reads the tile down a column.
#include "each_tile.h"

template <int TILE>
__global__ void transpose_tiled(float *out, float *in,
                                int W, int H) {
  __shared__ float tile[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
  if (y + ty < H && x + tx < W)
    tile[ty][tx] = in[(y + ty) * W + x + tx];
  __syncthreads(); // or the tile is read half filled
  if (x + ty < W && y + tx < H)
    out[(x + ty) * H + y + tx] = tile[tx][ty];
}

EACH_TILE(transpose_tiled, float *, float *, int, int)
