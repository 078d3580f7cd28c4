// Micro-benchmarks for the model of time. Each repeats one
// instruction, so that nothing else limits it.
#include "rates.h"

#include <mma.h>

__constant__ int zeros[256];

template <int WHAT>
__device__ void step(int &i, float &x, double &d, int *own,
                     int zero) {
  if (WHAT == REPEAT_FP32)
    x = x * x + 0.125f;
  if (WHAT == REPEAT_FP64)
    d = d * d + 0.125;
  if (WHAT == REPEAT_INTEGER)
    i = __funnelshift_l(i, zero, i);
  if (WHAT == REPEAT_SPECIAL)
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  if (WHAT == REPEAT_SHUFFLE)
    i = __shfl_sync(~0u, i, i);
  if (WHAT == REPEAT_BARRIER)
    __syncthreads();
  if (WHAT == REPEAT_SHARED_LOAD)
    i = *(volatile int *)((char *)own + i);
  if (WHAT == REPEAT_CONSTANT_LOAD)
    i = zeros[threadIdx.x + i];
  if (WHAT == REPEAT_SHARED_ATOMIC)
    atomicAdd(own, zero);
  if (WHAT == REPEAT_SHARED_FLOAT_ATOMIC)
    atomicAdd((float *)own, x);
}

template <int WHAT, int CHAINS>
__global__ void in_sm(float *out, int zero, int turns) {
  __shared__ int words[256];
  int i[CHAINS], t = threadIdx.x;
  float x[CHAINS], sum = 0;
  double d[CHAINS];
  words[t] = 0;
  for (int n = 0; n < CHAINS; n++)
    d[n] = x[n] = 1.0f / (t + n + 2), i[n] = zero * (t + n);
#pragma unroll 16
  for (int turn = 0; turn < turns; turn++)
    for (int n = 0; n < CHAINS; n++)
      step<WHAT>(i[n], x[n], d[n], &words[t], zero);
  for (int n = 0; n < CHAINS; n++)
    sum += i[n] + x[n] + d[n];
  if (zero)
    *out = sum + words[t];
}

__global__ void tensor(float *out, int zero, int turns) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c[RATE_CHAINS];
  fill_fragment(a, zero + 1);
  fill_fragment(b, zero + 1);
  for (int n = 0; n < RATE_CHAINS; n++)
    fill_fragment(c[n], n);
  for (int turn = 0; turn < turns; turn++)
    for (int n = 0; n < RATE_CHAINS; n++)
      mma_sync(c[n], a, b, c[n]);
  for (int n = 0; zero && n < RATE_CHAINS; n++)
    store_matrix_sync(out + n, c[n], 16, mem_row_major);
}

// Thread t starts at word t * apart, and goes on by `leap`.
// `mask` wraps the index, which sets the footprint.
template <int WHAT>
__global__ void in_memory(float *data, int zero, int turns,
                          int mask, int apart, int leap) {
  unsigned t = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned at = t * apart;
  float sum = 0;
#pragma unroll 16
  for (int turn = 0; turn < turns; turn++, at += leap) {
    float *word = &data[at & mask];
    if (WHAT == REPEAT_L1_LOAD)
      sum += __ldca(word);
    if (WHAT == REPEAT_L2_LOAD)
      sum += __ldcg(word);
    if (WHAT == REPEAT_STORE)
      __stcg(word, t);
    if (WHAT == REPEAT_ATOMIC)
      atomicAdd((int *)word, 1);
    if (WHAT == REPEAT_FLOAT_ATOMIC)
      atomicAdd(word, 1.0f);
  }
  if (zero)
    *data = sum;
}

// Each load waits for the one before it. A launch goes on
// where the last one stopped, so that it finds new lines.
template <int WHAT>
__global__ void chase(int *data, int zero, int turns,
                      int mask, int apart, int leap) {
  unsigned at = data[mask + 1] & ~31;
#pragma unroll 16
  for (int turn = 0; turn < turns; turn++) {
    int *word = &data[at & mask];
    int value = WHAT == REPEAT_L1_LOAD ? __ldca(word)
                                       : __ldcg(word);
    at += leap + zero * value;
  }
  data[mask + 1] = at;
}

#define IN_SM(...)                                         \
  template __global__ void in_sm<__VA_ARGS__>(float *,     \
                                              int, int)
#define IN_MEMORY(kernel, T)                               \
  template __global__ void kernel(T *, int, int, int, int, \
                                  int)

IN_SM(REPEAT_FP32, RATE_CHAINS);
IN_SM(REPEAT_FP64, RATE_CHAINS);
IN_SM(REPEAT_INTEGER, RATE_CHAINS);
IN_SM(REPEAT_SPECIAL, RATE_CHAINS);
IN_SM(REPEAT_SHUFFLE, RATE_CHAINS);
IN_SM(REPEAT_SHARED_LOAD, RATE_CHAINS);
IN_SM(REPEAT_CONSTANT_LOAD, RATE_CHAINS);
IN_SM(REPEAT_SHARED_ATOMIC, RATE_CHAINS);
IN_SM(REPEAT_SHARED_FLOAT_ATOMIC, RATE_CHAINS);
IN_SM(REPEAT_FP32, 1);
IN_SM(REPEAT_FP64, 1);
IN_SM(REPEAT_SPECIAL, 1);
IN_SM(REPEAT_BARRIER, 1);
IN_SM(REPEAT_SHARED_LOAD, 1);
IN_MEMORY(in_memory<REPEAT_L1_LOAD>, float);
IN_MEMORY(in_memory<REPEAT_L2_LOAD>, float);
IN_MEMORY(in_memory<REPEAT_STORE>, float);
IN_MEMORY(in_memory<REPEAT_ATOMIC>, float);
IN_MEMORY(in_memory<REPEAT_FLOAT_ATOMIC>, float);
IN_MEMORY(chase<REPEAT_L1_LOAD>, int);
IN_MEMORY(chase<REPEAT_L2_LOAD>, int);

__global__ void nothing(float *out, int zero, int turns) {
}
