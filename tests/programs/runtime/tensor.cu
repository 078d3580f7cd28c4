// The tensor cores: WMMA in every type and shape, mma.sync, and the loads that go with it.
#include "../harness.h"
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;

template <class T> __global__ void convert(T *out, const int *in, int least) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = (T)(float)(in[blockIdx.x * blockDim.x + threadIdx.x] + least);
}

template <class T> T *numbers(unsigned seed, int least) {
    T *out;
    cudaMalloc(&out, 1024 * sizeof(T));
    convert<<<4, 256>>>(out, filled<int>(1024, seed, 7), least);
    return out;
}

template <int M, int N, int K, class In, class Stored, class Sum, class A, class B>
__global__ void product(Sum *d, const Stored *a, const Stored *b, layout_t layout) {
    fragment<matrix_a, M, N, K, In, A> x;
    fragment<matrix_b, M, N, K, In, B> y;
    fragment<accumulator, M, N, K, Sum> sum;
    load_matrix_sync(x, a, 32);
    load_matrix_sync(y, b, 32);
    load_matrix_sync(sum, d, 32, layout);
    for (int i = 0; i < sum.num_elements; i++)
        sum.x[i] = sum.x[i] + sum.x[i];
    mma_sync(sum, x, y, sum);
    store_matrix_sync(d, sum, 32, layout);
}

template <int M, int N, int K, class In, class Sum, class Stored = In> void both_ways(const char *name, int least = -3) {
    Sum *d = numbers<Sum>(3, -3);
    Stored *a = numbers<Stored>(1, least), *b = numbers<Stored>(2, least);
    product<M, N, K, In, Stored, Sum, row_major, col_major><<<1, 32>>>(d, a, b, mem_row_major);
    product<M, N, K, In, Stored, Sum, col_major, row_major><<<1, 32>>>(d, a, b, mem_col_major);
    digest(name, d, 1024);
}

#define MMA(shape, d, a, b, c) "mma.sync.aligned." shape " " d "," a "," b "," c ";"
#define WORDS(x, n) "r"(x[n]), "r"(x[n + 1])

// The registers are filled straight from memory, so the digest shows their layout.
__global__ void by_hand(unsigned *out, const unsigned *halves, const unsigned *bfloats, const unsigned *bytes, const unsigned *floats, const double *doubles) {
    int t = threadIdx.x;
    const unsigned *h = halves + 8 * t, *g = bfloats + 8 * t, *s = bytes + 8 * t, *f = floats + 16 * t;
    unsigned *d = out + 32 * t;
#define RESULT(n) "=r"(d[n]), "=r"(d[n + 1]), "=r"(d[n + 2]), "=r"(d[n + 3])
#define WIDE(shape) MMA(shape, "{%0,%1,%2,%3}", "{%4,%5,%6,%7}", "{%8,%9}", "{%10,%11,%12,%13}")
    asm(WIDE("m16n8k16.row.col.f32.f16.f16.f32") : RESULT(0) : WORDS(h, 0), WORDS(h, 2), WORDS(h, 4), WORDS(f, 0), WORDS(f, 2));
    asm(WIDE("m16n8k16.row.col.f32.bf16.bf16.f32") : RESULT(4) : WORDS(g, 0), WORDS(g, 2), WORDS(g, 4), WORDS(f, 0), WORDS(f, 2));
    asm(WIDE("m16n8k8.row.col.f32.tf32.tf32.f32") : RESULT(8) : WORDS(f, 4), WORDS(f, 6), WORDS(f, 8), WORDS(f, 0), WORDS(f, 2));
    asm(WIDE("m16n8k32.row.col.s32.s8.u8.s32") : RESULT(12) : WORDS(s, 0), WORDS(s, 2), WORDS(s, 4), WORDS(s, 0), WORDS(s, 6));
    asm(MMA("m16n8k8.row.col.f16.f16.f16.f16", "{%0,%1}", "{%2,%3}", "{%4}", "{%5,%6}") : "=r"(d[16]), "=r"(d[17]) : WORDS(h, 0), "r"(h[2]), WORDS(h, 6));
    asm(MMA("m8n8k16.row.col.s32.s8.s8.s32", "{%0,%1}", "{%2}", "{%3}", "{%4,%5}") : "=r"(d[18]), "=r"(d[19]) : WORDS(s, 0), WORDS(s, 2));
    double *wide = (double *)(d + 20);
    const double *w = doubles + 4 * t;
    asm(MMA("m8n8k4.row.col.f64.f64.f64.f64", "{%0,%1}", "{%2}", "{%3}", "{%4,%5}") : "=d"(wide[0]), "=d"(wide[1]) : "d"(w[0]), "d"(w[1]), "d"(w[2]), "d"(w[3]));
}

__global__ void move_matrices(unsigned *out, const unsigned *in) {
    __shared__ alignas(16) unsigned tile[32][12];
    int t = threadIdx.x;
    unsigned *d = out + 32 * t, row = __cvta_generic_to_shared(tile[t * 5 % 32]);
    for (int i = 0; i < 12; i++)
        tile[t][i] = in[12 * t + i];
    __syncthreads();
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : RESULT(0) : "r"(row));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2+16];" : "=r"(d[4]), "=r"(d[5]) : "r"(row));
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(d[6]) : "l"(tile[t] + 8));
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(d[7]) : "r"(d[0]));
    __syncthreads();
    asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1,%2};" ::"r"(row), WORDS(d, 2) : "memory");
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0+32], {%1,%2,%3,%4};" ::"r"(row), WORDS(d, 4), WORDS(d, 0) : "memory");
    __syncthreads();
    for (int i = 0; i < 12; i++)
        d[8 + i] = tile[t][i];
}

int main() {
    both_ways<16, 16, 16, half, half>("half sums");
    both_ways<32, 8, 16, half, float>("tall");
    both_ways<8, 32, 16, half, half>("wide");
    both_ways<16, 16, 16, __nv_bfloat16, float>("bfloat16");
    both_ways<8, 32, 16, __nv_bfloat16, float>("wide bfloat16");
    both_ways<16, 16, 8, precision::tf32, float, float>("tf32");
    both_ways<16, 16, 16, signed char, int>("signed bytes");
    both_ways<32, 8, 16, unsigned char, int>("bytes", 200);
    both_ways<8, 8, 4, double, double>("doubles");
    unsigned *out = filled<unsigned>(1024, 0, 1);
    by_hand<<<1, 32>>>(out, (unsigned *)numbers<half>(4, -3), (unsigned *)numbers<__nv_bfloat16>(5, -3),
                       (unsigned *)filled<unsigned char>(1024, 6, 256), (unsigned *)numbers<float>(7, -3), numbers<double>(8, -3));
    digest("mma.sync", out, 1024);
    move_matrices<<<1, 32>>>(out, (unsigned *)filled<unsigned short>(768, 9, 65536));
    digest("ldmatrix", out, 1024);
}
