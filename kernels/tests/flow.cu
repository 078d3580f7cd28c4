// Control flow that a simulator can get wrong.
#define KERNEL extern "C" __global__ void

KERNEL return_before_barrier(int *out) {
  __shared__ int slots[64];
  if (threadIdx.x % 3 == 0)
    return;
  slots[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x < 32 ? 61 : 1];
}

// Lanes leave a loop at different turns, and meet again.
KERNEL rejoin(int *out) {
  int n = threadIdx.x + 1, steps = 0;
  for (; n != 1; steps++) {
    if (n % 2 == 0) {
      n /= 2;
      continue;
    }
    n = 3 * n + 1;
    out[64 + threadIdx.x] = n;
  }
  out[threadIdx.x] = steps;
  out[32 + threadIdx.x] = __activemask();
}

KERNEL spin_lock(int *out) {
  while (atomicCAS(&out[0], 0, 1) != 0) {
  }
  *(volatile int *)&out[1] += 1;
  __threadfence();
  atomicExch(&out[0], 0);
}

// Each thread of the grid waits for the one after it.
KERNEL wait_for_later(int *out) {
  volatile int *flags = out;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int last = gridDim.x * blockDim.x - 1;
  while (i < last && flags[i + 1] == 0) {
  }
  flags[i] = i < last ? flags[i + 1] + 1 : 1;
}

__device__ __noinline__ int pick(int *table, int i) {
  return i % 2 ? table[i % 4] : -i;
}

KERNEL calls(int *out) {
  int table[4] = {10, 11, 12, (int)threadIdx.x};
  if (threadIdx.x < 16)
    out[threadIdx.x] = pick(table, threadIdx.x);
  else
    out[threadIdx.x] = 2 * pick(table, threadIdx.x + 1);
}

KERNEL shuffles(int *out) {
  int sum = threadIdx.x;
  for (int step = 16; step > 0; step /= 2)
    sum += __shfl_xor_sync(~0u, sum, step);
  out[threadIdx.x] = sum;
}

KERNEL dynamic_shared(int *out) {
  extern __shared__ int slots[];
  slots[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = slots[blockDim.x - 1 - threadIdx.x];
}

KERNEL past_the_end(int *out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1; // FAULT
}

KERNEL misaligned(int *out) {
  *(int *)((char *)out + 2 * threadIdx.x) = 1;
}

KERNEL endless(int *out) {
  while (*(volatile int *)out == 0) {
  }
}

KERNEL crossed_waits(int *out) {
  if (threadIdx.x < 16)
    __syncwarp();
  else
    __syncthreads();
  out[threadIdx.x] = 1;
}
