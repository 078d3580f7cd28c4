// Kernels that each make `out` from `a` and `b`. With the argument "probe", the program changes each
// input in turn, and prints which outputs change with it.
#include "../harness.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_scan.cuh>
#include <cuda_fp16.h>
#include <string.h>
#include <vector>

enum { N = 64 };
#define KERNEL(name) __global__ void name(float *out, const float *a, const float *b)
#define T threadIdx.x

KERNEL(sum_window) {
    __shared__ float tile[34];
    int i = blockIdx.x * 32 + T;
    tile[T + 1] = a[i];
    if (T < 2)
        tile[T * 33] = (T ? i + 31 < N : i > 0) ? a[T ? i + 31 : i - 1] : 0;
    __syncthreads();
    out[i] = tile[T] + tile[T + 1] + tile[T + 2] + b[N - 1 - i];
}

KERNEL(sum_scan) {
    __shared__ float run[32];
    int i = blockIdx.x * 32 + T;
    run[T] = a[i];
    for (int gap = 1; gap < 32; gap *= 2) {
        __syncthreads();
        float left = T >= gap ? run[T - gap] : 0;
        __syncthreads();
        run[T] += left;
    }
    out[i] = run[T];
}

KERNEL(sum_shuffles) {
    float v = a[blockIdx.x * 32 + T];
    for (int gap = 4; gap > 0; gap /= 2)
        v += __shfl_xor_sync(~0u, v, gap);
    out[blockIdx.x * 32 + T] = v + __shfl_sync(~0u, b[T], 31 - T);
}

KERNEL(sum_atomics) {
    int i = blockIdx.x * 32 + T;
    atomicAdd(&out[i % 5], a[i]);
    atomicAdd(&out[5 + i / 3], b[i]);
}

struct Pair {
    double first;
    float second;
};

__device__ __noinline__ Pair pair_of(const float *a, const float *b, int i) {
    return {a[i], b[i / 2]};
}

KERNEL(sum_through_calls) {
    int i = blockIdx.x * 32 + T;
    float local[4];
    for (int k = 0; k < 4; k++)
        local[k] = a[(i + 7 * k) % N];
    Pair pair = pair_of(a, b, N - 1 - i);
    out[i] = local[i % 4] + (float)pair.first + pair.second;
}

KERNEL(sum_vectors) {
    if (blockIdx.x || T >= N / 4)
        return;
    float4 x = ((const float4 *)a)[T], y = ((const float4 *)b)[T];
    ((float4 *)out)[T] = {x.w + y.x, x.x, x.y + x.z, y.w};
}

KERNEL(sum_packed_halves) {
    int i = blockIdx.x * 32 + T;
    half2 own = __halves2half2(__float2half(a[i]), __float2half(b[i]));
    half2 other = __shfl_xor_sync(~0u, own, 1);
    out[i] = __half2float(__low2half(other)) + __half2float(__high2half(own));
}

KERNEL(sum_by_libraries) {
    namespace cg = cooperative_groups;
    using Scan = cub::BlockScan<float, 32>;
    __shared__ Scan::TempStorage room;
    int i = blockIdx.x * 32 + T;
    float before;
    Scan(room).ExclusiveSum(a[i], before);
    out[i] = before + cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), b[i], cg::plus<float>());
}

KERNEL(product) {
    int i = blockIdx.x * 32 + T;
    float sum = 0;
    for (int k = 0; k < 8; k++)
        sum += a[i / 8 * 8 + k] * b[k * 8 + i % 8];
    out[i] = sum;
}

KERNEL(functions) {
    int i = blockIdx.x * 32 + T;
    out[i] = expf(-a[i] / 9) + fmaxf(sqrtf(b[i]), a[i ^ 1]) * __half2float(__float2half(b[i ^ 2])) +
             __popc(__ballot_sync(~0u, b[T] > 4) & 15);
}

KERNEL(chosen) {
    int i = blockIdx.x * 32 + T;
    float best = 0;
    for (int k = 0; k < 3; k++)
        if (a[(i + k) % N] > best)
            best = a[(i + k) % N];
    out[i] = best + b[(int)b[i] % N];
}

static std::vector<float> run(void (*kernel)(float *, const float *, const float *), float *const *buffers,
                              const std::vector<float> &inputs) {
    std::vector<float> out(N);
    cudaMemset(buffers[0], 0, N * sizeof(float));
    cudaMemcpy(buffers[1], &inputs[0], N * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(buffers[2], &inputs[N], N * sizeof(float), cudaMemcpyHostToDevice);
    kernel<<<2, 32>>>(buffers[0], buffers[1], buffers[2]);
    cudaMemcpy(out.data(), buffers[0], N * sizeof(float), cudaMemcpyDeviceToHost);
    return out;
}

int main(int count, char **words) {
#define NAMED(kernel) {#kernel, kernel}
    struct {
        const char *name;
        void (*kernel)(float *, const float *, const float *);
    } all[] = {NAMED(sum_window),  NAMED(sum_scan),         NAMED(sum_shuffles), NAMED(sum_atomics), NAMED(sum_through_calls),
               NAMED(sum_vectors), NAMED(sum_by_libraries), NAMED(product),      NAMED(functions),   NAMED(chosen),
 NAMED(sum_packed_halves)};
    float *buffers[] = {filled<float>(N, 0), filled<float>(N, 0), filled<float>(N, 0)};
    std::vector<float> inputs;
    for (unsigned seed = 7; inputs.size() < 2 * N; seed = seed * 1664525u + 1013904223u)
        inputs.push_back(1 + (seed >> 16) % 9);
    for (auto it : all) {
        std::vector<float> usual = run(it.kernel, buffers, inputs);
        for (int i = 0; count > 1 && strcmp(words[1], "probe") == 0 && i < 2 * N; i++) {
            std::vector<float> changed = inputs;
            changed[i] += 20;
            std::vector<float> out = run(it.kernel, buffers, changed);
            for (int j = 0; j < N; j++)
                if (out[j] != usual[j])
                    printf("%s %c %d %d\n", it.name, "ab"[i / N], i % N, j);
        }
    }
}
