// Four pixels a thread, 16 bytes an access. To keep up with
// the bus, the hue stays a float and nothing is divided.

// For the channel that is darkest at that many degrees.
__device__ unsigned channel(float low, float high,
                            float turn, float darkest) {
  float away = fabsf(fabsf(turn - darkest) - 180);
  float ramp = __saturatef((120 - away) * (1 / 60.0f));
  return 255 * (low + (high - low) * ramp);
}

__device__ unsigned pixel(float v) {
  float light = __saturatef(v), turn = truncf(360 * light);
  float high = fminf(2 * light, 1), low = 2 * light - high;
  unsigned rgb = channel(low, high, turn, 0) |
                 channel(low, high, turn, 120) << 8 |
                 channel(low, high, turn, 240) << 16;
  return 0xff000000 | (isnan(v) ? 0x808080 : rgb);
}

__global__ void float_to_color_wide(unsigned *out,
                                    float *in, int width,
                                    int height) {
  int col = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int i = row * width + col;
  if (col >= width || row >= height)
    return;
  if (width % 4 == 0) { // so every row is aligned
    float4 v = *(float4 *)&in[i];
    *(uint4 *)&out[i] = make_uint4(pixel(v.x), pixel(v.y),
                                   pixel(v.z), pixel(v.w));
  } else {
    for (int n = 0; n < min(4, width - col); n++)
      out[i + n] = pixel(in[i + n]);
  }
}
