// Kernels that each strain one part of a GPU. The model was built with those in this folder, so
// their errors say less than those of held_out.cu.
#include "../harness.h"

__global__ void add_plain(float *c, float *a, float *b, int n) {
    int i = global_x();
    if (i < n)
        c[i] = a[i] + b[i];
}
__global__ void add_warps(float *c, float *a, float *b, int n) {
    int i = global_x();
    if (i < n)
        c[i] = a[i] + b[i];
}
__global__ void add_few(float *c, float *a, float *b, int n) {
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        c[i] = a[i] + b[i];
}
__global__ void add_chunks(float *c, float *a, float *b, int each) {
    for (int i = global_x() * each, end = i + each; i < end; i++)
        c[i] = a[i] + b[i];
}
__global__ void tiny(float *c, float *a, int n) {
    int i = global_x();
    if (i < n)
        c[i] = 2 * a[i];
}
__global__ void small(float *c, float *a, int n) {
    int i = global_x();
    if (i < n)
        c[i] = 2 * a[i];
}
__global__ void middling(float *c, float *a, int n) {
    int i = global_x();
    if (i < n)
        c[i] = 2 * a[i];
}
__global__ void large(float *c, float *a, int n) {
    int i = global_x();
    if (i < n)
        c[i] = 2 * a[i];
}
__global__ void wide(float4 *c, float4 *a) {
    c[global_x()] = a[global_x()];
}
__global__ void update(float *y, float *x) {
    y[global_x()] += 2 * x[global_x()];
}
__global__ void fill(float *c) {
    c[global_x()] = 1;
}
__global__ void fillsome(float *c) {
    c[global_x()] = 1;
}
template <int STRIDE> __global__ void stridedload(float *c, float *a) {
    c[global_x()] = a[global_x() * STRIDE];
}
template <int STRIDE> __global__ void stridedstore(float *c, float *a) {
    c[global_x() * STRIDE] = a[global_x()];
}
__global__ void gatherfar(float *c, float *a, int *at) {
    c[global_x()] = a[at[global_x()]];
}
__global__ void gathernear(float *c, float *a, int *at) {
    c[global_x()] = a[at[global_x()]];
}
__global__ void scatter(float *c, float *a, int *at) {
    atomicExch(&c[at[global_x()]], a[global_x()]);
}

__global__ void transpose_writes(float *c, float *a, int n) {
    c[global_x() * n + global_y()] = a[global_y() * n + global_x()];
}
__global__ void transpose_reads(float *c, float *a, int n) {
    c[global_y() * n + global_x()] = a[global_x() * n + global_y()];
}
template <int PAD> __global__ void transpose_tiles(float *c, float *a, int n) {
    __shared__ float tile[32][32 + PAD];
    tile[threadIdx.y][threadIdx.x] = a[global_y() * n + global_x()];
    __syncthreads();
    c[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] =
        tile[threadIdx.x][threadIdx.y];
}

