// Kernels in which values move from cell to cell, each in its own way.
#include "../harness.h"

__global__ void bitonic(int *keys) {
    __shared__ int s[8];
    int t = threadIdx.x;
    s[t] = keys[t];
    __syncthreads();
    for (int k = 2; k <= 8; k *= 2)
        for (int j = k / 2; j > 0; j /= 2) {
            int other = t ^ j;
            if (other > t && (s[t] > s[other]) == ((t & k) == 0)) {
                int kept = s[t];
                s[t] = s[other];
                s[other] = kept;
            }
            __syncthreads();
        }
    keys[t] = s[t];
}

__global__ void up_and_down(int *out, const int *in) {
    __shared__ int tree[16];
    int t = threadIdx.x;
    tree[2 * t] = in[2 * t];
    tree[2 * t + 1] = in[2 * t + 1];
    for (int gap = 1; gap < 16; gap *= 2) {
        __syncthreads();
        int right = 2 * gap * (t + 1) - 1;
        if (right < 16)
            tree[right] += tree[right - gap];
    }
    if (t == 0)
        tree[15] = 0;
    for (int gap = 8; gap > 0; gap /= 2) {
        __syncthreads();
        int right = 2 * gap * (t + 1) - 1;
        if (right < 16) {
            int left = tree[right - gap];
            tree[right - gap] = tree[right];
            tree[right] += left;
        }
    }
    __syncthreads();
    out[2 * t] = tree[2 * t];
    out[2 * t + 1] = tree[2 * t + 1];
}

__global__ void two_buffers(float *out, const float *in) {
    __shared__ float a[16], b[16];
    float *from = a, *to = b;
    int t = threadIdx.x;
    a[t] = in[t];
    for (int gap = 1; gap < 16; gap *= 2) {
        __syncthreads();
        to[t] = t >= gap ? from[t] + from[t - gap] : from[t];
        float *swapped = from;
        from = to, to = swapped;
    }
    out[t] = from[t];
}

__global__ void block_sums(double *sums, const double *in) {
    __shared__ double part[256];
    int t = threadIdx.x;
    double sum = in[blockIdx.x * 256 + t];
    part[t] = sum;
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            part[t] = sum = sum + part[t + half];
    }
    if (t == 0)
        sums[blockIdx.x] = sum;
}

__global__ void add_up(double *total, const double *partial) {
    double recent[4] = {};
    for (int i = 0; i < 4; i++)
        recent[i] = partial[i];
    *total = recent[0] + recent[1] + recent[2] + recent[3];
}

__global__ void warp_scan(int *out, const int *in) {
    int lane = threadIdx.x, sum = in[lane];
    for (int gap = 1; gap < 16; gap *= 2) {
        int before = __shfl_up_sync(0xffff, sum, gap);
        if (lane >= gap)
            sum += before;
    }
    out[lane] = sum;
}

// The branch chooses only the first output, and the last is read past the end of its buffer.
__global__ void steps(float4 *out, const float4 *in) {
    float4 result = {};
    if (in[0].x > 0)
        result.x = 1;
    result.y = expf(in[0].y) / 2;
    result.z = in[1].z;
    out[0] = result;
}

int main() {
    bitonic<<<1, 8>>>(filled<int>(8, 3, 90));
    up_and_down<<<1, 8>>>(filled<int>(16, 0, 1), filled<int>(16, 1, 9));
    two_buffers<<<1, 16>>>(filled<float>(16, 0, 1), filled<float>(16, 2, 9));
    double *sums = filled<double>(4, 0, 1);
    block_sums<<<4, 256>>>(sums, filled<double>(1024, 4, 9));
    add_up<<<1, 1>>>(filled<double>(1, 0, 1), sums);
    warp_scan<<<1, 16>>>(filled<int>(16, 0, 1), filled<int>(16, 5, 9));
    steps<<<1, 1>>>((float4 *)filled<float>(4, 0, 1), (float4 *)filled<float>(4, 6, 9));
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
