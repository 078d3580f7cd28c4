// What the programs that the model is held against have in common. Each kernel is launched once.
// Those whose names agree up to the first underscore do the same job.
#pragma once

#include <cuda_runtime.h>
#include <vector>

inline unsigned scramble(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

template <class T, class Make> T *upload(size_t count, Make make) {
    std::vector<T> host(count);
    for (size_t i = 0; i < count; i++)
        host[i] = make((unsigned)i);
    T *device;
    cudaMalloc(&device, count * sizeof(T));
    cudaMemcpy(device, host.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}

template <class T = float> T *reals(size_t count) {
    return upload<T>(count, [](unsigned i) { return (T)((float)(scramble(i) >> 8) / (1 << 24)); });
}

template <class T = int> T *below(size_t count, unsigned limit) {
    return upload<T>(count, [=](unsigned i) { return (T)(scramble(i) % limit); });
}

inline __device__ int global_x() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

inline __device__ int global_y() {
    return blockIdx.y * blockDim.y + threadIdx.y;
}
