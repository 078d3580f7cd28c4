// Kernels that were written after the model was fixed. Never change the model to suit them without
// writing new ones.
#include "harness.h"

#include <cuda_fp16.h>

template <int EACH>
__global__ void copy_few(float *__restrict__ out, const float *__restrict__ in, int n) {
#pragma unroll 1
    for (int i = global_x(); i < n; i += EACH * gridDim.x * blockDim.x)
        for (int j = 0; j < EACH; j++)
            out[i + j * gridDim.x * blockDim.x] = in[i + j * gridDim.x * blockDim.x];
}
__global__ void copy_many(float *out, const float *in) {
    out[global_x()] = in[global_x()];
}
__global__ void copy_bytes(unsigned char *out, const unsigned char *in) {
    out[global_x()] = in[global_x()];
}
__global__ void multiply(float2 *out, const float2 *a, const float2 *b) {
    float2 u = a[global_x()], v = b[global_x()];
    out[global_x()] = {u.x * v.x - u.y * v.y, u.x * v.y + u.y * v.x};
}
__global__ void length_triples(float *out, const float3 *in) {
    float3 v = in[global_x()];
    out[global_x()] = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
}
__global__ void length_planes(float *out, const float *in, int n) {
    float x = in[global_x()], y = in[n + global_x()], z = in[2 * n + global_x()];
    out[global_x()] = sqrtf(x * x + y * y + z * z);
}
__global__ void swish(half *out, const half *in, const float *bias) {
    float x = __half2float(in[global_x()]) + bias[threadIdx.x];
    out[global_x()] = __float2half(x / (1 + expf(-x)));
}
__global__ void outer(float *out, const float *u, const float *v, int n) {
    out[global_y() * n + global_x()] = u[global_y()] * v[global_x()];
}
__global__ void bitreverse(float *out, const float *in, int bits) {
    out[global_x()] = in[__brev(global_x()) >> (32 - bits)];
}

__global__ void flip_direct(double *out, const double *in, int n) {
    out[global_x() * n + global_y()] = in[global_y() * n + global_x()];
}
template <int PAD> __global__ void flip_tiled(double *out, const double *in, int n) {
    __shared__ double tile[32][32 + PAD];
    int x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += 8)
        tile[y][x] = in[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        out[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + x] = tile[x][y];
}
__global__ void channels(float *out, const float *in, int pixels) {
    for (int c = 0; c < 16; c++)
        out[global_x() * 16 + c] = in[c * pixels + global_x()];
}

__global__ void norm_serial(float *out, const float *in, int each) {
    float sum = 0;
    for (int i = 0; i < each; i++)
        sum += in[global_x() * each + i] * in[global_x() * each + i];
    atomicAdd(out, sum);
}
__global__ void norm_tree(float *out, const float *in) {
    __shared__ float part[1024];
    part[threadIdx.x] = in[global_x()] * in[global_x()];
    for (int gap = 512; gap > 0; gap /= 2) {
        __syncthreads();
        if (threadIdx.x < gap)
            part[threadIdx.x] += part[threadIdx.x + gap];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0];
}
__global__ void norm_leader(float *out, const float *in) {
    __shared__ float part[256];
    part[threadIdx.x] = in[global_x()] * in[global_x()];
    __syncthreads();
    if (threadIdx.x == 0) {
        float sum = 0;
        for (int i = 0; i < blockDim.x; i++)
            sum += part[i];
        out[blockIdx.x] = sum;
    }
}
__global__ void norm_atomic(float *out, const float *in) {
    __shared__ float sum;
    if (threadIdx.x == 0)
        sum = 0;
    __syncthreads();
    atomicAdd(&sum, in[global_x()] * in[global_x()]);
    __syncthreads();
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}
__global__ void norm_wide(float *out, const float4 *in) {
    float4 v = in[global_x()];
    float sum = v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
    for (int gap = 16; gap > 0; gap /= 2)
        sum += __shfl_xor_sync(~0U, sum, gap);
    if (threadIdx.x % 32 == 0)
        out[global_x() / 32] = sum;
}
__global__ void positives_each(int *counts, const float *in) {
    atomicAdd(&counts[in[global_x()] > 0.5F], 1);
}
__global__ void positives_voted(int *counts, const float *in) {
    int count = __syncthreads_count(in[global_x()] > 0.5F);
    if (threadIdx.x == 0)
        atomicAdd(counts, count);
}
__global__ void centroids(float *sums, const int *labels, const float *in, int n) {
    __shared__ float own[64];
    if (threadIdx.x < 64)
        own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[labels[i] % 64], in[i]);
    __syncthreads();
    if (threadIdx.x < 64)
        atomicAdd(&sums[threadIdx.x], own[threadIdx.x]);
}
__global__ void degrees(int *counts, const int *ends) {
    atomicAdd(&counts[ends[global_x()] % 20000], 1);
}
__global__ void running_columns(float *out, const float *in, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        out[i * n + global_x()] = sum += in[i * n + global_x()];
}
__global__ void running_warps(float *out, const float *in, int n) {
    int row = global_x() / 32, lane = threadIdx.x % 32;
    float carry = 0;
    for (int j = lane; j < n; j += 32) {
        float sum = in[row * n + j];
        for (int gap = 1; gap < 32; gap *= 2) {
            float left = __shfl_up_sync(~0U, sum, gap);
            sum += lane >= gap ? left : 0;
        }
        out[row * n + j] = sum + carry;
        carry += __shfl_sync(~0U, sum, 31);
    }
}

