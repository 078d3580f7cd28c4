// Threads that hand data to each other: by flags, tickets and locks, by asynchronous copies, and by
// barriers other than __syncthreads.
#include "cases.h"

#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

// Returns a buffer that holds 0, 1, 2 and so on.
static int *counting(int count) {
    int *values = unset(count);
    std::vector<int> numbers(count);
    for (int i = 0; i < count; i++)
        numbers[i] = i;
    cudaMemcpy(values, numbers.data(), count * sizeof(int), cudaMemcpyHostToDevice);
    return values;
}

// Flags with no fence after them

__device__ void send(int *data, int *flag) {
    data[1] = 42;
    data[2] = 1;
    __threadfence();
    *(volatile int *)flag = 1;
}

#define WAIT_FOR(flag) \
    while (!*(volatile int *)(flag)) { \
    }

// Runs a kernel whose first block sends, and returns what its second block has received.
static int received(void (*kernel)(int *, int *, int *), int threads = 1) {
    int *out = zeros(64);
    kernel<<<2, threads>>>(zeros(64), zeros(1), out);
    return fetch(out);
}

__global__ void stale_line(int *data, int *flag, int *out) {
    if (blockIdx.x == 0)
        return send(data, flag);
    out[1] = data[31];
    WAIT_FOR(flag);
    if (CURED) __threadfence();
    out[0] = data[1]; // FAULT global-race: __threadfence() after the flag
    out[2] = data[2];
}
CASE(stale_line) {
    int value = received(stale_line);
    RESULT(value == 42);
}

__global__ void stale_after_atomic(int *data, int *flag, int *out) {
    if (blockIdx.x == 0)
        return send(data, flag);
    out[1] = data[7];
    while (!atomicAdd(flag, 0)) {
    }
    if (CURED) __threadfence();
    out[0] = data[1]; // FAULT global-race: has read that cache line before
}
CASE(stale_after_atomic) {
    int value = received(stale_after_atomic);
    RESULT(value == 42);
}

__global__ void another_line(int *data, int *flag, int *out) {
    if (blockIdx.x == 0)
        return send(data, flag);
    out[1] = data[32];
    WAIT_FOR(flag);
    CURED ? __threadfence() : __threadfence_block();
    out[0] = data[1]; // WARN global-race: __threadfence() after the flag
    out[2] = data[2];
}
CASE(another_line) {
    int value = received(another_line);
    RESULT(value == 42);
}

__global__ void relaxed_flag(int *data, int *flag, int *out) {
    if (blockIdx.x == 0) {
        *data = 42;
        Flag(*flag).store(1, cuda::memory_order_release);
        return;
    }
    while (!Flag(*flag).load(CURED ? cuda::memory_order_acquire : cuda::memory_order_relaxed)) {
    }
    *out = *data; // WARN global-race: memory_order_acquire
}
CASE(relaxed_flag) {
    int value = received(relaxed_flag);
    RESULT(value == 42);
}

__global__ void fence_too_soon(int *data, int *flag, int *out) {
    if (blockIdx.x == 0) {
        if (threadIdx.x == 0)
            send(data, flag);
        return;
    }
    __threadfence();
    if (threadIdx.x == 0) {
        WAIT_FOR(flag);
        if (CURED) __threadfence();
    }
    __syncthreads();
    out[threadIdx.x] = data[1]; // WARN global-race: __threadfence() after the flag
}
CASE(fence_too_soon) {
    int value = received(fence_too_soon, 64);
    RESULT(value == 42);
}

__global__ void no_fences_at_all(int *data, int *flag, int *out) {
    if (blockIdx.x == 0) {
        *data = 42; // FAULT global-race: That thread needs one too
        if (CURED) __threadfence();
        *(volatile int *)flag = 1;
        return;
    }
    WAIT_FOR(flag);
    if (CURED) __threadfence();
    *out = *data;
}
CASE(no_fences_at_all) {
    int value = received(no_fences_at_all);
    RESULT(value == 42);
}

