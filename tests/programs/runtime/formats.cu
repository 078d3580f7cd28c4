// A kernel's printf, with widths and precisions that are given as arguments.
#include <stdio.h>

__global__ void print(int width, int precision) {
    printf("[%*d] [%.*f] [%*.*f]\n", width, 42, precision, 2.75, width, precision, 0.125);
}

int main() {
    print<<<1, 1>>>(6, 1);
    print<<<1, 1>>>(-6, 0);
    print<<<1, 1>>>(0, -1);
    return cudaDeviceSynchronize();
}