__global__ void wave(float *next, const float *now, const float *before, int n) {
    int x = global_x(), y = global_y(), i = y * n + x;
    if (x >= 2 && y >= 2 && x < n - 2 && y < n - 2)
        next[i] = now[i] - before[i] + 0.2F * (now[i - 1] + now[i + 1] + now[i - n] + now[i + n]) -
                  0.01F * (now[i - 2] + now[i + 2] + now[i - 2 * n] + now[i + 2 * n]);
}
__global__ void checkers(double *cells, int n) {
    int y = global_y() + 1, x = 2 * global_x() + 1 + y % 2, i = y * n + x;
    if (x < n - 1 && y < n - 1)
        cells[i] = (cells[i - 1] + cells[i + 1] + cells[i - n] + cells[i + n]) / 4;
}
__global__ void box_square(float *out, const float *in, int n, int side) {
    float sum = 0;
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++)
            sum += in[(global_y() + i) * n + global_x() + j];
    out[global_y() * n + global_x()] = sum;
}
__global__ void box_separable(float *out, const float *in, int n) {
    __shared__ float across[16 + 8][32];
    for (int y = threadIdx.y; y < 16 + 8; y += 16) {
        float sum = 0;
        for (int j = 0; j < 9; j++)
            sum += in[(blockIdx.y * 16 + y) * n + global_x() + j];
        across[y][threadIdx.x] = sum;
    }
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 9; i++)
        sum += across[threadIdx.y + i][threadIdx.x];
    out[global_y() * n + global_x()] = sum;
}
__global__ void bilateral(float *out, const float *in, int n) {
    float own = in[(global_y() + 2) * n + global_x() + 2], sum = 0, weights = 0;
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 5; j++) {
            float other = in[(global_y() + i) * n + global_x() + j];
            float weight = expf(-(own - other) * (own - other));
            sum += weight * other, weights += weight;
        }
    out[global_y() * n + global_x()] = sum / weights;
}
__global__ void enlarge(uchar4 *out, const uchar4 *in, int n) {
    const uchar4 *at = in + global_y() / 2 * n + global_x() / 2;
    uchar4 a = at[0], b = at[global_y() % 2 * n + global_x() % 2];
    out[global_y() * 2 * n + global_x()] =
        make_uchar4((a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2, 255);
}
__constant__ float taps[64];
__global__ void fir(float *out, const float *in) {
    float sum = 0;
    for (int j = 0; j < 64; j++)
        sum += taps[j] * in[global_x() + j];
    out[global_x()] = sum;
}
__global__ void palette_constant(float *out, const unsigned char *in) {
    out[global_x()] = taps[in[global_x()] % 64];
}
__global__ void palette_global(float *out, const unsigned char *in, const float *table) {
    out[global_x()] = table[in[global_x()] % 64];
}

__global__ void distances_plain(float *out, const float *a, const float *b, int n, int depth) {
    float sum = 0;
    for (int k = 0; k < depth; k++)
        sum += fabsf(a[global_y() * depth + k] - b[global_x() * depth + k]);
    out[global_y() * n + global_x()] = sum;
}
__global__ void distances_tiled(float *out, const float *a, const float *b, int n, int depth) {
    __shared__ float as[16][17], bs[16][17];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int first = 0; first < depth; first += 16) {
        as[y][x] = a[global_y() * depth + first + x];
        bs[y][x] = b[(blockIdx.x * 16 + y) * depth + first + x];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += fabsf(as[y][k] - bs[x][k]);
        __syncthreads();
    }
    out[global_y() * n + global_x()] = sum;
}
__global__ void minplus_rows(int *c, const int *a, const int *b, int n) {
    for (int j = 0; j < n; j++) {
        int least = 1 << 30;
        for (int k = 0; k < n; k++)
            least = min(least, a[global_x() * n + k] + b[k * n + j]);
        c[global_x() * n + j] = least;
    }
}
__global__ void minplus_cells(int *c, const int *a, const int *b, int n) {
    int least = 1 << 30;
    for (int k = 0; k < n; k++)
        least = min(least, a[global_y() * n + k] + b[k * n + global_x()]);
    c[global_y() * n + global_x()] = least;
}
__global__ void batched(float *c, const float *a, const float *b) {
    int first = blockIdx.x * 256, x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int k = 0; k < 16; k++)
        sum += a[first + 16 * y + k] * b[first + 16 * k + x];
    c[first + 16 * y + x] = sum;
}
__global__ void eliminate(float *a, int n, int pivot) {
    int i = global_y(), j = global_x();
    if (i > pivot && j > pivot)
        a[i * n + j] -= a[i * n + pivot] / (1 + a[pivot * n + pivot]) * a[pivot * n + j];
}
__global__ void tridiagonal(float *x, const float *d, int n, int systems) {
    float upper = 0, value = 0;
    for (int i = 0; i < n; i++) {
        upper = 1 / (4 + d[i * systems + global_x()] - upper);
        x[i * systems + global_x()] = value = (x[i * systems + global_x()] - value) * upper;
    }
}
__global__ void correlate(float *out, const float *a, const float *b, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i + global_x()];
    out[global_x()] = sum;
}

