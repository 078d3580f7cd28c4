// Mistakes inside kernels, each with its cure, and correct kernels that come close to them.
#include "inputs.h"

#include <cuda_fp16.h>

// Values that nobody set

__global__ void through_tile(const float *in, float *out) {
    __shared__ float tile[64];
    tile[threadIdx.x] = in[THREAD]; // FAULT uninitialized-read: copy an input in with cudaMemcpy
    __syncthreads();
    out[THREAD] = 2 * tile[63 - threadIdx.x];
}
CASE(through_tile) {
    float *out = unset<float>(256);
    through_tile<<<4, 64>>>(CURED ? counting<float>(256) : unset<float>(256), out);
    RESULT(fetch(out, 64) == 254);
}

__global__ void counter(int *total) {
    atomicAdd(total, 1); // FAULT uninitialized-read: cudaMemset
}
CASE(counter) {
    int *total = CURED ? zeros(1) : unset(1);
    counter<<<2, 32>>>(total);
    RESULT(fetch(total) == 64);
}

__global__ void short_copy(const int *in, int *out) {
    out[THREAD] = in[THREAD] + 1; // FAULT uninitialized-read: sizeof
}
CASE(short_copy) {
    int host[64] = {0}, *in = unset(64), *out = unset(64);
    host[63] = 8;
    cudaMemcpy(in, host, CURED ? 64 * sizeof(int) : 64, cudaMemcpyHostToDevice);
    short_copy<<<1, 64>>>(in, out);
    RESULT(fetch(out, 63) == 9);
}

__global__ void move(int *to, const int *from) { to[THREAD] = from[THREAD]; }
__global__ void after_copies(const int *in, int *out) {
    if (in[THREAD] > 0) // FAULT uninitialized-read: cudaMemset
        out[THREAD] = 1;
}
CASE(after_copies) {
    int *first = unset(64), *second = zeros(64), *third = unset(64), *out = zeros(64);
    cudaMemcpy(first, counting(64), (CURED ? 64 : 40) * sizeof(int), cudaMemcpyDeviceToDevice);
    move<<<1, 64>>>(second, first);
    cudaMemcpy(third, second, 64 * sizeof(int), cudaMemcpyDeviceToDevice);
    after_copies<<<1, 64>>>(third, out);
    RESULT(fetch(out) == 0 && fetch(out, 63) == 1);
}

__global__ void as_index(const int *at, int *out) {
    out[THREAD] = out[64 + at[THREAD]]; // FAULT uninitialized-read: cudaMemcpy
}
CASE(as_index) {
    int *out = counting(128);
    as_index<<<1, 32>>>(CURED ? counting(32) : unset(32), out);
    RESULT(fetch(out, 5) == 69);
}

__global__ void printed(const int *in, int *out) {
    printf("%d\n", in[0]); // FAULT uninitialized-read: cudaMemcpy
    *out = in[0];
}
CASE(printed) {
    int *out = unset(1);
    printed<<<1, 1>>>(CURED ? listed({7}) : unset(1), out);
    RESULT(fetch(out) == 7);
}

__global__ void local_array(const int *in, int *out) {
#if CURED
    int bins[4] = {0};
#else
    int bins[4];
#endif
    for (int i = 0; i < 8; i++)
        bins[in[i] % 4]++; // FAULT uninitialized-read: = {0}
    out[THREAD] = bins[0];
}
CASE(local_array) {
    int *out = unset(32);
    local_array<<<1, 32>>>(counting(8), out);
    RESULT(fetch(out) == 2);
}

__device__ float halve(float x) { return x / 2; }
__global__ void one_branch(const float *in, float *out) {
#if CURED
    float scale = 1;
#else
    float scale;
#endif
    if (threadIdx.x < 16)
        scale = in[threadIdx.x];
    out[THREAD] = halve(scale); // FAULT uninitialized-read: first value
}
CASE(one_branch) {
    float *out = unset<float>(32);
    one_branch<<<1, 32>>>(counting<float>(16), out);
    RESULT(fetch(out, 6) == 3 && fetch(out, 20) == 0.5f);
}

