// Values that go wrong in arithmetic or that nobody set, and mistakes that show on many lines. Each
// has its cure, and correct kernels come close to them.
#include "inputs.h"

#include <cfloat>
#include <cmath>
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

// Division by zero

__global__ void means(const int *sums, const int *counts, int *out) {
    int i = threadIdx.x;
    out[i] = CURED && counts[i] == 0 ? 0 : sums[i] / counts[i]; // FAULT division-by-zero: test the divisor
}
CASE(means) {
    int *out = unset(3);
    means<<<1, 3>>>(listed({10, 0, 40}), listed({2, 0, 5}), out);
    RESULT(fetch(out, 1) == 0 && fetch(out, 2) == 8);
}

__device__ int wrap(int at, int size) {
    return CURED && size == 0 ? 0 : at % size; // FAULT division-by-zero: used, on line
}
__global__ void remainder_as_index(const int *in, int *out, int size) {
    __shared__ int places[32];
    places[threadIdx.x] = wrap(threadIdx.x, size);
    __syncthreads();
    out[threadIdx.x] = in[places[31 - threadIdx.x]];
}
CASE(remainder_as_index) {
    int *out = unset(32);
    remainder_as_index<<<1, 32>>>(listed({7}), out, 0);
    RESULT(fetch(out, 9) == 7);
}

// The zero comes from a read out of bounds, which is the only mistake.
__global__ void zero_from_outside(const int *in, int *out, int n) {
    if (!CURED || threadIdx.x < n)
        out[threadIdx.x] = 60 / in[threadIdx.x]; // FAULT out-of-bounds: the array's size
}
CASE(zero_from_outside) {
    int *out = unset(32);
    zero_from_outside<<<1, 32>>>(listed({2, 3}), out, 2);
    RESULT(fetch(out, 1) == 20);
}

__global__ void dropped_quotients(const int *sums, const int *counts, long long *out, int step) {
    int i = threadIdx.x, quotient = sums[i] / counts[i];
    out[i] = counts[i] ? quotient : 0;
    out[i] += quotient * (counts[i] != 0);
    if (i > 0)
        out[i] += 100 / i;
    if (step)
        out[i] += i % step;
}
CASE(dropped_quotients) { dropped_quotients<<<1, 3>>>(listed({10, 0, 40}), listed({2, 0, 5}), unset<long long>(3), 0); }

// PTX does not say what these give. An H200 gave all ones for each.
__global__ void as_on_a_gpu(const int *in, long long *out) {
    out[0] = in[0] / in[1]; // warpglass: allow division-by-zero
    out[1] = in[2] % in[1]; // warpglass: allow division-by-zero
    out[2] = ((long long)in[0] << 40) % in[1]; // warpglass: allow division-by-zero
}
CASE(as_on_a_gpu) {
    long long *out = unset<long long>(3);
    as_on_a_gpu<<<1, 1>>>(listed({7, 0, -7}), out);
    RESULT(fetch(out, 0) == -1 && fetch(out, 1) == -1 && fetch(out, 2) == -1);
}

// Overflow

__global__ void areas(const int *sides, long long *out) {
    int side = sides[threadIdx.x];
    out[threadIdx.x] = CURED ? (long long)side * side : side * side; // WARN integer-overflow: (long long)a * b
}
CASE(areas) {
    long long *out = unset<long long>(2);
    areas<<<1, 2>>>(listed({3, 62000}), out);
    RESULT(fetch(out, 1) == 3844000000);
}

#if CURED
typedef long long Count;
#else
typedef int Count;
#endif

__device__ Count pairs_among(int n) {
    return (Count)n * (n - 1) / 2; // WARN integer-overflow: keep the result in 64 bits
}
__global__ void pairs(const int *sizes, double *out) { out[0] = pairs_among(sizes[0]); }
CASE(pairs) {
    double *out = unset<double>(1);
    pairs<<<1, 1>>>(listed({60000}), out);
    RESULT(fetch(out) == 1799970000);
}

