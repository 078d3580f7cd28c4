// Kernels as a course sets them, many in both a slow and a quick way.
#include "../harness.h"

#include <cuda_fp16.h>

__global__ void saxpy_plain(float *y, const float *x, int n) {
    if (global_x() < n)
        y[global_x()] += 2 * x[global_x()];
}
__global__ void saxpy_slices(float *y, const float *x, int each) {
    for (int i = global_x() * each; i < (global_x() + 1) * each; i++)
        y[i] += 2 * x[i];
}
__global__ void saxpy_oneblock(float *y, const float *x, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        y[i] += 2 * x[i];
}
__global__ void saxpy_wide(float4 *__restrict__ y, const float4 *__restrict__ x) {
    float4 a = x[global_x()], b = y[global_x()];
    y[global_x()] = {b.x + 2 * a.x, b.y + 2 * a.y, b.z + 2 * a.z, b.w + 2 * a.w};
}
__global__ void offset(float *out, const float *in) {
    out[global_x() + 3] = in[global_x() + 1];
}
__global__ void invert(unsigned char *picture, int n) {
    if (global_x() < n)
        picture[global_x()] = 255 - picture[global_x()];
}

__global__ void matadd_rows(float *c, const float *a, const float *b, int n) {
    for (int j = 0; j < n; j++)
        c[global_x() * n + j] = a[global_x() * n + j] + b[global_x() * n + j];
}
__global__ void matadd_columns(float *c, const float *a, const float *b, int n) {
    for (int i = 0; i < n; i++)
        c[i * n + global_x()] = a[i * n + global_x()] + b[i * n + global_x()];
}
__global__ void matadd_cells(float *c, const float *a, const float *b, int n) {
    int i = global_y() * n + global_x();
    c[i] = a[i] + b[i];
}
__global__ void matadd_turned(float *c, const float *a, const float *b, int n) {
    int i = global_x() * n + global_y();
    c[i] = a[i] + b[i];
}

__global__ void gemv_columns(float *y, const float *a, const float *x, int n) {
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[j * n + global_x()] * x[j];
    y[global_x()] = sum;
}
__global__ void gemv_split(float *y, const float *a, const float *x, int n) {
    float sum = 0;
    for (int j = blockIdx.y * 100; j < blockIdx.y * 100 + 100; j++)
        sum += a[j * n + global_x()] * x[j];
    atomicAdd(&y[global_x()], sum);
}

