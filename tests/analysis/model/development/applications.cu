// Kernels from image processing, physics, sparse algebra and machine learning.
#include "../harness.h"

#include <cuda_fp16.h>
#include <mma.h>

struct Particle {
    float x, y, z, vx, vy, vz, mass, charge;
};

__global__ void drift_structs(Particle *p) {
    p[global_x()].x += 0.1F * p[global_x()].vx;
}
__global__ void drift_arrays(float *x, float *vx) {
    x[global_x()] += 0.1F * vx[global_x()];
}

__global__ void gray(unsigned char *out, unsigned char *rgb, int width) {
    int i = global_y() * width + global_x();
    out[i] = (unsigned char)(0.21F * rgb[3 * i] + 0.72F * rgb[3 * i + 1] + 0.07F * rgb[3 * i + 2]);
}
__global__ void gelu(half2 *out, half2 *in) {
    float2 v = __half22float2(in[global_x()]);
    out[global_x()] = __floats2half2_rn(v.x * (1 + erff(v.x)) / 2, v.y * (1 + erff(v.y)) / 2);
}
__global__ void triad(double *a, double *b, double *c, int n) {
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        a[i] = b[i] + 3 * c[i];
}
__global__ void reverse(float *out, float *in, int n) {
    out[n - 1 - global_x()] = in[global_x()];
}

__global__ void rowsum_threads(float *out, float *in, int cols) {
    float sum = 0;
    for (int j = 0; j < cols; j++)
        sum += in[global_x() * cols + j];
    out[global_x()] = sum;
}
__global__ void rowsum_blocks(float *out, float *in, int cols) {
    __shared__ float part[4];
    float sum = 0;
    for (int j = threadIdx.x; j < cols; j += blockDim.x)
        sum += in[blockIdx.x * cols + j];
    for (int s = 16; s > 0; s /= 2)
        sum += __shfl_xor_sync(~0U, sum, s);
    if (threadIdx.x % 32 == 0)
        part[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0] + part[1] + part[2] + part[3];
}
__global__ void columnsum(float *out, float *in, int rows, int cols) {
    float sum = 0;
    for (int i = 0; i < rows; i++)
        sum += in[i * cols + global_x()];
    out[global_x()] = sum;
}

__global__ void softmax_threads(float *out, float *in, int cols) {
    float *row = in + global_x() * cols, most = -INFINITY, sum = 0;
    for (int j = 0; j < cols; j++)
        most = fmaxf(most, row[j]);
    for (int j = 0; j < cols; j++)
        sum += expf(row[j] - most);
    for (int j = 0; j < cols; j++)
        out[global_x() * cols + j] = expf(row[j] - most) / sum;
}
__global__ void softmax_warps(float *out, float *in, int cols) {
    int first = global_x() / 32 * cols, lane = threadIdx.x % 32;
    float most = -INFINITY, sum = 0;
    for (int j = lane; j < cols; j += 32)
        most = fmaxf(most, in[first + j]);
    for (int s = 16; s > 0; s /= 2)
        most = fmaxf(most, __shfl_xor_sync(~0U, most, s));
    for (int j = lane; j < cols; j += 32)
        sum += expf(in[first + j] - most);
    for (int s = 16; s > 0; s /= 2)
        sum += __shfl_xor_sync(~0U, sum, s);
    for (int j = lane; j < cols; j += 32)
        out[first + j] = expf(in[first + j] - most) / sum;
}

__constant__ float weights[7][7];
__global__ void convolve_global(float *out, float *in, float *mask, int n) {
    int x = global_x(), y = global_y();
    float sum = 0;
    for (int i = 0; i < 7; i++)
        for (int j = 0; j < 7; j++)
            if (y + i >= 3 && y + i < n + 3 && x + j >= 3 && x + j < n + 3)
                sum += mask[7 * i + j] * in[(y + i - 3) * n + x + j - 3];
    out[y * n + x] = sum;
}
__global__ void convolve_tiled(float *out, float *in, int n) {
    __shared__ float tile[22][38];
    for (int k = threadIdx.y * 32 + threadIdx.x; k < 22 * 38; k += 512) {
        int y = blockIdx.y * 16 + k / 38 - 3, x = blockIdx.x * 32 + k % 38 - 3;
        tile[k / 38][k % 38] = y >= 0 && y < n && x >= 0 && x < n ? in[y * n + x] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 7; i++)
        for (int j = 0; j < 7; j++)
            sum += weights[i][j] * tile[threadIdx.y + i][threadIdx.x + j];
    out[global_y() * n + global_x()] = sum;
}

