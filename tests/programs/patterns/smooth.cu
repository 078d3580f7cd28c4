// A 3x3 filter with a halo.
#include "../harness.h"

__constant__ float weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};

__global__ void smooth_tiled(float *out, const float *in, int n) {
    __shared__ float tile[6][6];
    int tx = threadIdx.x, ty = threadIdx.y;
    int col = blockIdx.x * 4 + tx - 1;
    int row = blockIdx.y * 4 + ty - 1;
    bool inside = row >= 0 && row < n && col >= 0 && col < n;
    tile[ty][tx] = inside ? in[row * n + col] : 0;
    __syncthreads();
    if (tx < 1 || tx > 4 || ty < 1 || ty > 4)
        return;
    float sum = 0;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            sum += weights[r][c] * tile[ty + r - 1][tx + c - 1];
    out[row * n + col] = sum;
}

int main() {
    float *out = filled<float>(144, 0, 1);
    smooth_tiled<<<dim3(3, 3), dim3(6, 6)>>>(out, filled<float>(144, 5, 6), 12);
    digest("smooth", out, 144);
}