__global__ void part_of_tile(const float *in, float *out, int n) {
    __shared__ float tile[64];
    int t = threadIdx.x;
    if (CURED || t < n)
        tile[t] = t < n ? in[t] : 0;
    for (int step = 32; step > 0; step /= 2) {
        __syncthreads();
        if (t < step)
            tile[t] += tile[t + step]; // FAULT uninitialized-read: fill every element
    }
    if (t == 0)
        *out = tile[0];
}
CASE(part_of_tile) {
    float *out = unset<float>(1);
    part_of_tile<<<1, 64>>>(counting<float>(50), out, 50);
    RESULT(fetch(out) == 1225);
}

__global__ void early_return(int *out, int n) {
    __shared__ int tile[64];
    if (!CURED && threadIdx.x >= n)
        return;
    tile[threadIdx.x] = threadIdx.x < n;
    __syncthreads(); // WARN divergent-barrier: all threads
    out[threadIdx.x] = tile[63 - threadIdx.x]; // FAULT uninitialized-read: let every thread write
}
CASE(early_return) {
    int *out = unset(64);
    early_return<<<1, 64>>>(out, 50);
    RESULT(fetch(out, 13) == 0 && fetch(out, 14) == 1);
}

__global__ void loads_padding(const float *in, float *out, int n) {
    __shared__ float tile[64];
    tile[threadIdx.x] = 3 * in[threadIdx.x];
    __syncthreads();
    float right = tile[(threadIdx.x + 1) % 64];
    if (threadIdx.x < n)
        out[threadIdx.x] = threadIdx.x + 1 < n ? right : 0;
}
CASE(loads_padding) {
    float *in = unset<float>(64);
    cudaMemset(in, 0, 50 * sizeof(float));
    loads_padding<<<1, 64>>>(in, unset<float>(64), 50);
}

struct Padded {
    char tag;
    double value;
    short rank;
};
__device__ Padded make_padded(int i) {
    Padded it;
    it.tag = 1, it.value = i;
    return it;
}
__global__ void write_padded(Padded *out, char *raw) {
    extern __shared__ char room[];
    Padded *all = (Padded *)room;
    all[threadIdx.x] = make_padded(threadIdx.x);
    __syncthreads();
    Padded other = all[31 - threadIdx.x];
    out[threadIdx.x] = other;
    Padded own = make_padded(1);
    memcpy(raw + threadIdx.x * sizeof own, &own, sizeof own);
}
__global__ void read_padded(const Padded *in, double *out) {
    Padded it = in[threadIdx.x];
    out[threadIdx.x] = it.tag ? it.value : 0;
}
CASE(padded_structs) {
    Padded *all = unset<Padded>(32), host[32];
    write_padded<<<1, 32, 32 * sizeof(Padded)>>>(all, unset<char>(32 * sizeof(Padded)));
    read_padded<<<1, 32>>>(all, unset<double>(32));
    cudaMemcpy(host, all, sizeof host, cudaMemcpyDeviceToHost);
}

struct Bits {
    unsigned low : 3, high : 9;
};
__global__ void part_of_words(Bits *bits, float4 *wide, __half2 *pairs, float *out) {
    bits[THREAD].low = 5;
    float4 four = wide[THREAD];
    __half2 pair = pairs[THREAD];
    out[THREAD] = four.x + four.y + four.z + __low2float(pair) + bits[THREAD].low;
}
CASE(part_of_words) {
    float4 *wide = unset<float4>(32);
    __half2 *pairs = unset<__half2>(32);
    cudaMemset2D(wide, sizeof(float4), 0, 3 * sizeof(float), 32);
    cudaMemset2D(pairs, sizeof(__half2), 0, sizeof(__half), 32);
    part_of_words<<<1, 32>>>(unset<Bits>(32), wide, pairs, unset<float>(32));
}

__device__ bool find(const int *in, int *found) {
    if (in[threadIdx.x] != 0)
        return false;
    *found = 7;
    return true;
}
__device__ int depth(int n) {
    int below;
    if (n > 0)
        below = depth(n - 1);
    return n > 0 ? below + 1 : 0;
}
__global__ void set_when_used(const int *in, int *out) {
    int best, found, list[8], length = 0;
    bool has_best = false;
    for (int i = 0; i < 8; i++)
        if (!has_best || in[i] > best)
            best = in[i], has_best = true, list[length++] = i;
    int from_first;
    if (threadIdx.x == 0)
        from_first = 5;
    from_first = __shfl_sync(ALL_LANES, from_first, 0);
    out[THREAD] = best + list[length - 1] + from_first + (find(in, &found) ? found : 0);
}
__global__ void recursive(int *out) { out[THREAD] = depth(threadIdx.x % 4); }
CASE(set_when_used) {
    set_when_used<<<1, 32>>>(zeros(32), unset(32));
    recursive<<<1, 32>>>(unset(32));
}

