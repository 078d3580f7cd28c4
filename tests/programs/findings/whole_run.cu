// What shows only in a whole run: its status, its notes or its time. The argument chooses the case.
#include <cstdlib>
#include <cstring>

__global__ void wait_for(volatile int *flag) {
    while (!*flag) {}
}

__global__ void next_row(float *a, int row, int width) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x < width)
        a[row * width + x] = a[(row - 1) * width + x] + 1;
}

int main(int, char **words) {
    int *flag;
    float *a;
    cudaMallocHost(&flag, sizeof *flag);
    cudaMalloc(&a, 100 * 100 * sizeof *a);
    cudaMemset(a, 0, 100 * 100 * sizeof *a);
    *flag = 0;
    if (!strcmp(words[1], "waits_for_host")) {
        wait_for<<<1, 1>>>(flag);
        *flag = 1;
    } else if (!strcmp(words[1], "beside_default_stream")) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        next_row<<<4, 32>>>(a, 1, 100);
        next_row<<<4, 32, 0, stream>>>(a, 2, 100);
    } else {
        for (int row = 1; row < 100; row++)
            next_row<<<4, 32>>>(a, row, 100);
    }
    cudaDeviceSynchronize();
}
