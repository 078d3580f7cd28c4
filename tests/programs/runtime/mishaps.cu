// Whatever its argument names. One program stands for many, so that the tests compile only once.
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

__managed__ int managed = 40;
__device__ int lock;

__global__ void shared_scalar(int *out) {
    __shared__ int mine;
    mine = threadIdx.x; // FAULT shared_scalar shared-race
    out[threadIdx.x] = mine;
}

__global__ void local_overrun(int *out) {
    int few[4];
    for (int i = 0; i <= 4; i++)
        few[i] = i; // FAULT local_overrun out-of-bounds
    out[threadIdx.x] = few[0] + few[3];
}

__global__ void kept_lock(int *) {
    while (atomicCAS(&lock, 0, 1)) {} // FAULT kept_lock deadlock
}

__global__ void asserting(int *) {
    assert(threadIdx.x < 63); // FAULT asserting failed-assert
}

__global__ void misaligned(int *out) {
    ((int4 *)(out + 1))[threadIdx.x] = make_int4(1, 2, 3, 4); // FAULT misaligned misaligned
}

__global__ void endless(int *out) {
    float sum = out[0];
    while (sum < 1e9f) sum += 1; // STUCK
    out[threadIdx.x] = sum;
}

__global__ void unknown(int *) {
    asm volatile("{ .reg .b32 t; vadd2.u32.u32.u32 t, t, t, t; }");
}

__global__ void late(int *) {
    printf("late\n");
}

// Strong loads and stores are what cuda::atomic makes.
__global__ void ordered(int *out) {
    int seen;
    asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(out), "r"(threadIdx.x) : "memory");
    asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(out) : "memory");
}

__global__ void add(int *out) {
    out[threadIdx.x] += managed;
}

#define MAYBE(kernel) if (is(#kernel)) kernel<<<1, 64>>>(out)

int main(int, char **words) {
    auto is = [=](const char *name) { return strcmp(words[1], name) == 0; };
    int *out, *both;
    cudaMalloc(&out, 4096);
    cudaMemset(out, 0, 4096);
    MAYBE(shared_scalar);
    MAYBE(local_overrun);
    MAYBE(kept_lock);
    MAYBE(asserting);
    MAYBE(misaligned);
    MAYBE(endless);
    MAYBE(unknown);
    MAYBE(ordered);
    MAYBE(late);
    if (is("late"))
        return 0;
    if (is("managed")) {
        cudaMallocManaged(&both, 4);
        if (scanf("%d", both) != 1)
            return 1;
        managed++;
        add<<<1, 1>>>(both);
        cudaDeviceSynchronize();
        return *both;
    }
    for (int i = 0; i < (is("many") ? 10000 : is("crash")); i++)
        add<<<1, 64>>>(out);
    if (is("crash"))
        return *out;
    if (is("sleep")) {
        fputs("asleep\n", stderr);
        pause();
    }
    if (is("name")) {
        cudaDeviceProp it;
        cudaGetDeviceProperties(&it, 0);
        printf("%s has %d SMs\n", it.name, it.multiProcessorCount);
    }
    cudaError_t first = cudaDeviceSynchronize();
    cudaGetLastError();
    printf("%s, then %s\n", cudaGetErrorName(first), cudaGetErrorName(cudaMalloc(&both, 4)));
}