__global__ void pagerank(float *next, const float *rank, const int *sources) {
    float sum = 0;
    for (int k = 8 * global_x(); k < 8 * global_x() + 8; k++)
        sum += rank[sources[k]];
    next[global_x()] = 0.15F + 0.1F * sum;
}
__global__ void match(int *found, const unsigned char *text, const unsigned char *word,
                      int length) {
    int i = 0;
    while (i < length && text[global_x() + i] % 4 == word[i] % 4)
        i++;
    if (i == length)
        atomicAdd(found, 1);
}
__global__ void oddeven(int *out, const int *in) {
    __shared__ int keys[256];
    int t = threadIdx.x;
    keys[t] = in[blockIdx.x * 256 + t], keys[t + 128] = in[blockIdx.x * 256 + t + 128];
    for (int phase = 0; phase < 256; phase++) {
        __syncthreads();
        int i = 2 * t + phase % 2;
        if (i < 255) {
            int a = keys[i], b = keys[i + 1];
            keys[i] = min(a, b), keys[i + 1] = max(a, b);
        }
    }
    __syncthreads();
    out[blockIdx.x * 256 + t] = keys[t], out[blockIdx.x * 256 + t + 128] = keys[t + 128];
}
__global__ void hamming(int *out, const unsigned *codes, int count) {
    int least = 32;
    for (int j = 0; j < count; j++)
        least = min(least, __popc(codes[count + global_x()] ^ codes[j]));
    out[global_x()] = least;
}

template <class T> __global__ void lorenz(T *out, int steps) {
    T x = global_x() * (T)1e-6, y = 1, z = 1;
    for (int i = 0; i < steps; i++) {
        T dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - (T)2.667 * z;
        x += (T)0.005 * dx, y += (T)0.005 * dy, z += (T)0.005 * dz;
    }
    out[global_x()] = x + y + z;
}
__global__ void series_exact(float *out, const float *in) {
    float sum = 0;
    for (int k = 1; k <= 40; k++)
        sum += sinf(k * in[global_x()]) / k;
    out[global_x()] = sum;
}
__global__ void series_fast(float *out, const float *in) {
    float sum = 0;
    for (int k = 1; k <= 40; k++)
        sum += __fdividef(__sinf(k * in[global_x()]), k);
    out[global_x()] = sum;
}
__global__ void encipher(uint2 *blocks, unsigned key) {
    uint2 v = blocks[global_x()];
    for (unsigned round = 0, sum = 0; round < 32; round++) {
        v.x += ((v.y << 4 ^ v.y >> 5) + v.y) ^ (sum + key);
        sum += 0x9e3779b9U;
        v.y += ((v.x << 4 ^ v.x >> 5) + v.x) ^ (sum - key);
    }
    blocks[global_x()] = v;
}
__global__ void gcd(int *out, const int *in) {
    unsigned a = in[2 * global_x()] + 1, b = in[2 * global_x() + 1];
    while (b) {
        unsigned rest = a % b;
        a = b, b = rest;
    }
    out[global_x()] = a;
}
__global__ void spheres(float *out, const float4 *balls, int count, int n) {
    float x = (float)global_x() / n, y = (float)global_y() / n, nearest = 0;
    for (int i = 0; i < count; i++) {
        float4 ball = balls[i];
        float left = 0.01F * ball.w - (x - ball.x) * (x - ball.x) - (y - ball.y) * (y - ball.y);
        if (left > 0)
            nearest = fmaxf(nearest, ball.z + sqrtf(left));
    }
    out[global_y() * n + global_x()] = nearest;
}

