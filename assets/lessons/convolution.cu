__constant__ float filter[3] = {1, 2, 1};

__global__ void direct(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = 0; j < 3; j++)
    if (i + j >= 1 && i + j <= n)
      sum += filter[j] * in[i + j - 1];
  out[i] = sum;
}

// A block of 10 threads has 8 outputs.
__global__ void tiled(const float *in, float *out, int n) {
  __shared__ float tile[10];
  int t = threadIdx.x, i = blockIdx.x * 8 + t - 1;
  tile[t] = i >= 0 && i < n ? in[i] : 0;
  __syncthreads();
  if (t < 1 || t > 8)
    return;
  float sum = 0;
  for (int j = 0; j < 3; j++)
    sum += filter[j] * tile[t + j - 1];
  out[i] = sum;
}

// A block of 6 by 6 threads has 4 by 4 outputs.
__global__ void stencil(const float *in, float *out) {
  __shared__ float tile[6][6];
  int x = threadIdx.x, col = blockIdx.x * 4 + x - 1;
  int y = threadIdx.y, row = blockIdx.y * 4 + y - 1;
  bool inside = row >= 0 && row < 8 && col >= 0 && col < 12;
  tile[y][x] = inside ? in[row * 12 + col] : 0;
  __syncthreads();
  if (x < 1 || x > 4 || y < 1 || y > 4)
    return;
  out[row * 12 + col] = tile[y - 1][x] + tile[y][x - 1] +
                        tile[y][x + 1] + tile[y + 1][x];
}

#include "upload.h"

int main() {
  float values[96];
  for (int i = 0; i < 96; i++)
    values[i] = (i * i + 3 * i + i / 7 + 2) % 9;
  float *line = upload(values, 16);
  direct<<<2, 8>>>(line, upload<float>(0, 16), 16);
  tiled<<<2, 10>>>(line, upload<float>(0, 16), 16);
  stencil<<<dim3(3, 2), dim3(6, 6)>>>(upload(values, 96),
                                      upload<float>(0, 96));
}
