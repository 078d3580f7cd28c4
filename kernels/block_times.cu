// Each block does the same work, and notes which SM ran it
// and when. The clock counts nanoseconds, and wraps round.

__global__ void block_times(unsigned *sms, unsigned *starts,
                            unsigned *ends, int turns) {
  unsigned sm, start, end;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  asm volatile("mov.u32 %0, %%globaltimer_lo;"
               : "=r"(start));
  float x = threadIdx.x;
  for (int i = 0; i < turns; i++)
    asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(x));
  __syncthreads(); // or thread 0 ends before its block
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(end));
  if (threadIdx.x == 0 && x >= 0) {
    sms[blockIdx.x] = sm;
    starts[blockIdx.x] = start, ends[blockIdx.x] = end;
  }
}