// Warp-level calls

__global__ void exited_lanes(int *out, int n) {
    if (!CURED && threadIdx.x >= n)
        return;
    int sum = threadIdx.x < n;
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, step); // FAULT invalid-mask: Do not return early
    if (threadIdx.x == 0)
        atomicAdd(out, sum);
}
CASE(exited_lanes) {
    int *out = zeros(1);
    exited_lanes<<<1, 32>>>(out, 20);
    RESULT(fetch(out) == 20);
}

__global__ void unmasked_lanes(int *out, int n) {
    unsigned mask = __ballot_sync(ALL_LANES, threadIdx.x < n);
    if (threadIdx.x < n) {
        int next = __shfl_down_sync(mask, threadIdx.x, 1); // FAULT invalid-mask: is in the mask
        out[threadIdx.x] = !CURED || threadIdx.x + 1 < n ? next : 0;
    }
}
CASE(unmasked_lanes) {
    int *out = unset(32);
    unmasked_lanes<<<1, 32>>>(out, 20);
    RESULT(fetch(out, 18) == 19 && fetch(out, 19) == 0);
}

__global__ void short_block(int *out) {
    out[threadIdx.x] = __shfl_xor_sync(ALL_LANES, threadIdx.x, 16); // FAULT invalid-mask: multiple of 32
}
CASE(short_block) {
    int *out = unset(32);
    short_block<<<1, CURED ? 32 : 24>>>(out);
    RESULT(fetch(out, 10) == 26);
}

__global__ void own_lane(int *out) {
    out[threadIdx.x] = __ballot_sync(CURED ? ALL_LANES : 0xffff, 1); // FAULT invalid-mask: every lane
}
CASE(own_lane) {
    int *out = unset(32);
    own_lane<<<1, 32>>>(out);
    RESULT(fetch(out, 20) == -1);
}

__global__ void mask_waits(int *out) {
    unsigned mask = CURED ? __ballot_sync(ALL_LANES, threadIdx.x < 16) : ALL_LANES;
    if (threadIdx.x < 16)
        __syncwarp(mask); // FAULT deadlock: __ballot_sync
    __syncthreads();
    out[threadIdx.x] = __popc(mask);
}
CASE(mask_waits) {
    int *out = unset(32);
    mask_waits<<<1, 32>>>(out);
    RESULT(fetch(out, 31) == 16);
}

__global__ void half_warp(const int *in, int *out) {
    int best = in[threadIdx.x], at = threadIdx.x;
    for (int step = 8; step > 0; step /= 2) {
        int other = __shfl_down_sync(0xffff, best, step), other_at = __shfl_down_sync(0xffff, at, step);
        if (other > best)
            best = other, at = other_at;
    }
    if (threadIdx.x == 0)
        *out = at;
}
__global__ void by_eights(int *out) {
    unsigned mask = 0xff << (threadIdx.x & 24);
    int sum = threadIdx.x;
    for (int step = 4; step > 0; step /= 2)
        sum += __shfl_xor_sync(mask, sum, step, 8);
    out[threadIdx.x] = sum + __shfl_up_sync(mask, sum, 1, 8);
}
CASE(parts_of_warps) {
    half_warp<<<1, 16>>>(zeros(16), unset(1));
    by_eights<<<1, 24>>>(unset(24));
}

// Races

__global__ void lost_update(int *total) {
#if CURED
    atomicAdd(total, 1);
#else
    int before = *total;
    *total = before + 1; // FAULT global-race: atomicAdd
#endif
}
CASE(lost_update) {
    int *total = zeros(1);
    lost_update<<<4, 1>>>(total);
    RESULT(fetch(total) == 4);
}

__global__ void lost_maximum(int *best) {
    int own = THREAD;
#if CURED
    atomicMax(best, own);
#else
    if (own > *best) *best = own; // FAULT global-race: an atomic
#endif
}
CASE(lost_maximum) {
    int *best = zeros(1);
    lost_maximum<<<2, 32>>>(best);
    RESULT(fetch(best) == 63);
}