int main() {
    const int n = 1 << 24, m = 1 << 22;
    float *a = reals(n), *b = reals(n), *c = reals(n), *d = reals(n);
    double *wide = reals<double>(2 * m);
    half *h = reals<half>(n);
    unsigned char *bytes = below<unsigned char>(n + 256, 256);
    int *keys = below(2 * m, 1 << 20), *out = below(m, 1);
    dim3 rows(32, 8), square(16, 16);
    copy_few<1><<<128, 128>>>(c, a, 2 * m);
    copy_few<8><<<128, 128>>>(c, a, 2 * m);
    copy_many<<<2 * m / 512, 512>>>(c, a);
    copy_bytes<<<8 * m / 256, 256>>>((unsigned char *)c, (unsigned char *)a);
    multiply<<<6000000 / 192, 192>>>((float2 *)c, (float2 *)a, (float2 *)b);
    length_triples<<<m / 256, 256>>>(c, (float3 *)a);
    length_planes<<<m / 256, 256>>>(c, a, m);
    swish<<<2 * m / 512, 512>>>(h + 2 * m, h, b);
    outer<<<dim3(128, 512), rows>>>(c, a, b, 4096);
    bitreverse<<<m / 256, 256>>>(c, a, 22);
    flip_direct<<<dim3(64, 256), rows>>>(wide + m, wide, 2048);
    flip_tiled<0><<<dim3(64, 64), rows>>>(wide + m, wide, 2048);
    flip_tiled<1><<<dim3(64, 64), rows>>>(wide + m, wide, 2048);
    channels<<<2048, 256>>>(c, a, 1 << 19);
    norm_serial<<<16, 256>>>(c, a, 1024);
    norm_tree<<<m / 1024, 1024>>>(c, a);
    norm_leader<<<m / 256, 256>>>(c, a);
    norm_atomic<<<m / 128, 128>>>(c, a);
    norm_wide<<<m / 4 / 256, 256>>>(c, (float4 *)a);
    positives_each<<<m / 512, 512>>>(out, a);
    positives_voted<<<m / 512, 512>>>(out, a);
    centroids<<<792, 512>>>(c, keys, a, m);
    degrees<<<m / 256, 256>>>(out, keys);
    running_columns<<<16, 128>>>(c, a, 2048);
    running_warps<<<512, 128>>>(c, a, 2048);
    wave<<<dim3(100, 400), rows>>>(c, a, b, 3200);
    checkers<<<dim3(40, 320), rows>>>(wide, 2560);
    box_square<<<dim3(60, 120), dim3(32, 16)>>>(c, a, 2048, 9);
    box_separable<<<dim3(60, 120), dim3(32, 16)>>>(c, a, 2048);
    bilateral<<<dim3(80, 80), square>>>(c, a, 1300);
    enlarge<<<dim3(96, 384), rows>>>((uchar4 *)c, (uchar4 *)bytes, 1536);
    fir<<<8192, 256>>>(c, a);
    palette_constant<<<m / 256, 256>>>(c, bytes);
    palette_global<<<m / 256, 256>>>(c, bytes, a);
    distances_plain<<<dim3(96, 96), square>>>(c, a, b, 1536, 128);
    distances_tiled<<<dim3(96, 96), square>>>(c, a, b, 1536, 128);
    minplus_rows<<<6, 64>>>(out, keys, keys + m, 384);
    minplus_cells<<<dim3(24, 24), square>>>(out, keys, keys + m, 384);
    batched<<<20000, square>>>(c, a, b);
    eliminate<<<dim3(160, 160), square>>>(d, 2560, 600);
    tridiagonal<<<128, 128>>>(d + 2 * m, a, 256, 16384);
    correlate<<<40, 128>>>(c, a, b, 30000);
    pagerank<<<4096, 256>>>(c, a, keys);
    match<<<2 * m / 256, 256>>>(out, bytes, bytes + n, 8);
    oddeven<<<2000, 128>>>(out, keys);
    hamming<<<1024, 256>>>(out, (unsigned *)keys, 1000);
    lorenz<float><<<2048, 256>>>(c, 500);
    lorenz<double><<<2048, 256>>>(wide, 500);
    series_exact<<<4096, 256>>>(c, a);
    series_fast<<<4096, 256>>>(c, a);
    encipher<<<8192, 256>>>((uint2 *)c, 12345);
    gcd<<<8192, 256>>>(out, keys);
    spheres<<<dim3(64, 64), square>>>(c, (float4 *)a, 200, 1024);
    return cudaDeviceSynchronize();
}