__global__ void far_row(char *image, char *mask, int row, int width) {
    Count at = (Count)row * width;
    image[at] = 1; // FAULT out-of-bounds: overflowed an int on line
    mask[at] = 1;
}
CASE(overflowed_index) {
    char *image = unset<char>(1), *mask = unset<char>(1);
    far_row<<<1, 1>>>(image - CURED * 2500000000LL, mask - CURED * 2500000000LL, 50000, 50000);
    RESULT(fetch(image) == 1);
}

__global__ void kibibytes(size_t *out, int first) {
    Count bytes = (Count)(first + (int)threadIdx.x) * 1024; // WARN integer-overflow: widened or used as an index, on line
    out[threadIdx.x] = bytes + 1;
}
CASE(kibibytes) {
    size_t *out = unset<size_t>(4);
    kibibytes<<<1, 4>>>(out, 3 << 20);
    RESULT(fetch(out) == (3ULL << 30) + 1);
}

__global__ void total(Count *sum, const int *in) {
#if CURED
    atomicAdd((unsigned long long *)sum, in[0]);
#else
    atomicAdd(sum, in[0]); // WARN integer-overflow: unsigned long long
#endif
}
CASE(total) {
    Count *sum = zeros<Count>(1);
    total<<<40, 32>>>(sum, listed({2000000}));
    RESULT(fetch(sum) == 2560000000);
}

__device__ int next_state(int state, int factor) { return state * factor + 12345; }
__global__ void meant_to_wrap(const int *in, const unsigned *bits, long long *out, float *reals, unsigned *checksum, int *bins) {
    int big = in[0], hash = 5381, state = big;
    for (int i = 0; i < in[1]; i++) {
        hash = hash * 33 + in[i % 2];
        state = next_state(state, 1103515245);
        reals[i] = state / 2147483648.0f;
    }
    out[0] = hash;
    out[1] = in[(big * big) & 1] + in[(unsigned)(big * big) % 2];
    unsigned left = bits[0], right = bits[1];
    out[2] = left * right;
    out[3] = (int)(left * left);
    out[4] = (int)(bits[1] * bits[1]);
    out[5] = big * big - in[2] * in[2];
    out[6] = (big * 73856093) ^ (in[2] * 19349663);
    out[7] = (big << 20) >> 20;
    out[8] = big << 15;
    for (int i = 0; i < 3; i++) {
        atomicAdd(checksum, left);
        atomicAdd(bins + i, 2000000000);
    }
}
CASE(meant_to_wrap) {
    meant_to_wrap<<<1, 1>>>(listed({100000, 12, 99999}), listed({4000000001U, 123456U}), unset<long long>(9), unset<float>(12),
                            zeros<unsigned>(1), zeros(3));
}

__device__ unsigned scrambled(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352d;
    x = (x ^ x >> 15) * 0x846ca68b;
    return x ^ x >> 16;
}
__global__ void random_walk(float *end, int steps) {
    unsigned hash = 1;
    for (int i = 0; i < steps; i++) {
        hash = scrambled(hash + i);
        *end += (int)(hash % 100 - 50);
    }
}
CASE(too_long_for_the_debug_form) { random_walk<<<1, 1>>>(zeros<float>(1), 150000); }

__global__ void checksum_in_int(int *sum) { atomicAdd(sum, (int)scrambled(THREAD)); }
CASE(checksum_in_int) { checksum_in_int<<<2, 32>>>(zeros(1)); }

// Floats that are not finite

__device__ float warp_sum(float x) {
    for (int step = 16; step > 0; step /= 2)
        x += __shfl_xor_sync(ALL_LANES, x, step);
    return x;
}
__device__ float warp_max(float x) {
    for (int step = 16; step > 0; step /= 2)
        x = fmaxf(x, __shfl_xor_sync(ALL_LANES, x, step));
    return x;
}
__global__ void softmax(const float *in, float *out) {
    float x = 10 * in[threadIdx.x];
    float power = expf(CURED ? x - warp_max(x) : x); // WARN non-finite: subtract the maximum
    out[threadIdx.x] = power / warp_sum(power);
}
CASE(softmax) {
    float *out = unset<float>(32);
    softmax<<<1, 32>>>(counting<float>(32), out);
    RESULT(fetch(out, 31) > 0.99f);
}