__device__ void heat_at(float *out, const float *in, int x, int y, int z, int n) {
    int i = (z * n + y) * n + x;
    if (x && y && z && x < n - 1 && y < n - 1 && z < n - 1)
        out[i] =
            (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]) / 6;
}
__global__ void heat_cubes(float *out, float *in, int n) {
    heat_at(out, in, global_x(), global_y(), blockIdx.z * blockDim.z + threadIdx.z, n);
}
__global__ void heat_columns(float *out, float *in, int n) {
    for (int z = 0; z < n; z++)
        heat_at(out, in, global_x(), global_y(), z, n);
}
__global__ void heat_turned(float *out, float *in, int n) {
    heat_at(out, in, blockIdx.z, global_y(), global_x(), n);
}

__device__ float pull(float4 a, float4 b) {
    float dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z,
          r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01F);
    return dx * b.w * r * r * r;
}
__global__ void bodies_global(float *out, float4 *in, int n) {
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += pull(in[global_x()], in[j]);
    out[global_x()] = sum;
}
__global__ void bodies_tiled(float *out, float4 *in, int n) {
    __shared__ float4 tile[128];
    float4 own = in[global_x()];
    float sum = 0;
    for (int first = 0; first < n; first += 128) {
        tile[threadIdx.x] = in[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 128; j++)
            sum += pull(own, tile[j]);
        __syncthreads();
    }
    out[global_x()] = sum;
}

__global__ void sparse_threads(float *y, float *values, int *cols, int *starts, float *x) {
    float sum = 0;
    for (int k = starts[global_x()]; k < starts[global_x() + 1]; k++)
        sum += values[k] * x[cols[k]];
    y[global_x()] = sum;
}
__global__ void sparse_warps(float *y, float *values, int *cols, int *starts, float *x) {
    int row = global_x() / 32;
    float sum = 0;
    for (int k = starts[row] + threadIdx.x % 32; k < starts[row + 1]; k += 32)
        sum += values[k] * x[cols[k]];
    for (int s = 16; s > 0; s /= 2)
        sum += __shfl_down_sync(~0U, sum, s);
    if (threadIdx.x % 32 == 0)
        y[row] = sum;
}
__global__ void embed(float *out, float *table, int *tokens) {
    out[global_x()] = table[tokens[blockIdx.x] * blockDim.x + threadIdx.x];
}
__global__ void search(int *out, int *sorted, int *keys, int n) {
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < keys[global_x()])
            low = middle + 1;
        else
            high = middle;
    }
    out[global_x()] = low;
}
__global__ void compact(float *out, int *count, float *in) {
    if (in[global_x()] < 0.25F)
        out[atomicAdd(count, 1)] = in[global_x()];
}

__global__ void letters_global(int *bins, unsigned char *text, int n) {
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[text[i] % 26], 1);
}
__global__ void letters_shared(int *bins, unsigned char *text, int n) {
    __shared__ int own[32];
    if (threadIdx.x < 32)
        own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[text[i] % 26], 1);
    __syncthreads();
    if (threadIdx.x < 32)
        atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void dot_strided(float *out, float *a, float *b) {
    __shared__ float part[512];
    part[threadIdx.x] = a[global_x()] * b[global_x()];
    for (int s = 1; s < 512; s *= 2) {
        __syncthreads();
        int i = 2 * s * threadIdx.x;
        if (i < 512)
            part[i] += part[i + s];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0];
}
__global__ void dot_shuffled(float *out, float *a, float *b) {
    float sum = a[global_x()] * b[global_x()];
    for (int s = 16; s > 0; s /= 2)
        sum += __shfl_down_sync(~0U, sum, s);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, sum);
}
__global__ void dot_oneblock(float *out, float *a, float *b, int n) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        sum += a[i] * b[i];
    atomicAdd(out, sum);
}

