// What older courses use, and CUDA 12 or 13 has removed.
#include <cooperative_groups.h>
#include <stdio.h>

texture<float, 1, cudaReadModeElementType> table;

__global__ void sum(float *out) {
    float value = tex1Dfetch(table, threadIdx.x);
    for (int step = 16; step; step /= 2)
        value += __shfl_down(value, step);
    unsigned odd = __ballot(threadIdx.x % 2);
    if (threadIdx.x == 0)
        *out = value + __popc(odd);
}

int main() {
    cudaDeviceProp it;
    cudaGetDeviceProperties(&it, 0);
    printf("has a clock: %d, overlaps: %d\n", it.clockRate > 0, it.deviceOverlap);
    float host[32], *in, *out;
    for (int i = 0; i < 32; i++)
        host[i] = i;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof(float));
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    cudaBindTexture(NULL, table, in, sizeof host);
    sum<<<1, 32>>>(out);
    cudaThreadSynchronize();
    cudaMemcpy(host, out, sizeof(float), cudaMemcpyDeviceToHost);
    printf("%g\n", host[0]);
    cudaUnbindTexture(table);
    return cudaThreadExit();
}
