// Host code that forks, crashes or outstays its time. Its argument names what it does.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

__global__ void count(int *größe) {
    größe[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

__global__ void churn(unsigned *out) {
    unsigned x = threadIdx.x + blockIdx.x;
    for (int i = 0; i < 200000; i++)
        x = x * x + i;
    if (threadIdx.x == 0)
        out[blockIdx.x] = x;
}

static int *zeros(int count) {
    int *values = NULL;
    cudaMalloc(&values, count * sizeof(int));
    cudaMemset(values, 0, count * sizeof(int));
    return values;
}

static int last_after(int launches, int blocks, int length) {
    int *values = zeros(length), last = 0;
    for (int i = 0; i < launches; i++)
        count<<<blocks, 32>>>(values);
    cudaMemcpy(&last, values + length - 2, sizeof last, cudaMemcpyDeviceToHost);
    return last;
}

static int __attribute__((noinline)) use_stack(int index) {
    volatile char large[64 << 20];
    large[index] = 1;
    return large[index];
}

int main(int words, char **word) {
    auto is = [=](const char *name) { return strcmp(word[1], name) == 0; };
    for (int i = 0; is("fork_first") && i < 4; i++)
        if (!fork())
            return printf("child %d\n", last_after(200, 8, 256)) < 0;
    if (is("fork_after") && last_after(1, 1, 32) && !fork()) {
        count<<<1, 1>>>(NULL);
        return puts(cudaGetErrorName(cudaDeviceSynchronize())) < 0;
    }
    if (is("parent_leaves")) { // and its child then writes out of bounds
        if (!fork())
            usleep(200000), last_after(1, 2, 32);
        return 0;
    }
    while (wait(NULL) > 0) {}
    if (is("orphan"))
        return system("(sleep 100 & echo $! >orphan.pid); sleep 100");
    if (is("cut_short"))
        churn<<<20000, 128>>>((unsigned *)zeros(20000));
    if (is("self_check"))
        {
        static int all[32000];
        int *values = zeros(32000);
        count<<<1000, 32>>>(values);
        cudaMemcpy(all, values, sizeof all, cudaMemcpyDeviceToHost);
        for (int value : all)
            assert(value == 1);
    }
    if (is("stack"))
        return use_stack(words);
    if (is("null"))
        return *(volatile int *)word[words];
    if (is("wild"))
        return *(volatile int *)0x123400000000;
    if (is("device"))
        return *(volatile int *)zeros(1);
    if (is("input") && scanf("%d", &words) == 1)
        last_after(1, words, 32 * words);
    if (is("sleep")) {
        fputs("asleep\n", stderr);
        pause();
    }
    cudaDeviceSynchronize();
}
