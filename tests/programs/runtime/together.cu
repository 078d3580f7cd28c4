// How threads work together on recent cards: asynchronous copies, mbarriers, barriers for a part of
// a block and for a whole grid, reductions of a warp, and a heap.
#include "../harness.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void double_buffered(int *out, const int *in) {
    __shared__ int4 tiles[2][64];
    int t = threadIdx.x, sum = 0;
    __pipeline_memcpy_async(&tiles[0][t], in + 4 * t, 16);
    __pipeline_commit();
    for (int i = 1; i <= 4; i++) {
        if (i < 4) // the last six bytes are filled with zeros
            __pipeline_memcpy_async(&tiles[i % 2][t], in + 256 * i + 4 * t, 16, 6);
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        int4 other = tiles[(i - 1) % 2][63 - t];
        sum = 3 * sum + other.x + other.z + other.w;
        __syncthreads();
    }
    out[t] = sum;
}

__global__ void with_barrier(int *out, const int *in) {
    __shared__ alignas(16) int tile[256];
    __shared__ cuda::barrier<cuda::thread_scope_block> ready;
    auto block = cg::this_thread_block();
    int t = threadIdx.x;
    if (t == 0)
        init(&ready, block.size());
    block.sync();
    cuda::memcpy_async(block, tile, in, sizeof tile, ready);
    ready.arrive_and_wait();
    out[t] = tile[255 - t];
    ready.wait(ready.arrive());
    cuda::memcpy_async(block, tile, in + 256, cuda::aligned_size_t<16>(sizeof tile), ready);
    if (t >= 32) {
        ready.arrive_and_drop();
        return;
    }
    ready.arrive_and_wait();
    tile[t] += tile[t + 100];
    ready.arrive_and_wait();
    out[t + 64] = tile[t ^ 1];
}

__global__ void with_pipeline(int *out, const int *in) {
    __shared__ alignas(16) int tiles[2][64];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    int sum = 0;
    for (int used = 0, asked = 0; used < 5; used++) {
        for (; asked < min(used + 2, 5); asked++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, tiles[asked % 2], in + 64 * asked, sizeof tiles[0], pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        sum = 3 * sum + tiles[used % 2][63 - threadIdx.x];
        pipeline.consumer_release();
    }
    block.sync();
    cg::memcpy_async(block, tiles[0], in, sizeof tiles);
    cg::wait(block);
    out[threadIdx.x] = sum + tiles[1][threadIdx.x ^ 32];
}

// The first warp produces and the second consumes, while the third only waits at the end.
__global__ void named_barriers(int *out, const int *in) {
    __shared__ int slot[32];
    int t = threadIdx.x, sum = 0;
    for (int i = 0; i < 3 && t < 64; i++) {
        if (t < 32) {
            slot[t] = in[32 * i + t];
            asm volatile("bar.arrive 1, 64;" ::: "memory");
            asm volatile("bar.sync 2, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            sum = 3 * sum + slot[63 - t];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
    __syncthreads();
    out[t] = sum + slot[t % 32];
}

__global__ void reductions(int *out, const int *in) {
    int t = threadIdx.x, v = in[t] - 8, *own = out + 8 * t;
    unsigned half = t % 32 < 16 ? 0xffff : 0xffff0000;
    own[0] = __reduce_add_sync(half, v);
    own[1] = __reduce_min_sync(half, v);
    own[2] = __reduce_max_sync(~0u, v);
    own[3] = __reduce_min_sync(half, (unsigned)v);
    own[4] = __reduce_max_sync(~0u, (unsigned)v);
    own[5] = __reduce_and_sync(half, v | 0x30);
    own[6] = __reduce_or_sync(half, v & 5) + __reduce_xor_sync(~0u, v);
    atomicAdd((float4 *)(out + 1020), make_float4(v, 1, t, 2));
}

__global__ void whole_grid(int *out, int *next) {
    auto grid = cg::this_grid();
    int i = grid.thread_rank(), n = grid.size();
    for (int step = 0; step < 2; step++) {
        next[i] = out[(i + 77) % n] + i;
        grid.sync();
        out[i] = next[n - 1 - i];
        grid.sync();
    }
}

__global__ void allocate(int **lists, int *out) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round < 3; round++) {
        int *scratch = new int[t % 5 + 1];
        scratch[t % 5] = t + round;
        out[t] += scratch[t % 5];
        delete[] scratch;
    }
    lists[t] = (int *)malloc(8);
    lists[t][1] = malloc(1 << 30) ? -1 : t;
}

__global__ void release(int **lists, int *out) {
    out[threadIdx.x] += 1000 * lists[127 - threadIdx.x][1];
    free(lists[127 - threadIdx.x]);
}

int main() {
    int *in = filled<int>(1024, 1), *out;
#define TRY(kernel, threads)                                                                       \
    kernel<<<1, threads>>>(out = filled<int>(1024, 0, 1), in);                                     \
    digest(#kernel, out, 1024)
    TRY(double_buffered, 64);
    TRY(with_barrier, 64);
    TRY(with_pipeline, 64);
    TRY(named_barriers, 96);
    TRY(reductions, 64);

    void *arguments[] = {&out, &in};
    out = filled<int>(1024, 2);
    cudaLaunchCooperativeKernel((void *)whole_grid, 16, 64, arguments);
    digest("whole_grid", out, 1024);

    int **lists;
    cudaMalloc(&lists, 128 * sizeof *lists);
    allocate<<<2, 64>>>(lists, out);
    release<<<1, 128>>>(lists, out);
    digest("heap", out, 1024);
}