__global__ void softmax_in_memory(const double *in, double *out, int n) {
    __shared__ double sum;
    out[threadIdx.x] = exp(100 * (in[threadIdx.x] - (CURED ? in[n - 1] : 0))); // WARN non-finite: a NaN is stored
    __syncthreads();
    if (threadIdx.x == 0) {
        sum = 0;
        for (int i = 0; i < n; i++)
            sum += out[i];
    }
    __syncthreads();
    out[threadIdx.x] /= sum;
}
CASE(softmax_in_memory) {
    double *out = unset<double>(10);
    softmax_in_memory<<<1, 10>>>(counting<double>(10), out, 10);
    RESULT(fetch(out, 9) == 1);
}

__global__ void exponentiate(float *x) {
    x[THREAD] = expf(10 * (x[THREAD] - (CURED ? 31 : 0))); // WARN non-finite: subtract the maximum
}
__global__ void add_up(const float *x, float *sum) { atomicAdd(sum, x[THREAD]); }
__global__ void divide(float *x, const float *sum) { x[THREAD] /= *sum; }
CASE(softmax_in_three_launches) {
    float *x = counting<float>(32), *sum = zeros<float>(1);
    exponentiate<<<1, 32>>>(x);
    add_up<<<1, 32>>>(x, sum);
    divide<<<1, 32>>>(x, sum);
    RESULT(fetch(x, 31) > 0.99f);
}

__global__ void diffuse(const float *in, float *out, float rate) {
    int i = THREAD;
    out[i] = in[i] + rate * (in[(i + 1) % 4] + in[(i + 3) % 4] - 2 * in[i]); // WARN non-finite: take smaller steps
}
CASE(unstable_steps) {
    float *now = listed({1.f, -1.f, 1.f, -1.f}), *next = unset<float>(4);
    for (int step = 0; step < 8; step++, std::swap(now, next))
        diffuse<<<1, 4>>>(now, next, CURED ? 0.25f : 1e8f);
    RESULT(fetch(now) == 0);
}

__global__ void powers_of_e(float *x) { x[THREAD] = expf(10 * x[THREAD]); }
__global__ void reciprocals(float *x) { x[THREAD] = 1 / (1 + x[THREAD]); }
CASE(infinities_between_launches) {
    float *x = counting<float>(32);
    powers_of_e<<<1, 32>>>(x);
    reciprocals<<<1, 32>>>(x);
    require(fetch(x, 31) == 0);
    divide<<<1, 1>>>(listed({INFINITY}), listed({INFINITY}));
}

__global__ void normalise(const float *in, float2 *out) {
    float x = in[threadIdx.x];
    float scale = rsqrtf(2 * x * x + (CURED ? 1e-12f : 0)); // WARN non-finite: epsilon
    out[threadIdx.x] = {x * scale, -x * scale};
}
CASE(normalise) {
    float2 *out = unset<float2>(4);
    normalise<<<1, 4>>>(counting<float>(4), out);
    RESULT(fetch(out).x == 0 && fabsf(fetch(out, 2).x - 0.7071f) < 1e-3f);
}

__global__ void entropy(const float *shares, float *sum) {
    float p = shares[threadIdx.x];
    atomicAdd(sum, !CURED || p > 0 ? -p * logf(p) : 0); // WARN non-finite: p > 0 ?
}
CASE(entropy) {
    float *sum = zeros<float>(1);
    entropy<<<1, 3>>>(listed({0.5f, 0.0f, 0.5f}), sum);
    RESULT(fabsf(fetch(sum) - 0.6931f) < 1e-3f);
}

