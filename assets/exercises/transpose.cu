#define TILE 32

__global__ void transpose(const float *in, float *out,
                          int rows, int cols) {
  // BEGIN SOLUTION
  __shared__ float tile[TILE][TILE + 1];
  int tx = threadIdx.x, ty = threadIdx.y;
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  if (top + ty < rows && left + tx < cols)
    tile[ty][tx] = in[(top + ty) * cols + left + tx];
  __syncthreads();
  if (left + ty < cols && top + tx < rows)
    out[(left + ty) * rows + top + tx] = tile[tx][ty];
  // END SOLUTION
}
