// Works through pinned memory in four chunks, each in its own stream.
#include <math.h>
#include <stdio.h>

const int CHUNKS = 4, CHUNK = 512;

__global__ void length(const float2 *points, float *lengths) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float2 p = points[i];
  lengths[i] = sqrtf(p.x * p.x + p.y * p.y);
}

int main() {
  const int n = CHUNKS * CHUNK;
  float2 *in, *d_in;
  float *out, *d_out;
  cudaMallocHost(&in, n * sizeof(float2));
  cudaMallocHost(&out, n * sizeof(float));
  cudaMalloc(&d_in, n * sizeof(float2));
  cudaMalloc(&d_out, n * sizeof(float));
  for (int i = 0; i < n; i++)
    in[i] = make_float2(i, 1000);

  cudaStream_t streams[CHUNKS];
  for (int s = 0; s < CHUNKS; s++) {
    int at = s * CHUNK;
    cudaStreamCreate(&streams[s]);
    cudaMemcpyAsync(d_in + at, in + at, CHUNK * sizeof(float2),
                    cudaMemcpyHostToDevice, streams[s]);
    length<<<CHUNK / 128, 128, 0, streams[s]>>>(d_in + at, d_out + at);
    cudaMemcpyAsync(out + at, d_out + at, CHUNK * sizeof(float),
                    cudaMemcpyDeviceToHost, streams[s]);
  }
  for (int s = 0; s < CHUNKS; s++) {
    cudaStreamSynchronize(streams[s]);
    printf("chunk %d ends with %.4f\n", s, out[(s + 1) * CHUNK - 1]);
    cudaStreamDestroy(streams[s]);
  }
  cudaFreeHost(in);
  cudaFreeHost(out);
  return 0;
}