__global__ void upsweep(float *out, float *in) {
    __shared__ float part[1024];
    int t = threadIdx.x, offset = 1;
    part[2 * t] = in[2 * global_x()], part[2 * t + 1] = in[2 * global_x() + 1];
    for (int d = 512; d > 0; d /= 2, offset *= 2) {
        __syncthreads();
        if (t < d)
            part[offset * (2 * t + 2) - 1] += part[offset * (2 * t + 1) - 1];
    }
    for (int d = 2; d < 1024; d *= 2) {
        offset /= 2;
        __syncthreads();
        if (t < d - 1)
            part[offset * (t + 1) - 1 + offset / 2] += part[offset * (t + 1) - 1];
    }
    __syncthreads();
    out[2 * global_x()] = part[2 * t], out[2 * global_x() + 1] = part[2 * t + 1];
}
__global__ void bitonic(int *out, int *in) {
    __shared__ int part[512];
    int t = threadIdx.x;
    part[t] = in[global_x()];
    for (int k = 2; k <= 512; k *= 2)
        for (int j = k / 2; j > 0; j /= 2) {
            __syncthreads();
            if ((t ^ j) > t && (part[t] > part[t ^ j]) == !(t & k)) {
                int kept = part[t];
                part[t] = part[t ^ j], part[t ^ j] = kept;
            }
        }
    __syncthreads();
    out[global_x()] = part[t];
}
__global__ void butterfly(float2 *data, int half) {
    int i = global_x() / half * 2 * half + global_x() % half;
    float2 a = data[i], b = data[i + half];
    float s, c;
    __sincosf(3.14159F * (i % half) / half, &s, &c);
    float2 t = {c * b.x - s * b.y, c * b.y + s * b.x};
    data[i] = {a.x + t.x, a.y + t.y}, data[i + half] = {a.x - t.x, a.y - t.y};
}

__global__ void gram_plain(float *c, float *a, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[global_y() * n + k] * a[global_x() * n + k];
    c[global_y() * n + global_x()] = sum;
}
template <int PAD> __global__ void gram_tiled(float *c, float *a, int n) {
    __shared__ float as[32][32], bs[32][32 + PAD];
    int x = threadIdx.x, y = threadIdx.y;
    float sum[4] = {};
    for (int k0 = 0; k0 < n; k0 += 32) {
        for (int i = y; i < 32; i += 8)
            as[i][x] = a[(blockIdx.y * 32 + i) * n + k0 + x],
            bs[i][x] = a[(blockIdx.x * 32 + i) * n + k0 + x];
        __syncthreads();
        for (int k = 0; k < 32; k++)
            for (int i = 0; i < 4; i++)
                sum[i] += as[y + 8 * i][k] * bs[x][k];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        c[(blockIdx.y * 32 + y + 8 * i) * n + global_x()] = sum[i];
}
__global__ void fragments(float *c, half *a, half *b, int n) {
    using namespace nvcuda::wmma;
    int row = global_y() * 16, col = global_x() / 32 * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> as;
    fragment<matrix_b, 16, 16, 16, half, col_major> bs;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(as, a + row * n + k, n);
        load_matrix_sync(bs, b + col * n + k, n);
        mma_sync(sum, as, bs, sum);
    }
    store_matrix_sync(c + row * n + col, sum, n, mem_row_major);
}

