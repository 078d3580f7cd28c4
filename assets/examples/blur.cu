// Blurs a ring, with pitched rows and the weights in constant memory.
#include <stdio.h>

#define W 40
#define H 20

__constant__ float weights[3][3];

__global__ void blur(const float *in, float *out, int pitch) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= W || y >= H)
    return;
  float sum = 0;
  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++) {
      int u = min(max(x + i, 0), W - 1);
      int v = min(max(y + j, 0), H - 1);
      sum += weights[j + 1][i + 1] * in[v * pitch + u];
    }
  out[y * pitch + x] = sum / 16;
}

int main() {
  static float image[H][W];
  for (int y = 0; y < H; y++)
    for (int x = 0; x < W; x++) {
      int r2 = (x - 20) * (x - 20) + 4 * (y - 10) * (y - 10);
      image[y][x] = r2 > 120 && r2 < 260 ? 9 : 0;
    }
  float w[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
  cudaMemcpyToSymbol(weights, w, sizeof w);

  float *in, *out;
  size_t pitch, row = W * sizeof(float);
  cudaMallocPitch(&in, &pitch, row, H);
  cudaMallocPitch(&out, &pitch, row, H);
  cudaMemcpy2D(in, pitch, image, row, row, H, cudaMemcpyHostToDevice);
  blur<<<dim3(3, 3), dim3(16, 8)>>>(in, out, pitch / sizeof(float));
  cudaMemcpy2D(image, row, out, pitch, row, H, cudaMemcpyDeviceToHost);

  for (int y = 0; y < H; y++) {
    for (int x = 0; x < W; x++)
      putchar(".,:-=+*#%@"[(int)image[y][x]]);
    putchar('\n');
  }
  return 0;
}
