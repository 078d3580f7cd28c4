// Calls of the host that are legal but wrong, each with its cure, and correct programs that make the
// same calls on purpose.
#include "cases.h"

#include <chrono>
#include <sys/time.h>

#define BLOCKS(n, block) (((n) + (block) - 1) / (block))

static std::vector<int> numbers(int n) {
    std::vector<int> host(n);
    for (int i = 0; i < n; i++) host[i] = i;
    return host;
}

static int *counting(int n) {
    int *values = unset(n);
    cudaMemcpy(values, numbers(n).data(), n * sizeof(int), TO_DEVICE);
    return values;
}

static std::vector<int> all_of(const int *values, int n) {
    std::vector<int> host(n);
    cudaMemcpy(host.data(), values, n * sizeof(int), TO_HOST);
    return host;
}

// Grids that stop short

__global__ void doubled(const int *in, int *out, int n, int first = 0) {
    int i = first + THREAD;
    if (i < n) out[i] = 2 * in[i];
}
CASE(rounded_down_over_zeros) {
    int *in = counting(100), *out = zeros(100);
    doubled<<<CURED ? BLOCKS(100, 32) : 100 / 32, 32>>>(in, out, 100); // WARN short-grid: Round the grid up
    int last = all_of(out, 100)[99];
    RESULT(last == 198);
}

CASE(one_block_in_place) {
    int *values = counting(300);
    doubled<<<CURED ? BLOCKS(300, 64) : 1, 64>>>(values, values, 300); // WARN short-grid: the size in the kernel's guard
    int last = all_of(values, 300)[299];
    RESULT(last == 598);
}

CASE(short_grid_managed) {
    int *values = managed(100);
    values[99] = 4;
    doubled<<<CURED ? 4 : 3, 32>>>(values, values, 100); // WARN short-grid: Round the grid up
    cudaDeviceSynchronize();
    RESULT(values[99] == 8);
}

__global__ void flip(const int *in, int *out, int rows, int columns) {
    int column = THREAD, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}
CASE(swapped_over_zeros) {
    int *in = counting(16 * 32), *out = zeros(16 * 32);
    flip<<<CURED ? dim3(4, 2) : dim3(2, 4), dim3(8, 8)>>>(in, out, 16, 32); // WARN short-grid: swapped
    int last = all_of(out, 16 * 32)[511];
    RESULT(last == 511);
}

__global__ void total(const int *in, int *sum, int n) {
    if (THREAD < n) atomicAdd(sum, in[THREAD]);
}
CASE(input_left_out) {
    int *in = counting(100), *sum = zeros(1);
    total<<<CURED ? 4 : 3, 32>>>(in, sum, 100); // WARN short-grid: Round the grid up
    RESULT(fetch(sum) == 4950);
}

__global__ void after_short_grid(const int *in, int *sum, int n) {
    if (THREAD < n) atomicAdd(sum, in[THREAD]); // FAULT uninitialized-read: Round the grid up
}
CASE(short_grid_feeds_next) {
    int *between = unset(100), *sum = zeros(1);
    doubled<<<CURED ? 4 : 3, 32>>>(counting(100), between, 100);
    after_short_grid<<<4, 32>>>(between, sum, 100);
    RESULT(fetch(sum) == 9900);
}

__global__ void block_sums(const int *in, int *out, int n) {
    __shared__ int part[32];
    part[threadIdx.x] = THREAD < n ? in[THREAD] : 0;
    __syncthreads();
    if (threadIdx.x) return;
    int sum = 0;
    for (int i = 0; i < 32; i++) sum += part[i];
    out[blockIdx.x] = sum;
}
CASE(two_pass_sum_copies_all) {
    int *sums = unset(200), host[200];
    block_sums<<<4, 32>>>(counting(128), sums, 128);
    cudaMemcpy(host, sums, (CURED ? 4 : 200) * sizeof(int), TO_HOST); // WARN unwritten-output: one element for each block
    RESULT(host[0] + host[1] + host[2] + host[3] == 8128);
}

