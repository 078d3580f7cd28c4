#define TILE 8

__global__ void box_sum(const float *in, float *out,
                        int rows, int cols) {
  // BEGIN SOLUTION
  __shared__ float tile[TILE + 2][TILE + 2];
  int tx = threadIdx.x, ty = threadIdx.y;
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  for (int y = ty; y < TILE + 2; y += TILE)
    for (int x = tx; x < TILE + 2; x += TILE) {
      int r = top + y - 1, c = left + x - 1;
      bool inside =
          r >= 0 && r < rows && c >= 0 && c < cols;
      tile[y][x] = inside ? in[r * cols + c] : 0;
    }
  __syncthreads();
  float sum = 0;
  for (int y = 0; y < 3; y++)
    for (int x = 0; x < 3; x++)
      sum += tile[ty + y][tx + x];
  if (top + ty < rows && left + tx < cols)
    out[(top + ty) * cols + left + tx] = sum;
  // END SOLUTION
}