__global__ void past_the_cache(int *data, int *flag, int *out) {
    if (blockIdx.x == 0)
        return send(data, flag);
    out[1] = data[0];
    WAIT_FOR(flag);
    out[0] = ((volatile int *)data)[1] + __ldcg(data + 1) + __ldcv(data + 1) + atomicAdd(data + 2, 0);
    data[1] = 0;
}
__global__ void one_fence_for_all(int *data, int *flag, int *out) {
    if (blockIdx.x == 0) {
        if (threadIdx.x == 0)
            send(data, flag);
        return;
    }
    int before = data[0];
    __syncthreads();
    if (threadIdx.x == 0) {
        WAIT_FOR(flag);
        __threadfence();
    }
    __syncthreads();
    out[threadIdx.x] = before + data[1];
}
__global__ void within_a_block(int *data, int *flag, int *out) {
    if (blockIdx.x == 0)
        return;
    int before = data[0];
    if (threadIdx.x == 32)
        send(data, flag);
    if (threadIdx.x == 0) {
        WAIT_FOR(flag);
        *out = before + data[1];
    }
}
__global__ void another_sector(int *data, int *flag, int *out) {
    if (blockIdx.x == 0)
        return send(data, flag);
    out[1] = data[8];
    while (!atomicAdd(flag, 0)) {
    }
    out[0] = data[1];
}
__global__ void set_by_plain_store(int *data, int *flag, int *out) {
    if (blockIdx.x == 0) {
        *data = 42;
        __threadfence();
        *flag = 1;
        return;
    }
    while (!Flag(*flag).load(cuda::memory_order_relaxed)) {
    }
    cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_device);
    *out = *data;
}
CASE(fresh_data) {
    require(received(past_the_cache) == 3 * 42 + 1);
    require(received(one_fence_for_all, 64) == 42);
    require(received(within_a_block, 64) == 42);
    require(received(another_sector) == 42);
    require(received(set_by_plain_store) == 42);
}

// Tickets, locks and the grid's barrier

// The partial sums go to the start of the input's own buffer, which the last block then reads.
__global__ void last_block_sums(int *values, unsigned *tickets) {
    __shared__ bool is_last;
    if (threadIdx.x == 0)
        values[blockIdx.x] = values[gridDim.x + blockIdx.x];
    __threadfence();
    if (threadIdx.x == 0)
        is_last = atomicInc(tickets, gridDim.x) == gridDim.x - 1;
    __syncthreads();
    if (is_last && threadIdx.x == 0) {
        for (int i = 1; i < gridDim.x; i++)
            values[0] += values[i];
        *tickets = 0;
    }
}
__global__ void fence_only_to_unlock(int *lock, int *sums) {
    while (atomicCAS(lock, 0, 1)) {
    }
    sums[0] += 1;
    sums[1] += sums[0];
    __threadfence();
    atomicExch(lock, 0);
}
__global__ void rotate_in_grid(int *values) {
    for (int step = 0; step < 2; step++) {
        int next = values[(THREAD + 1) % 12];
        cg::this_grid().sync();
        values[THREAD] = next;
        cg::this_grid().sync();
    }
}
__global__ void smooth_in_grid(int *from, int *to, int *arrived) {
    for (int step = 1; step <= 4; step++) {
        to[THREAD] = from[(THREAD + 1) % 12] + 1;
        __threadfence();
        __syncthreads();
        if (threadIdx.x == 0)
            for (atomicAdd(arrived, 1); atomicAdd(arrived, 0) < step * gridDim.x;) {
            }
        __syncthreads();
        cuda::std::swap(from, to);
    }
}
CASE(customary_handoffs) {
    int *values = counting(12), *sums = zeros(2);
    last_block_sums<<<6, 64>>>(values, zeros<unsigned>(1));
    require(fetch(values) == 6 + 7 + 8 + 9 + 10 + 11);
    fence_only_to_unlock<<<5, 2>>>(zeros(1), sums);
    require(fetch(sums, 1) == 55);
    smooth_in_grid<<<3, 4>>>(values = zeros(12), zeros(12), zeros(1));
    require(fetch(values) == 4);

    void *arguments[] = {&(values = counting(12))};
    cudaLaunchCooperativeKernel((void *)rotate_in_grid, 3, 4, arguments);
    require(fetch(values) == 2);
}

