// The parts of CUDA C++ that the examples leave out, a line of output for each.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <stdio.h>

namespace cg = cooperative_groups;

__device__ int result, lock, arrived;
__device__ int primes[] = {2, 3, 5, 7};
__constant__ const char *word = "constant";

__device__ int twice(int x) {
    return 2 * x;
}

__device__ int square(int x) {
    return x * x;
}

__device__ int (*choices[])(int) = {twice, square};

__global__ void pointers() {
    atomicAdd(&result, choices[threadIdx.x % 2](primes[threadIdx.x % 4]));
}

struct Shape {
    __device__ virtual int sides() const {
        return 0;
    }
};

struct Triangle : Shape {
    __device__ int sides() const override {
        return 3;
    }
};

__global__ void methods() {
    Shape circle;
    Triangle triangle;
    const Shape *shapes[] = {&circle, &triangle};
    atomicAdd(&result, shapes[threadIdx.x % 2]->sides());
}

__global__ void groups() {
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    int value = block.thread_rank();
    for (int step = 4; step; step /= 2)
        value += tile.shfl_xor(value, step);
    block.sync();
    atomicMax(&result, value);
}

__global__ void local_array() {
    int digits[10] = {0};
    for (int n = 1234567 * (threadIdx.x + 1); n; n /= 10)
        digits[n % 10]++;
    atomicAdd(&result, digits[threadIdx.x % 10]);
}

__global__ void locked() {
    while (atomicCAS(&lock, 0, 1)) {
    }
    __threadfence();
    *(volatile int *)&result += 1;
    __threadfence();
    atomicExch(&lock, 0);
}

// The first block waits for the last.
__global__ void waiting() {
    if (threadIdx.x == 0) {
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < gridDim.x) {
        }
        atomicAdd(&result, blockIdx.x);
    }
}

__global__ void sleeping() {
    long long start = clock64();
    while (clock64() - start < 10000) {
    }
    atomicAdd(&result, 1);
}

__global__ void printing() {
    if (blockIdx.x || threadIdx.x)
        return;
    printf("%s|%5d|%-5u|%05.1f|%e|%g|%c|%#x|%lld|%%\n", word, -12, 34U, 5.67, 8.9, 1e-5, 'z', 255, 1LL << 40);
    float x = primes[1];
    printf("%.4f %.4f %.4f %.4f %.4f %.4f\n", sinf(x), cosf(1000 * x), expf(x), logf(x), powf(x, 2.5f), tanhf(x));
    double y = x;
    printf("%.12f %.12f %.12f %.12f %.12f\n", sin(y), exp(y), log(y), pow(y, 2.5), atan2(y, 7.0));
    printf("%g\n", __half2float(__hmul(__float2half(x), __float2half(0.1f))));
}

void show(const char *name, void (*kernel)()) {
    int value = 0;
    cudaMemcpyToSymbol(result, &value, sizeof value);
    kernel<<<6, 64>>>();
    cudaError_t error = cudaMemcpyFromSymbol(&value, result, sizeof value);
    printf("%s: %d, %s\n", name, value, cudaGetErrorString(error));
}

#define SHOW(kernel) show(#kernel, kernel)

int main() {
    SHOW(pointers);
    SHOW(methods);
    SHOW(groups);
    SHOW(local_array);
    SHOW(locked);
    SHOW(waiting);
    SHOW(sleeping);
    SHOW(printing);
}