__global__ void domains(const float *in, float *out) {
    float x = in[threadIdx.x];
    out[threadIdx.x] = sqrtf(CURED ? fmaxf(x, 0) : x); // WARN non-finite: Clamp
    out[2 + threadIdx.x] = logf(CURED ? fmaxf(x, FLT_MIN) : x); // WARN non-finite: Clamp
    out[4 + threadIdx.x] = powf(CURED ? fmaxf(x, 0) : x, 1.5f); // WARN non-finite: Clamp
}
CASE(domains) {
    float *out = unset<float>(6);
    domains<<<1, 2>>>(listed({4.0f, -1e-7f}), out);
    RESULT(fetch(out) == 2 && fetch(out, 1) == 0 && fetch(out, 3) < -80 && fetch(out, 5) == 0);
}

#if CURED
typedef float Small;
#else
typedef half Small;
#endif
__global__ void half_sum(const float *in, Small *out, int n) {
    Small sum = 0;
    for (int i = 0; i < n; i++)
        sum += Small(1000 * in[i]); // WARN non-finite: as a float
    *out = sum;
}
CASE(half_sum) {
    Small *out = unset<Small>(1);
    half_sum<<<1, 1>>>(counting<float>(20), out, 20);
    RESULT((float)fetch(out) == 190000);
}

__global__ void masks(const float *in, float *out, half *scores, int length) {
    int t = threadIdx.x;
    float x = t < length ? in[t] : -INFINITY, power = expf(x - warp_max(x));
    out[t] = power / warp_sum(power);
    out[32 + t] = x;
    scores[t] = __float2half(x);
    scores[32 + t] = __float2half(in[t] + (t < length ? 0 : -1e9f));
    scores[64 + t] = __float2half(t < length ? in[t] : FLT_MAX);

    float most = -INFINITY, sum = 0;
    for (int i = 0; i < t; i++) {
        float score = i < length ? in[i] : -INFINITY, next = fmaxf(most, score);
        sum = sum * expf(most - next) + expf(score - next);
        most = next;
    }
    out[64 + t] = sum;
}
__global__ void dropped_nans(const float *in, const float *odd, float *out, int *turns) {
    int t = threadIdx.x;
    float x = in[t], ratio = x / in[0];
    out[t] = fmaxf(sqrtf(x - 5), 0) + (isnan(ratio) ? 0 : 1) + 1 / (1 + expf(100 * x));
    out[32 + t] = t % 2 ? NAN : t % 4 ? nanf("") : 0.0f / 0.0f;
    out[64 + t] = odd[t % 3] * x - odd[1] + powf(odd[0], x);
    out[96 + t] = 1 / x;
    out[128 + t] = ratio;
    __syncthreads();
    if (out[128 + t] != out[128 + t])
        out[128 + t] = 0;

    float re = 0, im = 0;
    for (int i = 0; i < 40; i++) {
        float next = re * re - im * im + x / 16;
        im = 2 * re * im + 0.3f;
        re = next;
        turns[t] += re * re + im * im < 4;
    }
}
CASE(meant_not_to_be_finite) {
    masks<<<1, 32>>>(counting<float>(32), unset<float>(96), unset<half>(96), 20);
    masks<<<1, 32>>>(counting<float>(32), unset<float>(96), unset<half>(96), 0);
    dropped_nans<<<1, 32>>>(counting<float>(32), listed({NAN, INFINITY, -INFINITY}), unset<float>(160), zeros(32));
}

// Only one block of this launch goes wrong, and the launch is too large for the -G form.
__device__ float inverse_share(float x) {
    return x / (CURED ? x + 1e-9f : x); // WARN non-finite: divides by zero
}
__global__ void in_large_launch(float *reals, long long *wholes, int wrong) {
    int i = THREAD, distance = i - wrong, big = distance ? 1 : 50000;
    reals[i] = inverse_share(distance);
    wholes[i] = (Count)big * big; // WARN integer-overflow
}
__global__ void divides_in_large_launch(long long *wholes, int wrong) {
    int distance = THREAD - wrong;
    wholes[THREAD] += CURED && distance == 0 ? 0 : 1000 / distance; // FAULT division-by-zero
}
CASE(in_large_launch) {
    int blocks = CURED ? 2 : 5000, wrong = blocks * 600 + 1;
    float *reals = unset<float>(blocks * 1024);
    long long *wholes = unset<long long>(blocks * 1024);
    in_large_launch<<<blocks, 1024>>>(reals, wholes, wrong);
    divides_in_large_launch<<<blocks, 1024>>>(wholes, wrong);
    RESULT(fetch(reals, wrong) == 0 && fetch(wholes, wrong) == 2500000000);
}

