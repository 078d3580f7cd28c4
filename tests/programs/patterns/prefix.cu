// A running sum in four phases.
#include <stdio.h>

__global__ void prefix_sum(int *out, const int *in) {
    __shared__ int run[16];
    int t = threadIdx.x;
    run[t] = in[t];
    for (int gap = 1; gap < 16; gap *= 2) {
        __syncthreads();
        // The first threads have no partner that far back,
        // and keep what they have.
        int next = 0;

        if (t >= gap) next = run[t] + run[t - gap];
        __syncthreads();
        if (t >= gap) run[t] = next;
    }
    out[t] = run[t];
}

int main() {
    int host[16] = {4, 2, 6, 1, 5, 3, 8, 2, 7, 1, 9, 4, 3, 7, 2, 5}, *in, *out;
    cudaMalloc(&in, sizeof host), cudaMalloc(&out, sizeof host);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    prefix_sum<<<1, 16>>>(out, in);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d\n", host[13]);
}