__global__ void scan(int *out) {
    __shared__ int sums[64];
    int t = threadIdx.x;
    sums[t] = t;
    __syncthreads();
    for (int gap = 1; gap < 64; gap *= 2) {
#if CURED
        int left = t >= gap ? sums[t - gap] : 0;
        __syncthreads();
        sums[t] += left;
        __syncthreads();
#else
        if (t >= gap) sums[t] += sums[t - gap]; // FAULT shared-race: temporary, call __syncthreads(), and only then write. If another step follows
#endif
    }
    out[t] = sums[t];
}
CASE(scan) {
    int *out = unset(64);
    scan<<<1, 64>>>(out);
    RESULT(fetch(out, 40) == 820 && fetch(out, 63) == 2016);
}

__global__ void tree(int *out) {
    __shared__ int sums[128];
    int t = threadIdx.x;
    sums[t] = t;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (t < step) sums[t] += sums[t + step]; // FAULT shared-race: __syncthreads() in the loop
#if CURED
        __syncthreads();
#endif
    }
    if (t == 0)
        *out = sums[0];
}
CASE(tree) {
    int *out = unset(1);
    tree<<<1, 128>>>(out);
    RESULT(fetch(out) == 8128);
}

__global__ void lockstep(int *out) {
    __shared__ volatile int sums[64];
    int t = threadIdx.x;
    sums[t] = sums[t + 32] = t;
    __syncwarp();
    for (int step = 16; step > 0; step /= 2) {
#if CURED
        int sum = sums[t] + sums[t + step];
        __syncwarp();
        sums[t] = sum;
        __syncwarp();
#else
        sums[t] += sums[t + step]; // WARN shared-race: __syncwarp() before and after
#endif
    }
    out[t] = sums[t];
}
CASE(lockstep) {
    int *out = unset(32);
    lockstep<<<1, 32>>>(out);
    RESULT(fetch(out) == 496);
}

__global__ void stencil(const float *in, float *out) {
    int i = THREAD + 1;
    out[i] = (in[i - 1] + in[i + 1]) / 2; // FAULT global-race: second array
}
CASE(stencil) {
    float *values = filled<float>(130, 4), *out = CURED ? zeros<float>(130) : values;
    cudaMemset(values + 64, 0, sizeof(float));
    stencil<<<2, 64>>>(values, out);
    RESULT(fetch(out, 64) == 4 && fetch(out, 65) == 2 && fetch(out, 66) == 4);
}

__global__ void two_passes(int *parts, int *out, int pass) {
    if (pass != 2 && threadIdx.x == 0)
        parts[blockIdx.x] = 1;
    __syncthreads();
    if (pass != 1 && THREAD == 0)
        *out = parts[0] + parts[1]; // FAULT global-race: second launch
}
CASE(two_passes) {
    int *parts = unset(2), *out = unset(1);
    for (int pass = CURED; pass <= 2 * CURED; pass++)
        two_passes<<<2, 32>>>(parts, out, pass);
    RESULT(fetch(out) == 2);
}

__global__ void no_read_barrier(int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    if (CURED) __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x]; // FAULT shared-race: __syncthreads() after the write
}
CASE(no_read_barrier) {
    int *out = unset(64);
    no_read_barrier<<<1, 64>>>(out);
    RESULT(fetch(out) == 63);
}

__global__ void no_write_barrier(int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];
    if (CURED) __syncthreads();
    tile[threadIdx.x] = 2; // FAULT shared-race: __syncthreads() after the read
}
CASE(no_write_barrier) {
    int *out = unset(64);
    no_write_barrier<<<1, 64>>>(out);
    RESULT(fetch(out) == 1 && fetch(out, 63) == 1);
}

__global__ void one_element(int *out) {
    out[CURED ? threadIdx.x : threadIdx.x / 2] = threadIdx.x; // FAULT global-race: each element to one thread
}
CASE(one_element) {
    int *out = unset(32);
    one_element<<<1, 32>>>(out);
    RESULT(fetch(out, 9) == 9);
}

__global__ void same_value(int *out) {
    if (!CURED || threadIdx.x == 0)
        *out = 5; // WARN global-race: One thread would be enough
}
CASE(same_value) {
    int *out = unset(1);
    same_value<<<1, 32>>>(out);
    RESULT(fetch(out) == 5);
}

