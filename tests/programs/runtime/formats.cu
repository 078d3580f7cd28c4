// A kernel's printf, with widths that are given as arguments.
#include <stdio.h>

__global__ void print(int width) {
    printf("[%*d]\n", width, 42);
}

int main() {
    print<<<1, 1>>>(6);
    print<<<1, 1>>>(-6);
    print<<<1, 1>>>(0);
    return cudaDeviceSynchronize();
}