CASE(two_passes_in_place) {
    int *sums = unset(200), host[200];
    block_sums<<<32, 32>>>(counting(1024), sums, 1024);
    block_sums<<<1, 32>>>(sums, sums, 32);
    cudaMemcpy(host, sums, (CURED ? 32 : 200) * sizeof(int), TO_HOST); // WARN unwritten-output: copy only what is written
    RESULT(host[0] == 523776);
}

template <int TWIN> __global__ void guarded(const int *in, int *out, int n, int first = 0) {
    int i = first + THREAD;
    if (i < n) out[i] = in[i] + TWIN;
}
CASE(warm_up) {
    int *in = counting(256), *out = zeros(256), *scratch = zeros(256);
    guarded<0><<<1, 1>>>(in, scratch, 256);
    guarded<1><<<1, 32>>>(in, out, 256);
    guarded<2><<<8, 32>>>(in, out, 256);
    all_of(out, 256);
}

__global__ void total_to_warm_up(const int *in, int *sum, int n) {
    if (THREAD < n) atomicAdd(sum, in[THREAD]);
}
CASE(warm_up_on_scratch) {
    total_to_warm_up<<<1, 32>>>(counting(1024), zeros(1), 1024);
    guarded<8><<<1, 32>>>(counting(1024), managed(1024), 1024);
}

CASE(chunks_in_both_orders) {
    int *in = counting(256), *forwards = zeros(256), *backwards = zeros(256), host[256];
    for (int first = 0; first < 256; first += 64) {
        guarded<3><<<2, 32>>>(in, forwards, 256, first);
        cudaMemcpy(host + first, forwards + first, 64 * sizeof(int), TO_HOST);
        guarded<4><<<2, 32>>>(in, backwards, 256, 192 - first);
    }
    all_of(forwards, 256), all_of(backwards, 256);
}

CASE(remainder_in_second_launch) {
    int *in = counting(100), *out = zeros(100);
    guarded<5><<<3, 32>>>(in, out, 100);
    guarded<6><<<1, 4>>>(in, out, 100, 96);
    all_of(out, 100);
}

__global__ void unguarded(int *values) { values[THREAD] += 1; }
__global__ void strided(int *values, int n) {
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) values[i] += 1;
}
__global__ void reversed(int *values, int n) {
    int i = THREAD;
    if (i >= n) return;
    int kept = values[i];
    values[i] = values[n - 1 - i], values[n - 1 - i] = kept;
}
__global__ void smooth(const int *in, int *out, int n) {
    int i = THREAD + 1;
    if (i < n - 1) out[i] = in[i - 1] + in[i + 1];
}
__global__ void flat_guard(int *values, int width, int n) {
    int i = (blockIdx.y * blockDim.y + threadIdx.y) * width + THREAD;
    if (i < n) values[i] += 1;
}
CASE(grids_that_are_meant) {
    int *values = counting(256), *other = zeros(256), *sums = zeros(256);
    guarded<7><<<2, 32>>>(values, other, 64);
    all_of(other, 256);
    unguarded<<<2, 32>>>(values);
    all_of(values, 256);
    strided<<<2, 32>>>(values, 256);
    reversed<<<4, 32>>>(values, 256);
    flat_guard<<<dim3(2, 2), dim3(8, 8)>>>(values, 16, 256);
    smooth<<<2, 32>>>(values, other, 66);
    block_sums<<<8, 32>>>(values, sums, 256);
    block_sums<<<1, 32>>>(sums, other, 8);
    all_of(values, 256), all_of(other, 256);
}

__global__ void negate_positive(int *values) {
    if (values[THREAD] > 0) values[THREAD] = -values[THREAD];
}
CASE(test_that_is_no_guard) {
    int *values = counting(128);
    negate_positive<<<2, 32>>>(values);
    all_of(values, 128);
}

// Memsets

__global__ void set_to(int *values, int value) { values[THREAD] = value; }
CASE(memset_value) {
    int *values = unset(64);
    if (CURED) set_to<<<1, 64>>>(values, 1000000);
    else cudaMemset(values, 1000000, 64 * sizeof(int)); // WARN suspect-call: Fill the buffer in a kernel
    RESULT(fetch(values, 63) == 1000000);
}

CASE(memset_swapped) {
    int *values = counting(64);
    CURED ? cudaMemset(values, 0, 256) : cudaMemset(values, 256, 0); // WARN suspect-call: value comes before the size
    RESULT(fetch(values, 63) == 0);
}