__global__ void gemm_memory(float *c, const float *a, const float *b, int n) {
    int i = global_y(), j = global_x();
    for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
__global__ void gemm_register(float *c, const float *a, const float *b, int n) {
    int i = global_y(), j = global_x();
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
}
__global__ void gemm_patches(float *c, const float *a, const float *b, int n) {
    __shared__ float as[64][16], bs[16][64];
    int x = threadIdx.x, y = threadIdx.y;
    float sum[4][4] = {};
    for (int first = 0; first < n; first += 16) {
        for (int i = 0; i < 64; i += 16) {
            as[y + i][x] = a[(blockIdx.y * 64 + y + i) * n + first + x];
            bs[y][x + i] = b[(first + y) * n + blockIdx.x * 64 + x + i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sum[i][j] += as[4 * y + i][k] * bs[k][4 * x + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(4 * global_y() + i) * n + 4 * global_x() + j] = sum[i][j];
}
__global__ void dgemm(double *c, const double *a, const double *b, int n) {
    __shared__ double as[16][16], bs[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    double sum = 0;
    for (int first = 0; first < n; first += 16) {
        as[y][x] = a[global_y() * n + first + x];
        bs[y][x] = b[(first + y) * n + global_x()];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += as[y][k] * bs[k][x];
        __syncthreads();
    }
    c[global_y() * n + global_x()] = sum;
}

__global__ void largest_atomic(int *out, const int *in) {
    atomicMax(out, in[global_x()]);
}
__global__ void largest_global(int *out, int *in) {
    int *own = in + 2 * blockIdx.x * blockDim.x;
    for (int gap = blockDim.x; gap > 0; gap /= 2) {
        if (threadIdx.x < gap)
            own[threadIdx.x] = max(own[threadIdx.x], own[threadIdx.x + gap]);
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = own[0];
}
__global__ void largest_modulo(int *out, const int *in) {
    extern __shared__ int part[];
    part[threadIdx.x] = in[global_x()];
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * gap) == 0)
            part[threadIdx.x] = max(part[threadIdx.x], part[threadIdx.x + gap]);
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0];
}
__global__ void largest_warps(int *out, const int *in, int n) {
    int most = 0;
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        most = max(most, in[i]);
    for (int gap = 16; gap > 0; gap /= 2)
        most = max(most, __shfl_down_sync(~0U, most, gap));
    if (threadIdx.x % 32 == 0)
        atomicMax(out, most);
}

__global__ void window_global(float *out, const float *in, int radius) {
    float sum = 0;
    for (int j = 0; j <= 2 * radius; j++)
        sum += in[global_x() + j];
    out[global_x()] = sum;
}
__global__ void window_shared(float *out, const float *in) {
    __shared__ float tile[256 + 32];
    tile[threadIdx.x] = in[global_x()];
    if (threadIdx.x < 32)
        tile[256 + threadIdx.x] = in[global_x() + 256];
    __syncthreads();
    float sum = 0;
    for (int j = 0; j <= 32; j++)
        sum += tile[threadIdx.x + j];
    out[global_x()] = sum;
}
__global__ void sobel(unsigned char *out, const unsigned char *in, int width, int height) {
    int x = global_x(), y = global_y();
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    const unsigned char *row = in + y * width + x, *up = row - width, *down = row + width;
    int across = up[1] + 2 * row[1] + down[1] - up[-1] - 2 * row[-1] - down[-1];
    int along = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
    out[y * width + x] = (unsigned char)fminf(sqrtf(across * across + along * along), 255);
}
__global__ void rotate(float *out, const float *in, int n) {
    int x = global_x() - n / 2, y = global_y() - n / 2;
    int u = (int)(0.8F * x - 0.6F * y) + n / 2, v = (int)(0.6F * x + 0.8F * y) + n / 2;
    out[global_y() * n + global_x()] = u >= 0 && v >= 0 && u < n && v < n ? in[v * n + u] : 0;
}
__global__ void median(float *out, const float *in, int n) {
    float window[9];
    for (int i = 0; i < 9; i++) {
        float value = in[(global_y() + i / 3) * n + global_x() + i % 3];
        int j = i;
        for (; j > 0 && window[j - 1] > value; j--)
            window[j] = window[j - 1];
        window[j] = value;
    }
    out[global_y() * n + global_x()] = window[4];
}
__global__ void layer(float *out, const float *in, const float *filters, int channels, int n) {
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                sum += in[(c * (n + 2) + global_y() + i) * (n + 2) + global_x() + j] *
                       filters[(blockIdx.z * channels + c) * 9 + 3 * i + j];
    out[(blockIdx.z * n + global_y()) * n + global_x()] = fmaxf(sum, 0);
}
__global__ void layernorm(float *out, const float *in, int cols) {
    __shared__ float sums[256], squares[256];
    const float *row = in + blockIdx.x * cols;
    int t = threadIdx.x;
    float sum = 0, square = 0;
    for (int j = t; j < cols; j += 256)
        sum += row[j], square += row[j] * row[j];
    sums[t] = sum, squares[t] = square;
    for (int gap = 128; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap)
            sums[t] += sums[t + gap], squares[t] += squares[t + gap];
    }
    __syncthreads();
    float mean = sums[0] / cols, scale = rsqrtf(squares[0] / cols - mean * mean);
    for (int j = t; j < cols; j += 256)
        out[blockIdx.x * cols + j] = (row[j] - mean) * scale;
}
__global__ void adam(float *weight, float *mean, float *variance, const float *gradient) {
    int i = global_x();
    float m = 0.9F * mean[i] + 0.1F * gradient[i];
    float v = 0.99F * variance[i] + 0.01F * gradient[i] * gradient[i];
    mean[i] = m, variance[i] = v, weight[i] -= 0.001F * m / (sqrtf(v) + 1e-8F);
}
__global__ void quantize(half *out, const float *in) {
    out[global_x()] = __float2half(rintf(in[global_x()] * 127));
}

__global__ void shades_global(unsigned *bins, const unsigned char *in) {
    atomicAdd(&bins[in[global_x()]], 1);
}
__global__ void shades_shared(unsigned *bins, const unsigned char *in, int n) {
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
__global__ void mean_block(float *out, const float *in) {
    __shared__ float sum;
    if (threadIdx.x == 0)
        sum = 0;
    __syncthreads();
    atomicAdd(&sum, in[global_x()]);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(out, sum);
}
__global__ void mean_global(float *out, const float *in) {
    atomicAdd(out, in[global_x()]);
}
__global__ void deposit(float *cells, const int *places, const float *charges) {
    atomicAdd(&cells[places[global_x()]], charges[global_x()]);
}

__global__ void prefix_buffers(float *out, const float *in) {
    __shared__ float sums[2][1024];
    int t = threadIdx.x, from = 0;
    sums[0][t] = in[global_x()];
    for (int gap = 1; gap < 1024; gap *= 2, from ^= 1) {
        __syncthreads();
        sums[from ^ 1][t] = sums[from][t] + (t >= gap ? sums[from][t - gap] : 0);
    }
    out[global_x()] = sums[from][t];
}
__global__ void prefix_naive(float *out, const float *in) {
    float sum = 0;
    for (int j = 0; j <= threadIdx.x; j++)
        sum += in[blockIdx.x * blockDim.x + j];
    out[global_x()] = sum;
}
__global__ void rank(int *out, const float *in, int n) {
    int smaller = 0;
    for (int j = 0; j < n; j++)
        smaller += in[j] < in[global_x()];
    out[global_x()] = smaller;
}
__global__ void exchange(int *keys, int gap) {
    int i = global_x(), j = i ^ gap;
    if (j > i && keys[i] > keys[j]) {
        int kept = keys[i];
        keys[i] = keys[j], keys[j] = kept;
    }
}
__global__ void paths(float *distance, int n, int k) {
    int i = global_y(), j = global_x();
    float through = distance[i * n + k] + distance[k * n + j];
    if (through < distance[i * n + j])
        distance[i * n + j] = through;
}
__global__ void ellpack(float *y, const float *values, const int *cols, const float *x, int n) {
    float sum = 0;
    for (int k = 0; k < 12; k++)
        sum += values[k * n + global_x()] * x[cols[k * n + global_x()]];
    y[global_x()] = sum;
}
__global__ void hop(int *out, const int *next, int hops) {
    int at = global_x();
    for (int i = 0; i < hops; i++)
        at = next[at];
    out[global_x()] = at;
}

__constant__ float4 atoms[1000];
__global__ void potential(float *out, int n, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) {
        float dx = global_x() + 0.5F - atoms[i].x, dy = global_y() + 0.5F - atoms[i].y;
        sum += (1 + atoms[i].w) / sqrtf(dx * dx + dy * dy + atoms[i].z);
    }
    out[global_y() * n + global_x()] = sum;
}
__global__ void fourier(float2 *out, const float *in, int n) {
    float2 sum = {};
    for (int j = 0; j < n; j++) {
        float angle = 6.2831853F * (global_x() * j % n) / n;
        sum.x += in[j] * cosf(angle), sum.y -= in[j] * sinf(angle);
    }
    out[global_x()] = sum;
}
__global__ void julia(int *out, int n) {
    double x = 3.0 * global_x() / n - 1.5, y = 3.0 * global_y() / n - 1.5;
    int turns = 0;
    for (; turns < 200 && x * x + y * y < 4; turns++) {
        double next = x * x - y * y - 0.8;
        y = 2 * x * y + 0.156, x = next;
    }
    out[global_y() * n + global_x()] = turns;
}
__global__ void primes(int *out) {
    int number = 2 * global_x() + 3, is_prime = 1;
    for (int d = 3; d * d <= number && is_prime; d += 2)
        is_prime = number % d != 0;
    out[global_x()] = is_prime;
}
template <int GROUP> __global__ void branch_by(float *out, const float *in) {
    float x = in[global_x()];
    if (threadIdx.x / GROUP % 2)
        for (int i = 0; i < 300; i++)
            x = x * 0.99F + 0.1F;
    else
        for (int i = 0; i < 300; i++)
            x = x * x * 0.5F;
    out[global_x()] = x;
}
__global__ void integrate(double *out, int steps) {
    double sum = 0;
    for (int i = global_x(); i < steps; i += gridDim.x * blockDim.x) {
        double x = (i + 0.5) / steps;
        sum += 4 / (1 + x * x);
    }
    out[global_x()] = sum;
}

int main() {
    const int n = 1 << 24, m = 1 << 22, side = 2048;
    float *a = reals(n), *b = reals(n), *c = reals(n), *d = reals(n);
    double *wide = reals<double>(m);
    unsigned char *bytes = below<unsigned char>(n, 256);
    int *keys = below(n, 1 << 20), *out = below(m, 1);
    dim3 rows(32, 8), square(16, 16);
    saxpy_plain<<<m / 512, 512>>>(c, a, m);
    saxpy_slices<<<m / 64 / 256, 256>>>(c, a, 64);
    saxpy_oneblock<<<1, 256>>>(c, a, m);
    saxpy_wide<<<m / 4 / 256, 256>>>((float4 *)c, (float4 *)a);
    offset<<<40000, 256>>>(c, a);
    invert<<<n / 256, 256>>>(bytes, n);
    matadd_rows<<<side / 128, 128>>>(c, a, b, side);
    matadd_columns<<<side / 128, 128>>>(c, a, b, side);
    matadd_cells<<<dim3(128, 128), square>>>(c, a, b, side);
    matadd_turned<<<dim3(64, 64), dim3(32, 32)>>>(c, a, b, side);
    gemv_columns<<<25, 128>>>(c, a, b, 3200);
    gemv_split<<<dim3(25, 32), 128>>>(c, a, b, 3200);
    gemm_memory<<<dim3(56, 56), square>>>(c, a, b, 896);
    gemm_register<<<dim3(28, 28), dim3(32, 32)>>>(c, a, b, 896);
    gemm_patches<<<dim3(14, 14), square>>>(c, a, b, 896);
    dgemm<<<dim3(40, 40), square>>>(wide, wide + m / 4, wide + m / 2, 640);
    largest_atomic<<<2 * m / 256, 256>>>(out, keys);
    largest_modulo<<<2 * m / 256, 256, 1024>>>(out, keys);
    largest_warps<<<1000, 256>>>(out, keys, 2 * m);
    largest_global<<<m / 256, 256>>>(out, keys + 2 * m);
    window_global<<<m / 256, 256>>>(c, a, 16);
    window_shared<<<m / 256, 256>>>(c, a);
    sobel<<<dim3(240, 135), square>>>(bytes + 2 * m, bytes, 3840, 2160);
    rotate<<<dim3(96, 384), rows>>>(c, a, 3072);
    median<<<dim3(64, 64), square>>>(c, a, 1026);
    layer<<<dim3(8, 8, 32), square>>>(c, a, b, 16, 128);
    layernorm<<<8192, 256>>>(c, a, 768);
    adam<<<m / 128, 128>>>(d, d + m, d + 2 * m, a);
    quantize<<<n / 1024, 1024>>>((half *)c, a);
    shades_global<<<m / 256, 256>>>((unsigned *)out, bytes);
    shades_shared<<<264, 256>>>((unsigned *)out, bytes, m);
    mean_block<<<4096, 256>>>(d, a);
    mean_global<<<4096, 256>>>(d, a);
    deposit<<<m / 256, 256>>>(d, keys, a);
    prefix_buffers<<<2048, 1024>>>(d, a);
    prefix_naive<<<2048, 1024>>>(d, a);
    rank<<<80, 256>>>(out, a, 20480);
    exchange<<<2 * m / 256, 256>>>(keys + 2 * m, 64);
    paths<<<dim3(64, 256), rows>>>(d + 3 * m, side, 700);
    ellpack<<<4096, 256>>>(d, a, keys, b, 1 << 20);
    hop<<<128, 64>>>(out, keys, 200);
    potential<<<dim3(32, 32), square>>>(d, 512, 1000);
    fourier<<<32, 128>>>((float2 *)d, a, 4096);
    julia<<<dim3(96, 96), square>>>(out, 1536);
    primes<<<2048, 256>>>(out);
    branch_by<1><<<8192, 256>>>(d, a);
    branch_by<32><<<8192, 256>>>(d, a);
    integrate<<<256, 256>>>(wide, 50000000);
    return cudaDeviceSynchronize();
}
