// Each block stays for the same time, and notes which SM
// had it and when.

// Nanoseconds, which wrap round.
__device__ __forceinline__ unsigned now() {
  unsigned time;
  asm volatile("mov.u32 %0, %%globaltimer_lo;"
               : "=r"(time));
  return time;
}

__global__ void block_times(unsigned *sms, unsigned *starts,
                            unsigned *ends, unsigned stay) {
  if (threadIdx.x == 0) {
    unsigned sm, start = now();
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    while (now() - start < stay) {
    }
    sms[blockIdx.x] = sm;
    starts[blockIdx.x] = start, ends[blockIdx.x] = now();
  }
  __syncthreads(); // or the other warps give up their room
}