CASE(memsets_that_are_meant) {
    int *values = unset(64);
    for (int value : {0, 1, -1, 0xff, 0x7f, 0xffff, 0x3f3f3f, 0x3f3f3f3f, (int)0xffffffff, -128})
        cudaMemset(values, value, 256), cudaMemset(values, value == 1 || value == -1 ? value : 0, 0);
}

// Copies

CASE(bytes_for_elements) {
    int *values = counting(64), host[64] = {0};
    unguarded<<<1, 64>>>(values);
    cudaMemcpy(host, values, CURED ? 64 * sizeof(int) : 64, TO_HOST); // WARN suspect-call: in bytes
    RESULT(host[63] == 64);
}

CASE(heap_pointer_size_back) {
    int *values = counting(64), *host = (int *)calloc(64, sizeof(int));
    unguarded<<<1, 64>>>(values);
    cudaMemcpy(host, values, CURED ? 64 * sizeof(int) : sizeof(int *), TO_HOST); // WARN suspect-call: sizeof a pointer
    RESULT(host[63] == 64);
}

__constant__ int taps[9], padded_taps[64], tuned_taps[4] = {1, 2, 3, 4}, halves[4];
__global__ void read_taps(int *out) {
    out[THREAD] = taps[THREAD % 9] + padded_taps[THREAD % 2] + tuned_taps[THREAD % 4] + halves[THREAD % 4];
}
CASE(symbol_pointer_size) {
    int *out = unset(9);
    cudaMemcpyToSymbol(taps, numbers(9).data(), CURED ? sizeof taps : sizeof(int *)); // WARN suspect-call: sizeof a pointer
    read_taps<<<1, 9>>>(out);
    RESULT(fetch(out, 8) == 9);
}

CASE(parts_of_symbols_that_are_meant) {
    std::vector<int> host = numbers(9);
    cudaMemcpyToSymbol(taps, host.data(), 5 * sizeof(int));
    cudaMemcpyToSymbol(padded_taps, host.data(), 8);
    cudaMemcpyToSymbol(tuned_taps, host.data(), 8);
    cudaMemcpyToSymbol(halves, host.data(), 8);
    cudaMemcpyToSymbol(halves, host.data(), 8, 8);
    read_taps<<<1, 9>>>(unset(9));
}

CASE(parts_that_are_meant) {
    int *values = counting(64), *few = counting(4), host[64];
    unguarded<<<1, 64>>>(values);
    for (int first = 0; first < 64; first += 16)
        cudaMemcpy(host + first, values + first, 64, TO_HOST);
    unguarded<<<1, 64>>>(values);
    cudaMemcpy(host, values, 10 * sizeof(int), TO_HOST);
    unguarded<<<1, 4>>>(few);
    cudaMemcpy(host, few, sizeof(int), TO_HOST);
}

__global__ void keep_fourths(const int *in, int *out, int *count) {
    if (in[THREAD] % 4 == 0) out[atomicAdd(count, 1)] = in[THREAD];
}
CASE(results_that_fill_a_quarter) {
    int *sums = counting(64), *folded = counting(64), *kept = zeros(64), host[64];
    block_sums<<<16, 32>>>(counting(512), sums, 512);
    cudaMemcpy(host, sums, 16 * sizeof(int), TO_HOST);
    unguarded<<<1, 16>>>(folded);
    cudaMemcpy(host, folded, 16 * sizeof(int), TO_HOST);
    keep_fourths<<<2, 32>>>(counting(64), kept, zeros(1));
    cudaMemcpy(host, kept, 16 * sizeof(int), TO_HOST);
}

CASE(copied_in_twice) {
    std::vector<int> host = numbers(64);
    int *values = counting(64);
    unguarded<<<1, 64>>>(values);
    CURED ? cudaMemcpy(host.data(), values, 256, TO_HOST) : cudaMemcpy(values, host.data(), 256, TO_DEVICE); // WARN suspect-call: swap the two pointers
    cudaFree(values);
    RESULT(host[63] == 64);
}