// Values that nobody set, in fragments, textures and recursion

template <class Sum> struct Tile {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> c;
};

__global__ void no_fill(const half *in, float *out) {
    Tile<float> tile;
    if (CURED) wmma::fill_fragment(tile.c, 0);
    wmma::load_matrix_sync(tile.a, in, 16);
    wmma::load_matrix_sync(tile.b, in, 16);
    wmma::mma_sync(tile.c, tile.a, tile.b, tile.c); // FAULT uninitialized-read: fill_fragment
    wmma::store_matrix_sync(out, tile.c, 16, wmma::mem_row_major);
}
CASE(no_fill) {
    float *out = unset<float>(256);
    no_fill<<<1, 32>>>(filled<half>(256, 2), out);
    RESULT(fetch(out, 200) == 64);
}

__global__ void bare_mma(const unsigned *in, float *out) {
#if CURED
    float c[4] = {0};
#else
    float c[4];
#endif
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};" : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "r"(*in)); // FAULT uninitialized-read: = {0}
    out[threadIdx.x] = c[0] + c[3];
}
CASE(bare_mma) {
    float *out = unset<float>(32);
    bare_mma<<<1, 32>>>((unsigned *)filled<half>(2, 1), out);
    RESULT(fetch(out, 5) == 16);
}

__global__ void unset_factor(const half *a, const half *b, float *out) {
    Tile<float> tile;
    wmma::fill_fragment(tile.c, 0);
    wmma::load_matrix_sync(tile.a, a, 16);
    wmma::load_matrix_sync(tile.b, b, 16); // FAULT uninitialized-read: cudaMemcpy
    wmma::mma_sync(tile.c, tile.a, tile.b, tile.c);
    wmma::store_matrix_sync(out, tile.c, 16, wmma::mem_row_major);
}
CASE(unset_factor) {
    float *out = unset<float>(256);
    unset_factor<<<1, 32>>>(filled<half>(256, 2), CURED ? filled<half>(256, 3) : unset<half>(256), out);
    RESULT(fetch(out, 200) == 96);
}

__global__ void half_product(const half *in, Small *out) {
    Tile<Small> tile;
    wmma::fill_fragment(tile.c, 0);
    wmma::load_matrix_sync(tile.a, in, 16);
    wmma::load_matrix_sync(tile.b, in, 16);
    wmma::mma_sync(tile.c, tile.a, tile.b, tile.c); // WARN non-finite: 65504
    wmma::store_matrix_sync(out, tile.c, 16, wmma::mem_row_major);
}
CASE(half_product) {
    Small *out = unset<Small>(256);
    half_product<<<1, 32>>>(filled<half>(256, 100), out);
    RESULT((float)fetch(out, 7) == 160000);
}

// The rows of A and the columns of B past the matrices' ends are never set.
__global__ void padded_tiles(const half *in, float *out, float *whole, int side) {
    __shared__ __align__(32) half factor[256];
    __shared__ __align__(32) float sums[256];
    for (int i = threadIdx.x; i < side * 16; i += 32)
        factor[i] = in[i];
    __syncwarp();
    Tile<float> tile;
    wmma::fill_fragment(tile.c, 0);
    wmma::load_matrix_sync(tile.a, factor, 16);
    wmma::load_matrix_sync(tile.b, factor, 16);
    wmma::mma_sync(tile.c, tile.a, tile.b, tile.c);
    wmma::store_matrix_sync(sums, tile.c, 16, wmma::mem_col_major);
    wmma::store_matrix_sync(whole, tile.c, 16, wmma::mem_row_major);
    __syncwarp();
    if (threadIdx.x < side * side)
        out[threadIdx.x] = sums[threadIdx.x / side * 16 + threadIdx.x % side];
}
CASE(padded_tiles) { padded_tiles<<<1, 32>>>(filled<half>(80, 1), unset<float>(25), unset<float>(256), 5); }