__global__ void no_block_index(int *values) {
    values[CURED ? THREAD : threadIdx.x] += 1; // FAULT global-race: add blockIdx.x * blockDim.x
}
CASE(no_block_index) {
    int *values = counting(64);
    no_block_index<<<2, 32>>>(values);
    RESULT(fetch(values) == 1 && fetch(values, 63) == 64);
}

__global__ void no_thread_index(int *values) {
    values[threadIdx.x] += 1; // FAULT global-race: never reads threadIdx.y
}
CASE(no_thread_index) {
    int *values = counting(32);
    no_thread_index<<<1, dim3(32, CURED ? 1 : 2)>>>(values);
    RESULT(fetch(values, 5) == 6);
}

__global__ void test_then_atomic(int *best) {
    if (CURED || threadIdx.x > *best) atomicMax(best, threadIdx.x); // WARN global-race: Without the test
}
CASE(test_then_atomic) {
    int *best = zeros(1);
    test_then_atomic<<<2, 32>>>(best);
    RESULT(fetch(best) == 31);
}

__global__ void test_then_set(int *seen) {
#if CURED
    if (!seen[THREAD / 2]) seen[THREAD / 2] = 1; // warpglass: allow global-race
#else
    if (!seen[THREAD / 2]) seen[THREAD / 2] = 1; // WARN global-race: mark the line
#endif
}
CASE(test_then_set) {
    int *seen = zeros(32);
    test_then_set<<<2, 32>>>(seen);
    RESULT(fetch(seen, 31) == 1);
}

__global__ void life(int *cells) {
    int i = THREAD + 1;
    bool is_born = cells[i - 1] == 0;
    if (CURED) __syncthreads();
    if (is_born && i % 4)
        cells[i] = 1; // FAULT global-race: __syncthreads() after the read
    else
        cells[i] = 0;
}
CASE(life) {
    int *cells = zeros(66);
    life<<<1, 64>>>(cells);
    RESULT(fetch(cells, 34) == 1 && fetch(cells, 35) == 1 && fetch(cells, 36) == 0);
}

// Locks and flags

__global__ void no_fence(int *flag, int *data, int *out) {
    if (blockIdx.x == 1) {
        *data = 7; // FAULT global-race: __threadfence() after
        if (CURED) __threadfence();
        atomicExch(flag, 1);
    } else {
        while (atomicAdd(flag, 0) == 0) {
        }
        *out = *data;
    }
}
CASE(no_fence) {
    int *out = unset(1);
    no_fence<<<2, 1>>>(zeros(1), unset(1), out);
    RESULT(fetch(out) == 7);
}

__global__ void narrow_fence(volatile int *flag, int *data, int *out) {
    if (blockIdx.x == 0) {
        *data = 7; // FAULT global-race: drop the _block
        CURED ? __threadfence() : __threadfence_block();
        *flag = 1;
    } else {
        while (!*flag) {
        }
        __threadfence();
        *out = *data;
    }
}
CASE(narrow_fence) {
    int *out = unset(1);
    narrow_fence<<<2, 1>>>(zeros(1), unset(1), out);
    RESULT(fetch(out) == 7);
}

__global__ void narrow_atomic(int *total) {
    CURED ? atomicAdd(total, 1) : atomicAdd_block(total, 1); // FAULT global-race: drop the _block
}
CASE(narrow_atomic) {
    int *total = zeros(1);
    narrow_atomic<<<2, 32>>>(total);
    RESULT(fetch(total) == 64);
}

struct Lock {
    int *word;
    __device__ void take() const {
        while (atomicCAS(word, 0, 1) != 0) {
        }
        __threadfence();
    }
    __device__ void give() const {
        __threadfence();
        atomicExch(word, 0);
    }
};
__global__ void other_lock(int *locks, int *total) {
    Lock lock = {locks + (CURED ? 0 : blockIdx.x % 2)};
    lock.take();
    *total += 1; // FAULT global-race: the same lock
    lock.give();
}
CASE(other_lock) {
    int *total = zeros(1);
    other_lock<<<4, 1>>>(zeros(2), total);
    RESULT(fetch(total) == 4);
}

__global__ void never_set(int *flag) {
    if (CURED && threadIdx.x == 32)
        atomicExch(flag, 1);
    while (atomicCAS(flag, 1, 1) == 0) { // FAULT deadlock: set the flag
    }
}
CASE(never_set) {
    int *flag = zeros(1);
    never_set<<<1, 64>>>(flag);
    RESULT(fetch(flag) == 1);
}

