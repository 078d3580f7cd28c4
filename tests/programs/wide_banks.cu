// One warp makes one shared access of 8 or 16 bytes a lane, in many patterns. It prints a line for
// each launch, to be joined with Nsight Compute's counters: see scripts/record-banks.
#include <stdio.h>

struct Pattern { int slots[32]; }; // -1 for a lane that takes no part

template <int BYTES, bool STORES> __global__ void once(Pattern pattern, float *out) {
    __shared__ float4 memory[512];
    int slot = pattern.slots[threadIdx.x];
    if (slot < 0) return;
    unsigned at = __cvta_generic_to_shared(memory) + slot * BYTES;
    float a = slot, b = 1, c = 2, d = 3;
    if (BYTES == 8 && STORES) asm volatile("st.volatile.shared.v2.f32 [%0], {%1, %2};" ::"r"(at), "f"(a), "f"(b));
    if (BYTES == 8 && !STORES) asm volatile("ld.volatile.shared.v2.f32 {%0, %1}, [%2];" : "=f"(a), "=f"(b) : "r"(at));
    if (BYTES == 16 && STORES) asm volatile("st.volatile.shared.v4.f32 [%0], {%1, %2, %3, %4};" ::"r"(at), "f"(a), "f"(b), "f"(c), "f"(d));
    if (BYTES == 16 && !STORES) asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(a), "=f"(b), "=f"(c), "=f"(d) : "r"(at));
    out[threadIdx.x] = a + b + c + d;
}

static unsigned seed = 1;
static int below(int end) { return ((seed = seed * 1664525u + 1013904223u) >> 8) % end; }

// Lanes share slots with a neighbour, or don't, by halves of the warp; and some drop out.
static Pattern make(int number) {
    const int partners[] = {0, 1, 2, 3, 4, 8, 16, 31}, ranges[] = {0, 0, 8, 64, 256};
    const unsigned masks[] = {~0u, ~0u, ~0u, 0xffff, 0xff, 0xff00ff, 0xff0000ff, 0x55555555, 0xffff0000, 0x10001, 0x101, 1, 0x7};
    int partner[2] = {partners[number % 8], partners[below(4) ? number % 8 : below(8)]}, range = ranges[below(5)];
    unsigned mask = below(6) ? masks[below(13)] : below(65536) << 16 | below(65536) | 1;
    Pattern pattern;
    for (int lane = 0, next = 0; lane < 32; lane++) {
        int leader = lane & ~partner[lane / 16];
        pattern.slots[lane] = leader < lane ? pattern.slots[leader] : range ? below(range) : next++;
    }
    for (int lane = 0; lane < 32; lane++)
        if (!(mask >> lane & 1)) pattern.slots[lane] = -1;
    return pattern;
}

int main() {
    float *out;
    cudaMalloc(&out, 32 * sizeof(float));
    void (*const kernels[])(Pattern, float *) = {once<8, false>, once<16, false>, once<8, true>, once<16, true>};
    for (int kernel = 0; kernel < 4; kernel++)
        for (int number = 0; number < (kernel < 2 ? 120 : 40); number++) {
            Pattern pattern = make(number);
            kernels[kernel]<<<1, 32>>>(pattern, out);
            printf("%s\t%d\t", kernel < 2 ? "load" : "store", kernel % 2 ? 16 : 8);
            for (int lane = 0; lane < 32; lane++) printf("%d%c", pattern.slots[lane], lane < 31 ? ' ' : '\n');
        }
    return cudaDeviceSynchronize();
}
