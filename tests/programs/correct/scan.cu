// Work-efficient scans of two values a thread. Their strides double, so they have bank conflicts,
// and ptxas merges each thread's two neighbouring accesses.
#include "../harness.h"

template <int N> __global__ void blelloch(int *out, const int *in) {
    __shared__ int tree[N];
    int t = threadIdx.x, gap = 1;
    tree[2 * t] = in[2 * t];
    tree[2 * t + 1] = in[2 * t + 1];
    for (int active = N / 2; active > 0; active /= 2, gap *= 2) {
        __syncthreads();
        if (t < active)
            tree[gap * (2 * t + 2) - 1] += tree[gap * (2 * t + 1) - 1];
    }
    if (t == 0)
        tree[N - 1] = 0;
    for (int active = 1; active < N; active *= 2) {
        gap /= 2;
        __syncthreads();
        if (t < active) {
            int left = gap * (2 * t + 1) - 1, right = left + gap, kept = tree[left];
            tree[left] = tree[right];
            tree[right] += kept;
        }
    }
    __syncthreads();
    out[2 * t] = tree[2 * t];
    out[2 * t + 1] = tree[2 * t + 1];
}

// The same, with a size that the compiler does not know.
__global__ void blelloch_dynamic(int *out, const int *in, int n) {
    extern __shared__ int tree[];
    int t = threadIdx.x, gap = 1;
    tree[2 * t] = in[2 * t];
    tree[2 * t + 1] = in[2 * t + 1];
    for (int active = n / 2; active > 0; active /= 2, gap *= 2) {
        __syncthreads();
        if (t < active)
            tree[gap * (2 * t + 2) - 1] += tree[gap * (2 * t + 1) - 1];
    }
    if (t == 0)
        tree[n - 1] = 0;
    for (int active = 1; active < n; active *= 2) {
        gap /= 2;
        __syncthreads();
        if (t < active) {
            int left = gap * (2 * t + 1) - 1, right = left + gap, kept = tree[left];
            tree[left] = tree[right];
            tree[right] += kept;
        }
    }
    __syncthreads();
    out[2 * t] = tree[2 * t];
    out[2 * t + 1] = tree[2 * t + 1];
}

template <int N> __global__ void brent_kung(int *out, const int *in) {
    __shared__ int tree[N];
    int t = threadIdx.x;
    tree[t] = in[t];
    tree[t + N / 2] = in[t + N / 2];
    for (int gap = 1; gap < N; gap *= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * gap - 1;
        if (i < N)
            tree[i] += tree[i - gap];
    }
    for (int gap = N / 4; gap > 0; gap /= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * gap - 1;
        if (i + gap < N)
            tree[i + gap] += tree[i];
    }
    __syncthreads();
    out[t] = tree[t];
    out[t + N / 2] = tree[t + N / 2];
}

int main() {
    int *in = filled<int>(2048, 1), *out = filled<int>(2048, 2);
    blelloch<512><<<1, 256>>>(out, in);
    digest("blelloch<512>", out, 2048);
    blelloch<1024><<<1, 512>>>(out, in);
    digest("blelloch<1024>", out, 2048);
    blelloch_dynamic<<<1, 512, 1024 * sizeof(int)>>>(out, in, 1024);
    digest("blelloch_dynamic", out, 2048);
    brent_kung<1024><<<1, 512>>>(out, in);
    digest("brent_kung<1024>", out, 2048);
    brent_kung<2048><<<1, 1024>>>(out, in);
    digest("brent_kung<2048>", out, 2048);
}
