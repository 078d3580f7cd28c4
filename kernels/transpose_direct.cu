// A transpose straight through global memory. A warp reads
// along a row, and so must write down a column.

__global__ void transpose_direct(float *out, float *in,
                                 int W, int H) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < H && col < W)
    out[col * H + row] = in[row * W + col];
}