__global__ void unset_texture(cudaTextureObject_t picture, float *out) {
    out[threadIdx.x] = 2 * tex2D<float>(picture, threadIdx.x, 0); // FAULT uninitialized-read: cudaMemcpy
}
CASE(unset_texture) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc texels = {cudaResourceTypeArray};
    cudaMallocArray(&texels.res.array.array, &format, 8, 1);
    if (CURED) cudaMemcpy2DToArray(texels.res.array.array, 0, 0, counting<float>(8), 32, 32, 1, cudaMemcpyDeviceToDevice);
    cudaTextureDesc manner = {};
    cudaTextureObject_t picture;
    cudaCreateTextureObject(&picture, &texels, &manner, NULL);
    float *out = unset<float>(8);
    unset_texture<<<1, 8>>>(picture, out);
    RESULT(fetch(out, 3) == 6);
}

__device__ int triangle(int n) {
#if CURED
    int below = 0;
#else
    int below;
#endif
    if (n > 0)
        below = triangle(n - 1);
    return below + n; // FAULT uninitialized-read: first value
}
__global__ void unset_in_recursion(int *out) { out[THREAD] = triangle(threadIdx.x); }
CASE(unset_in_recursion) {
    int *out = unset(5);
    unset_in_recursion<<<1, 5>>>(out);
    RESULT(fetch(out, 4) == 10);
}

// Each call loads an element that may be unset, and only the deepest ones do not use theirs.
__device__ __noinline__ int sum_of_tree(const int *nodes, int at, int count) {
    int own = nodes[at], parts[2];
    if (at >= count)
        return 0;
    for (int i = 0; i < 2; i++)
        parts[i] = sum_of_tree(nodes, 2 * at + 1 + i, count);
    return own + parts[0] + parts[1];
}
__global__ void set_in_recursion(const int *nodes, int *out) { *out = sum_of_tree(nodes, 0, 7); }
CASE(set_in_recursion) {
    int *nodes = unset(15);
    cudaMemset(nodes, 0, 7 * sizeof(int));
    set_in_recursion<<<1, 1>>>(nodes, unset(1));
}

// One mistake on many lines

#if CURED
#define STEP(sums, gap) { int sum = sums[t] + sums[t + gap]; __syncwarp(); sums[t] = sum; __syncwarp(); }
#else
#define STEP(sums, gap) sums[t] += sums[t + gap]
#endif

template <int SIZE> __device__ void last_warp(volatile int *sums, int t) {
    if (SIZE >= 64) STEP(sums, 32);
    if (SIZE >= 32) STEP(sums, 16); // WARN shared-race: __syncwarp() before and after the write
    if (SIZE >= 16) STEP(sums, 8);
    STEP(sums, 4);
    STEP(sums, 2);
    STEP(sums, 1);
}
template <int SIZE> __global__ void volatile_tail(int *out) {
    __shared__ int sums[64];
    sums[threadIdx.x] = threadIdx.x < SIZE;
    __syncthreads();
    if (threadIdx.x < 32)
        last_warp<SIZE>(sums, threadIdx.x);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}
CASE(volatile_tail) {
    int *out = unset(20000);
    volatile_tail<64><<<1, 64>>>(out);
    volatile_tail<32><<<CURED ? 1 : 20000, 64>>>(out);
    volatile_tail<16><<<1, 64>>>(out + 1);
    volatile_tail<8><<<1, 64>>>(out + 2);
    RESULT(fetch(out) == 32 && fetch(out, 1) == 16 && fetch(out, 2) == 8);
}

