// Enlarges a 3x3 picture four times, with a texture's linear filter.
#include <stdio.h>

#define N 12

__global__ void zoom(cudaTextureObject_t picture, float *out) {
  int x = threadIdx.x, y = threadIdx.y;
  out[y * N + x] = tex2D<float>(picture, (x + 0.5f) / 4, (y + 0.5f) / 4);
}

int main() {
  float small[3][3] = {{0, 64, 0}, {64, 128, 64}, {0, 64, 256}};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  cudaMallocArray(&array, &format, 3, 3);
  cudaMemcpy2DToArray(array, 0, 0, small, sizeof small[0], sizeof small[0],
                      3, cudaMemcpyHostToDevice);

  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  cudaTextureDesc how = {};
  how.addressMode[0] = how.addressMode[1] = cudaAddressModeClamp;
  how.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t picture;
  cudaCreateTextureObject(&picture, &resource, &how, NULL);

  float large[N][N], *out;
  cudaMalloc(&out, sizeof large);
  zoom<<<1, dim3(N, N)>>>(picture, out);
  cudaMemcpy(large, out, sizeof large, cudaMemcpyDeviceToHost);
  for (int y = 0; y < N; y++) {
    for (int x = 0; x < N; x++)
      printf("%4.0f", large[y][x]);
    printf("\n");
  }
  cudaDestroyTextureObject(picture);
  cudaFreeArray(array);
  return 0;
}
