// A moving field for float_to_color: crossing waves that
// overshoot 0..1, and a small wandering hole of NaN.

__global__ void fill_field(float *out, int width,
                           int height, float time) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height)
    return;
  float unit = 1.0f / max(width, height);
  float x = (col + 0.5f - 0.5f * width) * unit;
  float y = (row + 0.5f - 0.5f * height) * unit;
  float sway = sinpif(0.125f * time);
  float dx = x - 0.25f * sway - 0.125f, dy = y + 0.125f;
  float r = sqrtf(dx * dx + dy * dy);
  float v = 0.5f + 0.3f * sinpif(3 * x + y + 0.25f * time) +
            0.24f * sinpif(7 * r - 0.5f * time);
  out[row * width + col] = r < 0.015f ? nanf("") : v;
}