__global__ void lock_each_bin(int *locks, int *bins) {
    int bin = THREAD % 3;
    for (bool is_done = false; !is_done;)
        if (atomicExch(locks + bin, 1) == 0) {
            bins[bin]++;
            __threadfence();
            locks[bin] = 0;
            is_done = true;
        }
}
__global__ void lock_in_block(int *out) {
    __shared__ int lock, total;
    if (threadIdx.x == 0)
        lock = total = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1)) {
    }
    total++;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    out[THREAD] = total;
}
__global__ void lock_for_block(Lock lock, int *sums) {
    if (threadIdx.x == 0)
        lock.take();
    __syncthreads();
    sums[threadIdx.x] += blockIdx.x;
    __syncthreads();
    if (threadIdx.x == 0)
        lock.give();
}
CASE(locks) {
    lock_each_bin<<<2, 40>>>(zeros(3), zeros(3));
    lock_in_block<<<2, 40>>>(unset(80));
    lock_for_block<<<5, 64>>>({zeros(1)}, zeros(64));
}

__device__ unsigned blocks_done;
__global__ void last_block(volatile float *parts) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = 1;
        __threadfence();
        is_last = atomicInc(&blocks_done, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last)
        return;
    float own = threadIdx.x < gridDim.x ? parts[threadIdx.x] : 0;
    __syncthreads();
    if (threadIdx.x == 0)
        parts[0] = own, blocks_done = 0;
}
__global__ void grid_barrier(int *arrived, int *values, int *out) {
    values[THREAD] = THREAD;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        for (atomicAdd(arrived, 1); *(volatile int *)arrived < gridDim.x;) {
        }
        __threadfence();
    }
    __syncthreads();
    out[THREAD] = values[(THREAD + 64) % (64 * gridDim.x)];
}
__global__ void chained_scan(int *ticket, int *flags, int *sums) {
    int own = atomicAdd(ticket, 1);
    while (own > 0 && atomicAdd(&flags[own - 1], 0) == 0) {
    }
    sums[own] = (own > 0 ? sums[own - 1] : 0) + 1;
    __threadfence();
    atomicAdd(&flags[own], 1);
}
CASE(flags) {
    last_block<<<6, 64>>>(unset<float>(6));
    grid_barrier<<<4, 64>>>(zeros(1), unset(256), unset(256));
    chained_scan<<<9, 1>>>(zeros(1), zeros(9), unset(9));
}

__device__ void add_double(double *to, double more) {
    unsigned long long *word = (unsigned long long *)to, seen = *word, expected;
    do {
        expected = seen;
        seen = atomicCAS(word, expected, __double_as_longlong(__longlong_as_double(expected) + more));
    } while (seen != expected);
}
__global__ void swap_loops(double *total, int *table, int *count, int *list) {
    add_double(total, 1);
    for (int at = THREAD % 7; table[at] != 0 || atomicCAS(table + at, 0, 1) != 0;)
        at++;
    list[atomicAdd(count, 1)] = THREAD;
}
CASE(swap_loops) { swap_loops<<<2, 40>>>(zeros<double>(1), zeros(128), zeros(1), unset(80)); }

// Shared memory, barriers and bounds

__global__ void aliased(int *out) {
    extern __shared__ int keys[];
#if CURED
    int *values = keys + 32;
#else
    extern __shared__ int values[];
#endif
    keys[threadIdx.x] = 1;
    values[threadIdx.x] = 2; // WARN aliased-shared: point into it
    __syncthreads();
    out[threadIdx.x] = keys[31 - threadIdx.x] + values[threadIdx.x];
}
CASE(aliased) {
    int *out = unset(32);
    aliased<<<1, 32, 256>>>(out);
    RESULT(fetch(out) == 3);
}

__global__ void used_in_turn(float *out) {
    extern __shared__ int wholes[];
    extern __shared__ float reals[];
    wholes[threadIdx.x] = 1;
    reals[32 + threadIdx.x] = 1;
    __syncthreads();
    int first = wholes[0];
    __syncthreads();
    reals[threadIdx.x] = first;
    __syncthreads();
    out[threadIdx.x] = reals[31 - threadIdx.x] + reals[32];
}
CASE(used_in_turn) { used_in_turn<<<1, 32, 256>>>(unset<float>(32)); }