// The barrier before the last warp's steps is missing too, which is a second mistake.
__global__ void plain_tail(int *out) {
    __shared__ int sums[64];
    int t = threadIdx.x;
    sums[t] = t;
    if (CURED) __syncthreads();
    if (t < 32) {
        STEP(sums, 32); // FAULT shared-race: __syncthreads() after the write
        STEP(sums, 16); // FAULT shared-race: __syncwarp() before and after the write
        STEP(sums, 8);
        STEP(sums, 4);
        STEP(sums, 2);
        STEP(sums, 1);
    }
    if (t == 0)
        *out = sums[0];
}
CASE(plain_tail) {
    int *out = unset(1);
    plain_tail<<<1, 64>>>(out);
    RESULT(fetch(out) == 2016);
}

__global__ void unrolled_tree(int *out) {
    __shared__ int sums[128];
    int t = threadIdx.x;
    sums[t] = t;
    __syncthreads();
    if (t < 64) sums[t] += sums[t + 64];
    if (CURED) __syncthreads();
    if (t < 32) sums[t] += sums[t + 32]; // FAULT shared-race: between the later steps
    if (CURED) __syncthreads();
    if (t < 16) sums[t] += sums[t + 16];
    if (CURED) __syncthreads();
    if (t < 8) sums[t] += sums[t + 8];
    if (t < 8) atomicAdd(out, sums[t]);
}
CASE(unrolled_tree) {
    int *out = zeros(1);
    unrolled_tree<<<1, 128>>>(out);
    RESULT(fetch(out) == 8128);
}

__global__ void race_in_branch(int *out, int n) {
    __shared__ int tile[128];
    int t = threadIdx.x;
    if (t < n) {
        tile[t] = t;
#if CURED
    }
    __syncthreads();
    if (t < n) {
#endif
        out[t] = tile[n - 1 - t]; // FAULT shared-race: put the call outside it
    }
}
CASE(race_in_branch) {
    int *out = unset(100);
    race_in_branch<<<1, 128>>>(out, 100);
    RESULT(fetch(out) == 99);
}

__global__ void unrolled_stencil(const int *in, int *out) {
    __shared__ int tile[68], weights[5];
    int t = threadIdx.x;
    tile[t] = in[t];
    if (t < 4) tile[64 + t] = in[64 + t];
    if (t < 5) weights[t] = t + 1;
    if (CURED) __syncthreads();
    int sum = weights[0] * tile[t]; // FAULT shared-race: The same mistake shows from line
    sum += weights[1] * tile[t + 1];
    sum += weights[2] * tile[t + 2];
    sum += weights[3] * tile[t + 3];
    sum += weights[4] * tile[t + 4];
    if (CURED) __syncthreads();
    tile[t] = sum; // FAULT shared-race: __syncthreads() after the read
    out[t] = tile[t];
}
CASE(unrolled_stencil) {
    int *out = unset(64);
    unrolled_stencil<<<1, 64>>>(counting(68), out);
    RESULT(fetch(out, 63) == 15 * 63 + 40);
}

__global__ void one_guard(const int *a, const int *b, int *sums, int *steps, int n) {
    int i = THREAD;
    if (CURED && i >= n) return;
    int left = a[i]; // FAULT out-of-bounds: The same mistake shows from line
    int right = b[i];
    sums[i] = left + right;
    steps[i] = right;
    if (!CURED || i > 0)
        steps[i] -= b[i - 1]; // FAULT out-of-bounds: not below 0
}
CASE(one_guard) {
    int *sums = unset(20), *steps = unset(20);
    one_guard<<<1, 32>>>(counting(20), counting(20), sums, steps, 20);
    RESULT(fetch(sums, 19) == 38 && fetch(steps, 19) == 1);
}

__global__ void one_copy(const int *in, int *out) {
    out[THREAD] = 2 * in[THREAD]; // FAULT uninitialized-read: cudaMemcpy
    out[32 + THREAD] = 3 * in[THREAD + 1];
}
CASE(one_copy) {
    int *out = unset(64);
    one_copy<<<1, 32>>>(CURED ? counting(33) : unset(33), out);
    RESULT(fetch(out, 63) == 96);
}