__device__ void unlock(int *lock) {
    if (CURED) __threadfence();
    *lock = 0;
}
__global__ void unlock_with_no_fence(int *lock, float *sum, int *count) {
    while (atomicCAS(lock, 0, 1)) {
    }
    *sum += 2;
    *count += 1; // FAULT global-race: __threadfence() after this access
    unlock(lock);
}
CASE(unlock_with_no_fence) {
    float *sum = zeros<float>(1);
    unlock_with_no_fence<<<4, 1>>>(zeros(1), sum, zeros(1));
    RESULT(fetch(sum) == 8);
}

// Looking back

// Keeps the odd values, in place. Each block's word has 1 plus the number that are kept so far.
__global__ void keep_odd(int *values, volatile int *counts) {
    __shared__ int start;
    int own = values[THREAD];
    int count = __syncthreads_count(own % 2);
    if (threadIdx.x == 0) {
        int before = blockIdx.x ? counts[blockIdx.x - 1] : 1;
        while (before == 0)
            before = counts[blockIdx.x - 1];
        counts[blockIdx.x] = before + count;
        start = before - 1;
    }
    __syncthreads();
    if (own % 2)
        values[start + threadIdx.x / 2] = own;
}
CASE(look_back) {
    int *values = counting(256);
    keep_odd<<<4, 64>>>(values, zeros(4));
    require(fetch(values, 127) == 255);
}

// First values

__global__ void cleared_by_one_block(int *total) {
    if (!CURED && THREAD == 0) *total = 0;
    __syncthreads();
    atomicAdd(total, 1); // FAULT global-race: before the launch, with cudaMemset
}
CASE(cleared_by_one_block) {
    int *total = CURED ? zeros(1) : unset(1);
    cleared_by_one_block<<<3, 64>>>(total);
    RESULT(fetch(total) == 192);
}

__global__ void cleared_with_no_barrier(int *out) {
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    if (CURED) __syncthreads();
    out[atomicAdd(&count, 1)] = 7; // FAULT shared-race: __syncthreads() between
}
CASE(cleared_with_no_barrier) {
    int *out = zeros(64);
    cleared_with_no_barrier<<<1, 64>>>(out);
    RESULT(fetch(out, 63) == 7);
}

// Barriers in shared memory, and the copies that are bound to them

// Runs a kernel that reverses 64 numbers, and returns whether it has.
static bool reverses(void (*kernel)(const int *, int *)) {
    int *out = zeros(64);
    kernel<<<1, 64>>>(counting(256), out);
    return fetch(out) == 63 && fetch(out, 63) == 0;
}