__global__ void sum_interleaved(float *c, float *a) {
    __shared__ float part[256];
    int t = threadIdx.x;
    part[t] = a[global_x()];
    for (int s = 1; s < blockDim.x; s *= 2) {
        __syncthreads();
        if (t % (2 * s) == 0)
            part[t] += part[t + s];
    }
    if (t == 0)
        c[blockIdx.x] = part[0];
}
__global__ void sum_halving(float *c, float *a) {
    __shared__ float part[256];
    int t = threadIdx.x;
    part[t] = a[global_x()];
    for (int s = blockDim.x / 2; s > 0; s /= 2) {
        __syncthreads();
        if (t < s)
            part[t] += part[t + s];
    }
    if (t == 0)
        c[blockIdx.x] = part[0];
}
__global__ void sum_coarsened(float *c, float *a, int n) {
    float sum = 0;
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        sum += a[i];
    for (int s = 16; s > 0; s /= 2)
        sum += __shfl_down_sync(~0U, sum, s);
    if (threadIdx.x % 32 == 0)
        atomicAdd(c, sum);
}
__global__ void total(float *c, float *a) {
    atomicAdd(c, a[global_x()]);
}
__global__ void tally(int *c, float *a) {
    if (a[global_x()] > 0.5F)
        atomicAdd(c, 1);
}
__global__ void count_global(int *bins, int *keys) {
    atomicAdd(&bins[keys[global_x()]], 1);
}
__global__ void count_private(int *bins, int *keys, int n) {
    __shared__ int own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[keys[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
__global__ void manybins(int *bins, int *keys) {
    atomicAdd(&bins[keys[global_x()]], 1);
}
__global__ void fewbins(int *bins, int *keys) {
    atomicAdd(&bins[keys[global_x()] % 8], 1);
}
template <class T> __global__ void weigh(T *bins, int *keys, int n) {
    __shared__ T own[16];
    if (threadIdx.x < 16)
        own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = global_x(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[keys[i] % 16], (T)keys[i]);
    __syncthreads();
    if (threadIdx.x < 16)
        atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void product_naive(float *c, float *a, float *b, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[global_y() * n + k] * b[k * n + global_x()];
    c[global_y() * n + global_x()] = sum;
}
__global__ void product_swapped(float *c, float *a, float *b, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[global_x() * n + k] * b[k * n + global_y()];
    c[global_x() * n + global_y()] = sum;
}
template <int T> __global__ void product_tiled(float *c, float *a, float *b, int n) {
    __shared__ float as[T][T], bs[T][T];
    int x = threadIdx.x, y = threadIdx.y, row = global_y(), col = global_x();
    float sum = 0;
    for (int k0 = 0; k0 < n; k0 += T) {
        as[y][x] = row < n && k0 + x < n ? a[row * n + k0 + x] : 0;
        bs[y][x] = k0 + y < n && col < n ? b[(k0 + y) * n + col] : 0;
        __syncthreads();
        for (int k = 0; k < T; k++)
            sum += as[y][k] * bs[k][x];
        __syncthreads();
    }
    if (row < n && col < n)
        c[row * n + col] = sum;
}
__global__ void matvec_threads(float *y, float *a, float *x, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[global_x() * n + k] * x[k];
    y[global_x()] = sum;
}
__global__ void matvec_warps(float *y, float *a, float *x, int n) {
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32)
        sum += a[global_x() / 32 * n + k] * x[k];
    for (int s = 16; s > 0; s /= 2)
        sum += __shfl_down_sync(~0U, sum, s);
    if (threadIdx.x % 32 == 0)
        y[global_x() / 32] = sum;
}
__global__ void stencil(float *c, float *a, int n) {
    int x = global_x(), y = global_y(), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        c[i] = a[i - 1] + a[i + 1] + a[i - n] + a[i + n] - 4 * a[i];
}
__global__ void blur(unsigned char *c, unsigned char *a, int n, int r) {
    int x = global_x(), y = global_y(), sum = 0, count = 0;
    for (int i = y - r; i <= y + r; i++)
        for (int j = x - r; j <= x + r; j++)
            if (i >= 0 && j >= 0 && i < n && j < n)
                sum += a[i * n + j], count++;
    c[y * n + x] = sum / count;
}
template <class T> __global__ void polynomial(T *c, T *a, int turns) {
    T x = a[global_x()], y = 0;
    for (int i = 0; i < turns; i++)
        y = y * x + (T)0.5;
    c[global_x()] = y;
}
__global__ void waves(float *c, float *a, int turns) {
    float x = a[global_x()];
    for (int i = 0; i < turns; i++)
        x = sinf(x) + expf(-x) / sqrtf(1 + x * x);
    c[global_x()] = x;
}
__global__ void hashes(unsigned *c, int turns, unsigned modulus) {
    unsigned x = global_x();
    for (int i = 0; i < turns; i++)
        x = ((x ^ x >> 13) * 0x5bd1e995U + i) % modulus;
    c[global_x()] = x;
}
__global__ void escape(int *c, int n) {
    float x0 = 3.0F * global_x() / n - 2, y0 = 3.0F * global_y() / n - 1.5F, x = 0, y = 0;
    int i = 0;
    for (; i < 256 && x * x + y * y < 4; i++) {
        float next = x * x - y * y + x0;
        y = 2 * x * y + y0, x = next;
    }
    c[global_y() * n + global_x()] = i;
}
__global__ void serial(float *c, float *a, int n) {
    for (int i = 1; i < n; i++)
        c[i] = c[i - 1] + a[i];
}
__global__ void scan(float *c, float *a) {
    __shared__ float part[1024];
    int t = threadIdx.x;
    part[t] = a[global_x()];
    for (int s = 1; s < blockDim.x; s *= 2) {
        __syncthreads();
        float more = t >= s ? part[t - s] : 0;
        __syncthreads();
        part[t] += more;
    }
    c[global_x()] = part[t];
}
__constant__ float taps[256];
__global__ void lookup(float *c, int *keys) {
    c[global_x()] = taps[keys[global_x()]];
}
__global__ void filter(float *c, float *a, int width) {
    float sum = 0;
    for (int i = 0; i < width; i++)
        sum += taps[i] * a[global_x() + i];
    c[global_x()] = sum;
}

template <int T> void tiled(float *c, float *a, float *b, int n) {
    product_tiled<T><<<dim3((n + T - 1) / T, (n + T - 1) / T), dim3(T, T)>>>(c, a, b, n);
}

int main() {
    const int n = 1 << 24, m = 1 << 22, side = 4096;
    float *a = reals(2 * n), *b = reals(n), *c = reals(2 * n);
    double *doubles = reals<double>(m);
    int *far = below(m, 2 * n), *near = below(m, 1 << 18), *keys = below(m, 256),
        *bins = below(m, 1);
    unsigned char *gray = below<unsigned char>(2 * m, 256);
    dim3 square(16, 16), full(32, 32);
    add_plain<<<n / 256, 256>>>(c, a, b, n);
    add_warps<<<n / 32, 32>>>(c, a, b, n);
    add_few<<<32, 256>>>(c, a, b, n);
    add_chunks<<<n / 256 / 64, 256>>>(c, a, b, 64);
    tiny<<<4, 256>>>(c, a, 1000);
    small<<<1024, 256>>>(c, a, 1 << 18);
    middling<<<m / 256, 256>>>(c, a, m);
    large<<<2 * n / 256, 256>>>(c, a, 2 * n);
    wide<<<n / 1024, 256>>>((float4 *)c, (float4 *)a);
    update<<<n / 512, 512>>>(c, a);
    fill<<<n / 1024, 1024>>>(c);
    fillsome<<<n / 2048, 1024>>>(c);
    stridedload<2><<<m / 256, 256>>>(c, a);
    stridedload<16><<<m / 512, 256>>>(c, a);
    stridedload<32><<<m / 1024, 256>>>(c, a);
    stridedstore<2><<<n / 256, 256>>>(c, a);
    stridedstore<32><<<m / 1024, 256>>>(c, a);
    stridedstore<4><<<m / 1024, 256>>>(c, a);
    gatherfar<<<m / 256, 256>>>(c, a, far);
    gathernear<<<m / 256, 256>>>(c, a, near);
    scatter<<<m / 256, 256>>>(c, a, far);
    transpose_writes<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(c, a, side);
    transpose_reads<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(c, a, side);
    transpose_tiles<0><<<dim3(side / 32, side / 32), full>>>(c, a, side);
    transpose_tiles<1><<<dim3(side / 32, side / 32), full>>>(c, a, side);
    sum_interleaved<<<n / 256, 256>>>(c, a);
    sum_halving<<<n / 256, 256>>>(c, a);
    sum_coarsened<<<1024, 256>>>(c, a, n);
    total<<<m / 1024, 256>>>(c, a);
    tally<<<m / 256, 256>>>(bins, a);
    count_global<<<m / 256, 256>>>(bins, keys);
    count_private<<<512, 256>>>(bins, keys, m);
    manybins<<<m / 256, 256>>>(bins, near);
    fewbins<<<m / 256, 256>>>(bins, keys);
    weigh<int><<<512, 256>>>(bins, keys, m);
    weigh<float><<<512, 256>>>(c, keys, m);
    product_naive<<<dim3(32, 32), square>>>(c, a, b, 512);
    product_swapped<<<dim3(32, 32), square>>>(c, a, b, 512);
    tiled<2>(c, a, b, 512);
    tiled<4>(c, a, b, 512);
    tiled<8>(c, a, b, 512);
    tiled<15>(c, a, b, 512);
    tiled<16>(c, a, b, 512);
    tiled<32>(c, a, b, 512);
    matvec_threads<<<side / 128, 128>>>(c, a, b, side);
    matvec_warps<<<side / 8, 256>>>(c, a, b, side);
    stencil<<<dim3(side / 16, side / 16), square>>>(c, a, side);
    blur<<<dim3(128, 128), square>>>(gray + m, gray, 2048, 2);
    polynomial<float><<<m / 1024, 256>>>(c, a, 512);
    polynomial<double><<<m / 1024, 256>>>(doubles + m / 2, doubles, 512);
    waves<<<m / 1024, 256>>>(c, a, 16);
    hashes<<<m / 1024, 256>>>((unsigned *)c, 64, 1000003);
    escape<<<dim3(128, 128), square>>>(bins, 2048);
    serial<<<1, 1>>>(b, a, 10000);
    scan<<<m / 1024, 1024>>>(c, a);
    lookup<<<m / 256, 256>>>(c, keys);
    filter<<<m / 256, 256>>>(c, a, 33);
    return cudaDeviceSynchronize();
}