CASE(timing_loops) {
    std::vector<int> host = numbers(64);
    int *before = unset(64), *after = counting(64);
    for (int round = 0; round < 3; round++) {
        cudaMemcpy(before, host.data(), 256, TO_DEVICE);
        unguarded<<<1, 64>>>(before);
        unguarded<<<1, 64>>>(after);
        cudaMemcpy(after, host.data(), 256, TO_DEVICE);
    }
}

// The call at fault for a kernel's finding

#define SQUARES(name) __global__ void name(const int *in, int *out) { out[THREAD] = in[THREAD] * in[THREAD]; }

SQUARES(pointer_size_in) // FAULT uninitialized-read: sizeof a pointer
CASE(pointer_size_in) {
    int *in = unset(50), *out = unset(50);
    cudaMemcpy(in, numbers(50).data(), CURED ? 50 * sizeof(int) : sizeof(int *), TO_DEVICE);
    pointer_size_in<<<1, 50>>>(in, out);
    RESULT(fetch(out, 9) == 81);
}

SQUARES(wrong_type_in) // FAULT uninitialized-read: the buffer's own type
CASE(wrong_type_in) {
    int *in = unset(50), *out = unset(50);
    cudaMemcpy(in, numbers(50).data(), 50 * (CURED ? sizeof(int) : sizeof(short)), TO_DEVICE);
    wrong_type_in<<<1, 50>>>(in, out);
    RESULT(fetch(out, 49) == 49 * 49);
}

SQUARES(other_filled_twice) // FAULT uninitialized-read: for the second time
CASE(other_filled_twice) {
    int *other = counting(50), *in = unset(50), *out = unset(50);
    cudaMemcpy(CURED ? in : other, numbers(50).data(), 50 * sizeof(int), TO_DEVICE);
    other_filled_twice<<<1, 50>>>(in, out);
    RESULT(fetch(out, 9) == 81);
}

__global__ void in_rows(int *image, size_t pitch) {
    ((int *)((char *)image + blockIdx.x * pitch))[threadIdx.x] += 1; // FAULT uninitialized-read: cudaMemcpy2D
}
CASE(flat_copy_into_rows) {
    int *image;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, 40, 4);
    if (CURED) cudaMemcpy2D(image, pitch, numbers(40).data(), 40, 40, 4, TO_DEVICE);
    else cudaMemcpy(image, numbers(40).data(), 160, TO_DEVICE);
    in_rows<<<4, 10>>>(image, pitch);
    RESULT(fetch(image, 3 * pitch / sizeof(int) + 9) == 40);
}

__global__ void small_allocation(int *out, int n) {
    if (THREAD < n) out[THREAD] = THREAD; // FAULT out-of-bounds: The size of an allocation is in bytes
}
CASE(small_allocation) {
    int *out;
    cudaMalloc(&out, CURED ? 100 * sizeof(int) : 100);
    small_allocation<<<4, 32>>>(out, 100);
    RESULT(fetch(out, 99) == 99);
}

__global__ void floats_for_doubles(double *out, int n) {
    if (THREAD < n) out[THREAD] = THREAD; // FAULT out-of-bounds: the buffer's own type
}
CASE(floats_for_doubles) {
    double *out;
    cudaMalloc(&out, 100 * (CURED ? sizeof(double) : sizeof(float)));
    floats_for_doubles<<<1, 128>>>(out, 100);
    RESULT(fetch(out, 99) == 99);
}

// A call that fails is the only finding, though it leaves a buffer unset.
CASE(failed_copy_in) {
    int *in = unset(64), *out = unset(64);
    std::vector<int> host = numbers(64);
    cudaMemcpy(CURED ? in : host.data(), CURED ? host.data() : in, 256, TO_DEVICE); // FAULT invalid-call: swap the pointers
    doubled<<<1, 64>>>(in, out, 64);
    int last = all_of(out, 64)[63];
    RESULT(last == 126);
}

__global__ void move(const int *in, int *out) { out[THREAD] = in[THREAD]; }
CASE(failed_first_launch) {
    int *first = unset(2048), *second = unset(2048);
    set_to<<<1 + CURED, CURED ? 1024 : 2048>>>(first, 7); // FAULT invalid-launch: smaller blocks
    move<<<2, 1024>>>(first, second);
    int last = all_of(second, 2048)[2047];
    RESULT(last == 7);
}

