__global__ void twice(float *x) {
  x[threadIdx.x] *= 2;
}

const int N = 16, BYTES = N * sizeof(float);
const cudaMemcpyKind IN = cudaMemcpyHostToDevice,
                     OUT = cudaMemcpyDeviceToHost;
float *host, *device;
cudaStream_t streams[2];

void half(int h, cudaStream_t stream) {
  float *x = device + h * N, *y = host + h * N;
  cudaMemcpyAsync(x, y, BYTES, IN, stream);
  twice<<<1, N, 0, stream>>>(x);
  cudaMemcpyAsync(y, x, BYTES, OUT, stream);
}

void one_stream() {
  half(0, streams[0]);
  half(1, streams[0]);
}

void two_streams() {
  half(0, streams[0]);
  half(1, streams[1]);
}

void one_each() {
  cudaMemcpyAsync(device, host, BYTES, IN, streams[0]);
  twice<<<1, N, 0, streams[1]>>>(device);
}

void event() {
  cudaEvent_t copied;
  cudaEventCreate(&copied);
  cudaMemcpyAsync(device, host, BYTES, IN, streams[0]);
  cudaEventRecord(copied, streams[0]);
  cudaStreamWaitEvent(streams[1], copied);
  twice<<<1, N, 0, streams[1]>>>(device);
}

// Run with: 1 2 3 4
int main(int, char **words) {
  void (*ways[])() = {one_stream, two_streams, one_each,
                      event};
  cudaMallocHost(&host, 2 * BYTES);
  cudaMalloc(&device, 2 * BYTES);
  for (int i = 0; i < 2 * N; i++)
    host[i] = i;
  cudaStreamCreate(&streams[0]);
  cudaStreamCreate(&streams[1]);
  ways[words[1][0] - '1']();
  cudaDeviceSynchronize();
}
