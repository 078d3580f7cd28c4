__global__ void to_gray(const unsigned char *rgb,
                        unsigned char *gray, int width,
                        int height) {
  // BEGIN SOLUTION
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height)
    return;
  const unsigned char *p = rgb + 3 * (y * width + x);
  gray[y * width + x] = (2 * p[0] + 5 * p[1] + p[2]) / 8;
  // END SOLUTION
}
