// How a rule is tried. FINE, PROBE, WRONG and AGAIN all make a call and print what came of it: the result,
// whether cudaGetLastError has kept that, and what is left in each argument that is wrapped in `out`.
// They differ only in what `check` must say, which is an invalid-call on each line with WRONG and
// nothing on any other. A PROBE fails, but programs make such calls to see whether they do.
// AGAIN is for a bad handle that an earlier line has used, which is the same mistake.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // courses still make those calls

#define FINE(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define PROBE(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define WRONG(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define AGAIN(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define SHOW(value) printf("  %s = %lld\n", #value, (long long)(value))

const size_t TOO_MUCH = (size_t)1 << 42;
const unsigned BAD_FLAG = 1 << 14;
const int NO_DEVICE = 99;
const unsigned char JUNK = 0x5a;

static struct {
    const unsigned char *bytes;
    size_t size;
    bool is_number;
} outs[4];
static int out_count;

// The value is printed as "left", "zero" or "set", since it may differ between runs.
template <class T> static T *out(T &value, bool is_number = false) {
    memset((void *)&value, JUNK, sizeof value);
    outs[out_count++] = {(const unsigned char *)&value, sizeof value, is_number};
    return &value;
}

template <class T> static T *number(T &value) {
    return out(value, true);
}

static bool is_all(const unsigned char *bytes, size_t size, unsigned char byte) {
    return bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void show_outs() {
    // The order in which arguments are evaluated is the compiler's choice, so it is sorted out.
    const char *states[4];
    char numbers[4][24];
    for (int i = 0; i < out_count; i++) {
        const unsigned char *bytes = outs[i].bytes;
        snprintf(numbers[i], 24, "%lld", outs[i].size == 4 ? *(const int *)bytes : outs[i].size == 8 ? *(const long long *)bytes : 0);
        states[i] = is_all(bytes, outs[i].size, JUNK) ? "left" : outs[i].is_number ? numbers[i] : is_all(bytes, outs[i].size, 0) ? "zero" : "set";
    }
    for (int is_number = 0; is_number < 2; is_number++)
        for (int i = 0; i < out_count; i++)
            if (outs[i].is_number == is_number)
                printf("; %s", states[i]);
    out_count = 0;
    puts("");
}

static void show(const char *call, cudaError_t result) {
    cudaError_t last = cudaGetLastError();
    printf("%s: %s", call, cudaGetErrorName(result));
    if (last != result)
        printf(", but the last error is %d", last);
    show_outs();
}

// This is for the statuses of libraries.
static void show(const char *call, int status) {
    printf("%s: %d", call, status);
    if (cudaError_t last = cudaGetLastError())
        printf(", and the last error is %d", last);
    show_outs();
}

template <class T = char> static T *on_device(size_t count) {
    T *values;
    cudaMalloc(&values, count * sizeof(T));
    cudaMemset(values, 0, count * sizeof(T));
    return values;
}

__device__ int variable[4];

__global__ void empty() {
}

static void no_kernel() {
}