template <class T> __global__ void option_price(T *out, T *in) {
    T s = 5 + 25 * in[global_x()], d = (log(s / 15) + (T)0.065) / (T)0.3;
    out[global_x()] =
        s * (1 + erf(d / sqrt((T)2))) / 2 - 15 * exp(-d / 50) * (1 + erf(d - (T)0.3)) / 2;
}
__global__ void darts(int *out, int turns) {
    unsigned state = global_x() * 747796405U + 1;
    int hits = 0;
    for (int i = 0; i < turns; i++) {
        float x = (state = state * 1664525U + 1013904223U) * 0x1p-32F;
        float y = (state = state * 1664525U + 1013904223U) * 0x1p-32F;
        hits += x * x + y * y < 1;
    }
    out[global_x()] = hits;
}
__global__ void collatz(int *out) {
    int steps = 0;
    for (unsigned long long x = global_x() + 1; x != 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    out[global_x()] = steps;
}
__global__ void nearest(int *out, float *points, float *centres, int count) {
    float least = INFINITY;
    for (int c = 0; c < count; c++) {
        float distance = 0;
        for (int d = 0; d < 8; d++) {
            float apart = points[global_x() * 8 + d] - centres[c * 8 + d];
            distance += apart * apart;
        }
        if (distance < least)
            least = distance, out[global_x()] = c;
    }
}
__global__ void life(unsigned char *out, unsigned char *in, int n) {
    int x = global_x(), y = global_y(), alive = 0;
    for (int i = -1; i <= 1; i++)
        for (int j = -1; j <= 1; j++)
            alive += in[(y + i + n) % n * n + (x + j + n) % n] & 1;
    out[y * n + x] = alive == 3 || (alive == 4 && in[y * n + x] & 1);
}
__global__ void pool(float *out, float *in, int n) {
    float *at = in + 2 * global_y() * n + 2 * global_x();
    out[global_y() * n / 2 + global_x()] = fmaxf(fmaxf(at[0], at[1]), fmaxf(at[n], at[n + 1]));
}

int main() {
    const int n = 1 << 24, m = 1 << 22, rows = 1 << 17;
    float *a = reals(n), *b = reals(n), *c = reals(n);
    double *d = reals<double>(3 * m);
    half *h = reals<half>(n);
    unsigned char *bytes = below<unsigned char>(n, 256);
    int *keys = below(2 * m, rows), *tokens = below(m, 30000), *out = below(m, 1);
    int *sorted = upload<int>(rows, [](unsigned i) { return (int)i; });
    int *starts =
        upload<int>(rows + 1, [](unsigned i) { return (int)(48 * i + scramble(i) % 40); });
    dim3 wide(32, 8), square(16, 16);
    drift_structs<<<n / 8 / 256, 256>>>((Particle *)c);
    drift_arrays<<<n / 8 / 256, 256>>>(c, a);
    gray<<<dim3(128, 128), square>>>(bytes + 3 * m, bytes, 2048);
    gelu<<<m / 256, 256>>>((half2 *)h + m, (half2 *)h);
    triad<<<528, 512>>>(d, d + m, d + 2 * m, m);
    reverse<<<n / 128, 128>>>(c, a, n);
    rowsum_threads<<<64, 256>>>(c, a, 1024);
    rowsum_blocks<<<16384, 128>>>(c, a, 1024);
    columnsum<<<32, 128>>>(c, a, 4096, 4096);
    softmax_threads<<<64, 128>>>(c, a, 1000);
    softmax_warps<<<2048, 128>>>(c, a, 1000);
    convolve_global<<<dim3(128, 128), square>>>(c, a, b, 2048);
    convolve_tiled<<<dim3(64, 128), dim3(32, 16)>>>(c, a, 2048);
    heat_cubes<<<dim3(32, 32, 32), dim3(8, 8, 8)>>>(c, a, 256);
    heat_columns<<<dim3(8, 32), wide>>>(c, a, 256);
    heat_turned<<<dim3(8, 32, 256), wide>>>(c, a, 256);
    bodies_global<<<64, 128>>>(c, (float4 *)a, 8192);
    bodies_tiled<<<64, 128>>>(c, (float4 *)a, 8192);
    sparse_threads<<<rows / 256, 256>>>(c, a, keys, starts, b);
    sparse_warps<<<rows / 8, 256>>>(c, a, keys, starts, b);
    embed<<<16384, 512>>>(c, a, tokens);
    search<<<4096, 256>>>(out + 64, sorted, keys, rows);
    compact<<<m / 256, 256>>>(c, out, a);
    letters_global<<<1024, 256>>>(out, bytes, m);
    letters_shared<<<1024, 256>>>(out, bytes, m);
    dot_strided<<<m / 512, 512>>>(c, a, b);
    dot_shuffled<<<m / 256, 256>>>(c, a, b);
    dot_oneblock<<<1, 1024>>>(c, a, b, m);
    upsweep<<<m / 1024, 512>>>(c, a);
    bitonic<<<2048, 512>>>(out, keys);
    butterfly<<<m / 256, 256>>>((float2 *)c, 4096);
    gram_plain<<<dim3(24, 96), wide>>>(c, a, 768);
    gram_tiled<0><<<dim3(24, 24), wide>>>(c, a, 768);
    gram_tiled<1><<<dim3(24, 24), wide>>>(c, a, 768);
    fragments<<<dim3(16, 16), dim3(128, 4)>>>(c, h, h + m, 1024);
    option_price<float><<<m / 256, 256>>>(c, a);
    option_price<double><<<m / 256, 256>>>(d, d + m);
    darts<<<1024, 256>>>(out, 1000);
    collatz<<<4096, 256>>>(out);
    nearest<<<2048, 256>>>(out, a, b, 32);
    life<<<dim3(64, 256), wide>>>(bytes + m, bytes, 2048);
    pool<<<dim3(128, 128), square>>>(c, a, 4096);
    return cudaDeviceSynchronize();
}
