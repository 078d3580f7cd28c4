// Kernels for the hazard checks. test_hazards.c says what
// each must raise.
#define KERNEL extern "C" __global__ void

KERNEL lucky_race(int *out) {
  __shared__ int s[64];
  s[threadIdx.x] = 7;
  __syncthreads();
  s[threadIdx.x] = 7;
  out[threadIdx.x] = s[63 - threadIdx.x];
}

KERNEL erased_race(int *out) {
  __shared__ int s;
  s = threadIdx.x;
  out[threadIdx.x] = s;
}

KERNEL same_value(int *out) {
  out[0] = 5;
}

KERNEL other_values(int *out) {
  out[0] = threadIdx.x;
}

KERNEL agreeing_update(int *out) {
  out[0] += 1;
}

KERNEL lockstep(int *out) {
  __shared__ volatile int s[64];
  int t = threadIdx.x;
  s[t] = t;
  __syncthreads();
  for (int step = 16; t < 32 && step > 0; step /= 2)
    s[t] += s[t + step];
  if (t == 0)
    out[0] = s[0];
}

KERNEL lockstep_update(int *out) {
  __shared__ volatile int s;
  if (threadIdx.x == 0)
    s = 0;
  __syncthreads();
  if (threadIdx.x < 32)
    s += 1;
}

KERNEL volatile_warps(int *out) {
  __shared__ volatile int s[64];
  s[threadIdx.x] = 1;
  out[threadIdx.x] = s[threadIdx.x ^ 32];
}

KERNEL synced_warp(int *out) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x;
  __syncwarp();
  out[threadIdx.x] = s[threadIdx.x ^ 31];
}

KERNEL synced_wrong_warp(int *out) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x;
  __syncwarp();
  out[threadIdx.x] = s[threadIdx.x ^ 32];
}

__device__ void by_halves(int *out, int partner) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x;
  if (threadIdx.x % 32 < 16)
    __syncwarp(0xffff);
  else
    __syncwarp(0xffff0000);
  out[threadIdx.x] = s[threadIdx.x ^ partner];
}

KERNEL synced_halves(int *out) {
  by_halves(out, 15);
}

KERNEL synced_wrong_half(int *out) {
  by_halves(out, 16);
}

KERNEL atomics(int *out) {
  __shared__ int s;
  if (threadIdx.x == 0)
    s = 0;
  __syncthreads();
  atomicAdd(&s, 1);
  __syncthreads();
  atomicAdd(out, s);
}

KERNEL atomic_and_plain(int *out) {
  atomicAdd(out, 1);
  out[1 + blockIdx.x * 64 + threadIdx.x] = out[0];
}

KERNEL unset_atomic(int *out) {
  __shared__ int s;
  atomicAdd(&s, 1);
  __syncthreads();
  out[threadIdx.x] = s;
}

KERNEL locked(int *out) {
  while (atomicCAS(out, 0, 1)) {
  }
  __threadfence();
  out[1] += 1;
  __threadfence();
  atomicExch(out, 0);
}

KERNEL last_block_sums(int *out) {
  if (threadIdx.x)
    return;
  out[2 + blockIdx.x] = 1;
  __threadfence();
  if (atomicAdd(out, 1) == gridDim.x - 1)
    out[1] = out[2] + out[3];
}

KERNEL read_then_written(int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int next = out[i + 1];
  __syncthreads();
  out[i] = next + 1;
}

KERNEL in_place(int *out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

KERNEL own_bytes(int *out) {
  ((char *)out)[threadIdx.x] = threadIdx.x;
}

KERNEL askew(int *out) {
  ((int2 *)(out + 1))[threadIdx.x] = {1, 2};
}

KERNEL past_shared(int *out) {
  __shared__ int s[8][8];
  s[threadIdx.x / 8 + 1][threadIdx.x % 8] = 1;
  __syncthreads();
  out[threadIdx.x] = s[1][0];
}

KERNEL leaves_early(int *out) {
  if (threadIdx.x >= 40)
    return;
  out[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] += 1;
}

KERNEL never_raised(int *out) {
  while (!*(volatile int *)out) {
  }
}

KERNEL crossed_waits(int *out) {
  if (threadIdx.x % 2)
    __syncwarp();
  else
    __syncthreads();
}