__global__ void dynamic_size(int *out) {
    extern __shared__ int words[];
    words[threadIdx.x] = threadIdx.x; // FAULT out-of-bounds: in bytes
    __syncthreads();
    out[threadIdx.x] = words[31 - threadIdx.x];
}
CASE(dynamic_size) {
    int *out = unset(32);
    dynamic_size<<<1, 32, CURED ? 32 * sizeof(int) : 32>>>(out);
    RESULT(fetch(out) == 31);
}

__global__ void split_barrier(int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x;
    if (CURED || threadIdx.x < 32)
        __syncthreads(); // FAULT divergent-barrier: the same __syncthreads
    else
        __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
CASE(split_barrier) {
    int *out = unset(64);
    split_barrier<<<1, 64>>>(out);
    RESULT(fetch(out) == 63);
}

__global__ void barrier_in_branch(int *out) {
    __shared__ int part[64];
    part[threadIdx.x] = 1;
    __syncthreads();
    for (int half = 32; half > 0; half /= 2) {
        if (threadIdx.x < half) {
            part[threadIdx.x] += part[threadIdx.x + half];
            if (!CURED)
                __syncthreads(); // FAULT divergent-barrier: out of the branch
        }
        if (CURED)
            __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0];
}
CASE(barrier_in_branch) {
    int *out = unset(3);
    barrier_in_branch<<<3, 64>>>(out);
    RESULT(fetch(out, 2) == 64);
}

// This launch is so large that only a sample of its blocks runs in the -G form.
__global__ void barrier_in_large_launch(int *out) {
    if (CURED || threadIdx.x < 32)
        __syncthreads(); // FAULT divergent-barrier: gone round it
    out[THREAD] = THREAD;
}
CASE(barrier_in_large_launch) {
    int blocks = CURED ? 2 : 10000, *out = unset(blocks * 1024);
    barrier_in_large_launch<<<blocks, 1024>>>(out);
    RESULT(fetch(out, 2000) == 2000);
}

__global__ void barrier_in_uneven_loop(int *out, int n) {
    int sum = 0;
    for (int i = threadIdx.x; (CURED ? i - threadIdx.x : i) < n; i += blockDim.x) {
        if (!CURED || i < n)
            sum += i;
        __syncthreads(); // FAULT divergent-barrier: the same number of turns
    }
    out[threadIdx.x] = sum;
}
CASE(barrier_in_uneven_loop) {
    int *out = unset(64);
    barrier_in_uneven_loop<<<1, 64>>>(out, 100);
    RESULT(fetch(out, 35) == 134 && fetch(out, 36) == 36);
}

__device__ void wait_for_block() {
    __syncthreads(); // FAULT divergent-barrier: gone round it
}
__global__ void barrier_in_callee(int *out) {
    if (CURED || threadIdx.x < 32)
        wait_for_block();
    out[threadIdx.x] = threadIdx.x;
}
CASE(barrier_in_callee) {
    int *out = unset(64);
    barrier_in_callee<<<1, 64>>>(out);
    RESULT(fetch(out, 40) == 40);
}

// The threads that return have passed the barrier's branch, but in an earlier turn than the others.
__global__ void returns_between_turns(int *out, int turns) {
    bool is_done = false;
    for (int turn = 0; turn < turns; turn++) {
        if (turn > 0)
            __syncthreads(); // WARN divergent-barrier: has returned
        if (CURED && is_done)
            continue;
        out[threadIdx.x] = turn;
        if (threadIdx.x >= 40) {
            out[threadIdx.x] = -1;
            is_done = true;
            if (!CURED)
                return;
        }
    }
    out[threadIdx.x] += !is_done;
}
CASE(returns_between_turns) {
    int *out = unset(64);
    returns_between_turns<<<1, 64>>>(out, 3);
    RESULT(fetch(out) == 3 && fetch(out, 40) == -1);
}

// A guard round all the rest of a kernel is an early return in other words.
__global__ void guard_round_barrier(int *out, int n) {
    if (CURED) __syncthreads();
    if (threadIdx.x < n) {
        if (!CURED) __syncthreads(); // WARN divergent-barrier: has returned
        out[threadIdx.x] = 1;
    }
}
CASE(guard_round_barrier) {
    int *out = zeros(64);
    guard_round_barrier<<<1, 64>>>(out, 40);
    RESULT(fetch(out, 39) == 1 && fetch(out, 40) == 0);
}

__global__ void both_ends(const int *in, int *out, int n) {
    int i = THREAD;
    if (!CURED || i < n)
        out[i] = 1; // FAULT out-of-bounds: the array's size
    if (i < n && (!CURED || i > 0))
        out[i] += in[i - 1]; // FAULT out-of-bounds: not below 0
}
CASE(both_ends) {
    int *out = unset(20);
    both_ends<<<1, 32>>>(counting(20), out, 20);
    RESULT(fetch(out) == 1 && fetch(out, 19) == 19);
}

__global__ void overflow(char *matrix, int width) {
    int row = threadIdx.x;
    ptrdiff_t at = CURED ? (size_t)row * width : row * width; // WARN integer-overflow: (size_t)row
    matrix[at] = 1; // FAULT out-of-bounds: size_t
}
CASE(overflow) {
    char *matrix = unset<char>((size_t)33 << 26);
    overflow<<<1, 33>>>(matrix, 1 << 26);
    RESULT(fetch(matrix, (size_t)32 << 26) == 1);
}

__global__ void askew(int *values) {
    int *pair = values + 1 + 2 * threadIdx.x;
    if (CURED && (size_t)pair % sizeof(int2))
        pair[0] = 1, pair[1] = 2;
    else
        *(int2 *)pair = {1, 2}; // FAULT misaligned: aligned for it
}
CASE(askew) {
    int *values = unset(66);
    askew<<<1, 32>>>(values);
    RESULT(fetch(values, 1) == 1 && fetch(values, 64) == 2);
}

// Asynchronous copies

#define COPY_WORD(to, from) \
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"((unsigned)__cvta_generic_to_shared(to)), "l"(from) : "memory")
#define COMMIT() asm volatile("cp.async.commit_group;" ::: "memory")
#define WAIT_BUT(groups) asm volatile("cp.async.wait_group %0;" ::"n"(groups) : "memory")

__global__ void copy_in_flight(const int *in, int *out) {
    __shared__ int tile[64];
    COPY_WORD(&tile[threadIdx.x], &in[THREAD]);
    COMMIT();
    WAIT_BUT(!CURED);
    out[THREAD] = tile[threadIdx.x]; // FAULT shared-race: __pipeline_wait_prior(0)
}
CASE(copy_in_flight) {
    int *out = unset(128);
    copy_in_flight<<<2, 64>>>(counting(128), out);
    RESULT(fetch(out, 100) == 100);
}

__global__ void wait_after_barrier(const int *in, int *out) {
    __shared__ int tile[64];
    COPY_WORD(&tile[threadIdx.x], &in[THREAD]);
    COMMIT();
    __syncthreads();
    WAIT_BUT(0);
    if (CURED) __syncthreads();
    out[THREAD] = tile[63 - threadIdx.x]; // FAULT shared-race: __syncthreads() after the wait
}
CASE(wait_after_barrier) {
    int *out = unset(128);
    wait_after_barrier<<<2, 64>>>(counting(128), out);
    RESULT(fetch(out, 64) == 127);
}

__global__ void copy_of_nothing(const int *in, int *out) {
    __shared__ int tile[64];
    COPY_WORD(&tile[threadIdx.x], &in[THREAD]); // FAULT uninitialized-read: cudaMemcpy
    COMMIT();
    WAIT_BUT(0);
    out[THREAD] = 2 * tile[threadIdx.x];
}
CASE(copy_of_nothing) {
    int *out = unset(128);
    copy_of_nothing<<<2, 64>>>(CURED ? counting(128) : unset(128), out);
    RESULT(fetch(out, 100) == 200);
}

// Barriers for a part of a block, and the heap

__global__ void only_arrives(int *out) {
    __shared__ int slot[32];
    if (threadIdx.x < 32) slot[threadIdx.x] = threadIdx.x;
    if (CURED) __syncthreads();
    asm volatile("bar.arrive 1, 64;" ::: "memory");
    if (threadIdx.x >= 32) out[threadIdx.x] = slot[threadIdx.x - 32]; // FAULT shared-race: __syncthreads
}
CASE(only_arrives) {
    int *out = zeros(64);
    only_arrives<<<1, 64>>>(out);
    RESULT(fetch(out, 40) == 8);
}