__global__ void init_with_no_barrier(const int *in, int *out) {
    __shared__ Barrier barrier;
    __shared__ int tile[64];
    if (threadIdx.x == 0) init(&barrier, 64);
    if (CURED) __syncthreads();
    tile[threadIdx.x] = in[threadIdx.x];
    auto token = barrier.arrive(); // FAULT shared-race: __syncthreads() after the barrier's init
    barrier.wait(std::move(token));
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
CASE(init_with_no_barrier) {
    bool is_reversed = reverses(init_with_no_barrier);
    RESULT(is_reversed);
}

struct CountPhases {
    int *count;
    __device__ void operator()() noexcept { ++*count; }
};
__global__ void completion_with_no_barrier(const int *in, int *out) {
    using Counting = cuda::barrier<cuda::thread_scope_block, CountPhases>;
    __shared__ alignas(Counting) char room[sizeof(Counting)];
    __shared__ int tile[64], phases;
    if (threadIdx.x == 0) init((Counting *)room, 64, CountPhases{&(phases = 0)});
    if (CURED) __syncthreads();
    tile[threadIdx.x] = in[threadIdx.x];
    ((Counting *)room)->arrive_and_wait(); // FAULT shared-race: __syncthreads() after the barrier's init
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
CASE(completion_with_no_barrier) {
    bool is_reversed = reverses(completion_with_no_barrier);
    RESULT(is_reversed);
}

__global__ void wide_init_with_no_barrier(const int *in, int *out) {
    __shared__ cuda::barrier<cuda::thread_scope_device> barrier;
    __shared__ int tile[64];
    if (threadIdx.x == 0) init(&barrier, 64);
    if (CURED) __syncthreads();
    tile[threadIdx.x] = in[threadIdx.x];
    barrier.arrive_and_wait(); // FAULT shared-race: __syncthreads() after the barrier's init
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
CASE(wide_init_with_no_barrier) {
    bool is_reversed = reverses(wide_init_with_no_barrier);
    RESULT(is_reversed);
}

#define TILE_AND_BARRIER(arrivals) \
    __shared__ alignas(16) int tile[64]; \
    __shared__ Barrier barrier; \
    if (threadIdx.x == 0) init(&barrier, arrivals); \
    __syncthreads()

using Bulk = cuda::aligned_size_t<16>;

__global__ void copy_not_awaited(const int *in, int *out) {
    TILE_AND_BARRIER(64);
    cuda::memcpy_async(cg::this_thread_block(), tile, in, sizeof tile, barrier);
    CURED ? barrier.arrive_and_wait() : __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x]; // FAULT shared-race: arrive_and_wait()
}
CASE(copy_not_awaited) {
    bool is_reversed = reverses(copy_not_awaited);
    RESULT(is_reversed);
}

__global__ void bulk_copy_not_awaited(const int *in, int *out) {
    TILE_AND_BARRIER(64);
    cuda::memcpy_async(cg::this_thread_block(), tile, in, Bulk(sizeof tile), barrier);
    CURED ? barrier.arrive_and_wait() : (void)barrier.arrive();
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x]; // FAULT shared-race: arrive_and_wait()
}
CASE(bulk_copy_not_awaited) {
    bool is_reversed = reverses(bulk_copy_not_awaited);
    RESULT(is_reversed);
}

__global__ void only_one_waits(const int *in, int *out) {
    TILE_AND_BARRIER(1);
    if (threadIdx.x == 0) {
        cuda::memcpy_async(tile, in, Bulk(sizeof tile), barrier);
        barrier.arrive_and_wait();
    }
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
CASE(only_one_waits) { require(reverses(only_one_waits)); }

__global__ void stage_not_awaited(const int *in, int *out) {
    __shared__ int tiles[2][64];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int stage = 0; stage < 2; stage++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(block, tiles[stage], in + 64 * stage, sizeof tiles[0], pipeline);
        pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    int first = tiles[0][63 - threadIdx.x];
    pipeline.consumer_release();
    CURED ? pipeline.consumer_wait() : block.sync();
    out[threadIdx.x] = 2 * first + 64 - tiles[1][63 - threadIdx.x]; // FAULT shared-race: consumer_wait()
}
CASE(stage_not_awaited) {
    bool is_reversed = reverses(stage_not_awaited);
    RESULT(is_reversed);
}

// Each block copies 16 bytes more than its own 60 values, and then changes those in place.
__global__ void bulk_halo(const int *in, int *out, int reach) {
    TILE_AND_BARRIER(60);
    cuda::memcpy_async(cg::this_thread_block(), tile, in + 60 * blockIdx.x, Bulk(sizeof tile), barrier);
    barrier.arrive_and_wait();
    out[THREAD] = tile[threadIdx.x + reach] + 1; // FAULT global-race
}
CASE(bulk_halo) {
    int *values = counting(256), *out = CURED ? zeros(256) : values;
    bulk_halo<<<3, 60>>>(values, out, 1);
    RESULT(fetch(out, 59) == 61);
}
CASE(bulk_padding) {
    int *values = counting(256);
    bulk_halo<<<3, 60>>>(values, values, 0);
    require(fetch(values, 60) == 61);
}

// Barriers for a part of a block

__global__ void ragged_warps(const int *in, int *out) {
    __shared__ int tile[48];
    if (threadIdx.x >= 48)
        return;
    tile[threadIdx.x] = in[threadIdx.x];
    if (threadIdx.x % 2)
        asm volatile("barrier.sync 1, 64; // odd" ::: "memory");
    else
        asm volatile("barrier.sync 1, 64; // even" ::: "memory");
    out[threadIdx.x] = tile[47 - threadIdx.x];
}
CASE(ragged_warps) {
    for (int threads : {48, 96}) {
        int *out = zeros(48);
        ragged_warps<<<1, threads>>>(counting(48), out);
        require(fetch(out) == 47);
    }
}

__global__ void counted_as_threads(const int *in, int *out) {
    __shared__ int tile[64];
    if (threadIdx.x % 32 >= 16)
        return;
    tile[threadIdx.x] = in[threadIdx.x];
    asm volatile("bar.sync 1, %0;" ::"n"(CURED ? 64 : 32) : "memory");
    out[threadIdx.x] = tile[threadIdx.x ^ 32]; // FAULT shared-race
}
CASE(counted_as_threads) {
    int *out = zeros(64);
    counted_as_threads<<<1, 64>>>(counting(64), out);
    RESULT(fetch(out) == 32);
}

__global__ void half_a_warp_synced(int *out) {
    __shared__ int value;
    if (threadIdx.x == 0) value = 5;
    __syncwarp();
    out[threadIdx.x] = value;
    CURED ? __syncwarp() : cg::tiled_partition<16>(cg::this_thread_block()).sync();
    if (threadIdx.x == 0) *(volatile int *)&value = 6; // FAULT shared-race
}
CASE(half_a_warp_synced) {
    int *out = zeros(32);
    half_a_warp_synced<<<1, 32>>>(out);
    RESULT(fetch(out, 31) == 5);
}

// Kernels in two streams

__global__ void add_and_fence(int *total) {
    *total += 1;
    __threadfence();
}
CASE(fences_order_no_streams) {
    int *total = zeros(1);
    cudaStream_t first = new_stream(), second = CURED ? first : new_stream();
    add_and_fence<<<1, 1, 0, first>>>(total);
    add_and_fence<<<1, 1, 0, second>>>(total); // FAULT stream-race: one stream
    RESULT(fetch(total) == 2);
}

CASE(tickets_order_no_streams) {
    int *values = counting(12);
    unsigned *tickets = zeros<unsigned>(1);
    cudaStream_t first = new_stream(), second = CURED ? first : new_stream();
    cudaDeviceSynchronize();
    last_block_sums<<<6, 64, 0, first>>>(values, tickets);
    last_block_sums<<<6, 64, 0, second>>>(values, tickets); // FAULT stream-race: one stream
    RESULT(fetch(values) == 51);
}

__global__ void sender(int *data, int *flag) { send(data, flag); }
__global__ void receiver(int *data, int *flag) {
    while (!atomicAdd(flag, 0)) {
    }
    __threadfence();
    data[1] += 1;
}
CASE(flags_and_locks_order_streams) {
    int *data = zeros(4), *flag = zeros(1), *lock = zeros(1), *sums = zeros(2);
    sender<<<1, 1, 0, new_stream()>>>(data, flag);
    receiver<<<1, 1, 0, new_stream()>>>(data, flag);
    for (int i = 0; i < 2; i++)
        fence_only_to_unlock<<<1, 1, 0, new_stream()>>>(lock, sums);
    require(fetch(data, 1) == 43 && fetch(sums) == 2);
}
