// Matmul's inputs: values from 0 to 4, a slow wave with a
// fixed grain on it. The wave gives the product a pattern,
// and the grain makes neighbours differ.

__global__ void fill_matrix(float *out, int rows, int cols,
                            float per_row, float per_col,
                            float phase, int seed,
                            int whole) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || col >= cols)
    return;
  unsigned i = row * cols + col;
  unsigned mix = (i + seed) * 0x9E3779B1u;
  mix = (mix ^ (mix >> 15)) * 0x85EBCA77u;
  mix = (mix ^ (mix >> 13)) * 0xC2B2AE3Du;
  float grain = (mix >> 8) * 0x1p-23f - 1;
  float wave =
      sinpif(row * per_row + col * per_col + phase);
  float v = fminf(fmaxf(2 + 1.4f * wave + grain, 0), 4);
  out[i] = whole ? rintf(v) : v;
}
