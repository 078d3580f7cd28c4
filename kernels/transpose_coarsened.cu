// The padded transpose with 16 elements a thread. They are
// all on their way at once, which keeps the bus full.

const int TILE = 64, ROWS = 4; // a block is 64 by 4 threads

__global__ void transpose_coarsened(float *out, float *in,
                                    int W, int H) {
  __shared__ float tile[TILE][TILE + 1];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
  for (int n = 0, i = ty; n < TILE / ROWS; n++, i += ROWS)
    tile[i][tx] = y + i < H && x + tx < W
                      ? in[(y + i) * W + x + tx]
                      : 0;
  __syncthreads(); // or the tile is read half filled
  for (int n = 0, i = ty; n < TILE / ROWS; n++, i += ROWS)
    if (x + i < W && y + tx < H)
      out[(x + i) * H + y + tx] = tile[tx][i];
}