__global__ void off_by_one(int *out, int n) {
    if (CURED ? THREAD < n : THREAD <= n) out[THREAD] = THREAD; // FAULT out-of-bounds: Check the index
}
CASE(off_by_one) {
    int *out = unset(8);
    off_by_one<<<1, 32>>>(out, 8);
    RESULT(fetch(out, 7) == 7);
}

CASE(repeat_after_unset_copy) {
    int *values = unset(32);
    for (int round = 0; round < 3; round++) set_to<<<1, 32>>>(values, 0);
    cudaMemcpy(values, unset(32), 128, cudaMemcpyDeviceToDevice);
    set_to<<<1, 32>>>(values, 0);
    all_of(values, 32);
}

// Memory that the host shares

__global__ void count_up(int *total) {
    atomicAdd(total, 1); // WARN uninitialized-read: start a sum at 0
}
CASE(managed_never_touched) {
    int *total;
    cudaMallocManaged(&total, sizeof(int));
    if (CURED) *total = 0;
    count_up<<<1, 32>>>(total);
    RESULT(fetch(total) == 32);
}

CASE(shared_memory_that_is_set) {
    int *by_kernel, *by_memset, *by_host;
    cudaMallocManaged(&by_kernel, 128), cudaMallocManaged(&by_memset, 128), cudaMallocHost(&by_host, 128);
    cudaMemset(by_memset, 0, 128);
    set_to<<<1, 16>>>(by_kernel, 1);
    set_to<<<1, 1>>>(by_host, 1);
    cudaDeviceSynchronize();
    for (int i = 0; i < 32; i++) by_host[i] = by_kernel[i] = 0;
    for (int *values : {by_kernel, by_memset, by_host}) unguarded<<<1, 32>>>(values);
}

// Clocks

static double seconds() {
    timeval now;
    gettimeofday(&now, NULL);
    return now.tv_sec + 1e-6 * now.tv_usec;
}

CASE(clock_without_wait) {
    int *values = counting(32);
    auto start = std::chrono::steady_clock::now();
    unguarded<<<1, 32>>>(values);
    if (CURED) cudaDeviceSynchronize();
    auto stop = std::chrono::steady_clock::now(); // WARN missing-wait: cudaDeviceSynchronize() before this line
    RESULT(cudaStreamQuery(0) == cudaSuccess && stop > start);
}

CASE(phases_without_wait) {
    int *values = counting(32);
    clock_t start = clock();
    unguarded<<<1, 32>>>(values);
    if (CURED) cudaDeviceSynchronize();
    clock_t launched = clock(); // WARN missing-wait: cudaDeviceSynchronize() before this line
    int last = all_of(values, 32)[31];
    RESULT(clock() >= launched && launched >= start && last == 32);
}

CASE(clock_starts_after_launch) {
    int *values = unset(32);
    set_to<<<1, 32>>>(values, (int)clock());
    clock_t start = clock();
    unguarded<<<1, 32>>>(values);
    all_of(values, 32);
    require(clock() >= start);
}

CASE(clock_ends_loop) {
    int *values = counting(32);
    volatile int rounds = 0;
    double start = seconds();
    do unguarded<<<1, 32>>>(values), rounds = rounds + 1;
    while (seconds() - start < 1000 && rounds < 3);
    all_of(values, 32);
}

CASE(clocks_that_are_meant) {
    int *values = counting(32);
    seconds(), unguarded<<<1, 32>>>(values), all_of(values, 32), seconds();

    // These time the launch's call, the host's work beside it, and a loop after a warm-up.
    unguarded<<<1, 32>>>(values), seconds(), cudaDeviceSynchronize(), seconds();
    unguarded<<<1, 32>>>(values), seconds(), numbers(1000), seconds(), all_of(values, 32), seconds();
    unguarded<<<1, 32>>>(values), seconds(), unguarded<<<1, 32>>>(values), cudaDeviceSynchronize(), seconds();

    cudaEvent_t done;
    cudaEventCreate(&done);
    unguarded<<<1, 32>>>(values), cudaEventRecord(done), seconds(), all_of(values, 32), seconds();
    for (volatile int frame = 0; frame < 3; frame = frame + 1) seconds(), unguarded<<<1, 32>>>(values);
}
