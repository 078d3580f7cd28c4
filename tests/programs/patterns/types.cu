// Buffers whose values a float cannot hold. A picture must show each as the program has it.
#include <stdio.h>

__global__ void fill(int *odd, unsigned *top, long long *huge, double *fine, short *small) {
    int i = threadIdx.x;
    odd[i] = 20000001 + 2 * i;
    top[i] = 4294967295u - i;
    huge[i] = -9007199254740993LL - 2 * i;
    fine[i] = 16777217.0 + 2 * i;
    small[i] = -32768 + i;
}

template <class T> T *four() {
    T *buffer;
    cudaMalloc(&buffer, 4 * sizeof(T));
    return buffer;
}

int main() {
    fill<<<1, 4>>>(four<int>(), four<unsigned>(), four<long long>(), four<double>(), four<short>());
    return cudaDeviceSynchronize();
}
