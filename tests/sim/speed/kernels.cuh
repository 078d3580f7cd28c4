// The kernels that scripts/compare-pocl times. peer.cpp compiles the same text as OpenCL, where
// GLOBAL marks a pointer to global memory. Each reads `a` and `b`, and writes `out`.
#define TILE 16

__global__ void tiled(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
    __shared__ float as[TILE][TILE], bs[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float sum = 0;
    for (int k0 = 0; k0 < n; k0 += TILE) {
        as[ty][tx] = row < n && k0 + tx < n ? a[row * n + k0 + tx] : 0;
        bs[ty][tx] = k0 + ty < n && col < n ? b[(k0 + ty) * n + col] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += as[ty][k] * bs[k][tx];
        __syncthreads();
    }
    if (row < n && col < n)
        out[row * n + col] = sum;
}

__global__ void naive(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n || col >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    out[row * n + col] = sum;
}

__global__ void vector(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = a[i] + b[i];
}

__global__ void reduce(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
    __shared__ float part[TILE * TILE];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? a[i] : 0;
    __syncthreads();
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap)
            part[t] += part[t + gap];
        __syncthreads();
    }
    if (t == 0)
        atomicAdd((GLOBAL int *)out, (int)part[0]);
}

__global__ void histogram(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd((GLOBAL int *)out + (int)(a[i] * 16 + b[i]), 1);
}

__global__ void stencil(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
    int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
    int i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}
