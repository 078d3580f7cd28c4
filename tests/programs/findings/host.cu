// Mistakes in the host's code, each with its cure, and correct programs that come close to them.
#include "cases.h"

#include <cublas_v2.h>

#include <cfenv>
#include <fstream>
#include <thread>
#include <xmmintrin.h>

__global__ void fill(int *values, int stride = 1) { values[THREAD * stride] = 7; }
__global__ void twice(int *values) { values[THREAD] *= 2; }
__global__ void count(int *total) { atomicAdd(total, 1); }
__global__ void copy(int *to, const int *from) { to[THREAD] = from[THREAD]; }

static int *sevens() {
    int *values = unset(32);
    fill<<<1, 32>>>(values);
    cudaDeviceSynchronize();
    return values;
}

static volatile int seen;

// Streams

CASE(copy_then_launch) {
    cudaStream_t first = new_stream(), second = new_stream();
    int *values = unset(32), *host = pinned(32);
    host[5] = 4;
    cudaMemcpyAsync(values, host, 128, TO_DEVICE, first);
    if (CURED) cudaStreamWaitEvent(second, recorded_in(first));
    twice<<<1, 32, 0, second>>>(values); // FAULT stream-race: cudaStreamWaitEvent
    RESULT(fetch(values, 5) == 8);
}

CASE(non_blocking) {
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    int *values = unset(32), host[32];
    fill<<<1, 32, 0, CURED ? 0 : stream>>>(values);
    cudaMemcpy(host, values, 128, TO_HOST); // FAULT stream-race: Put both in one stream
    RESULT(host[31] == 7);
}

CASE(event_too_early) {
    cudaStream_t first = new_stream(), second = new_stream();
    int *values = zeros(32);
    cudaEvent_t early = recorded_in(first);
    fill<<<1, 32, 0, first>>>(values);
    cudaStreamWaitEvent(second, CURED ? recorded_in(first) : early);
    twice<<<1, 32, 0, second>>>(values); // FAULT stream-race: cudaEventRecord after
    RESULT(fetch(values, 31) == 14);
}

CASE(per_thread) {
    int *values = zeros(32);
    std::thread([&] { fill<<<1, 32, 0, CURED ? cudaStreamLegacy : cudaStreamPerThread>>>(values); }).join();
    twice<<<1, 32, 0, CURED ? cudaStreamLegacy : cudaStreamPerThread>>>(values); // FAULT stream-race: one stream
    RESULT(fetch(values, 31) == 14);
}

CASE(freed_in_other_stream) {
    cudaStream_t first = new_stream(), second = new_stream();
    int *values;
    cudaMallocAsync(&values, 128, first);
    fill<<<1, 32, 0, first>>>(values);
    cudaFreeAsync(values, CURED ? first : second); // FAULT stream-race: one stream
    RESULT(cudaDeviceSynchronize() == cudaSuccess);
}

CASE(apart_in_streams) {
    cudaStream_t streams[] = {new_stream(), new_stream(cudaStreamNonBlocking)};
    int *values = zeros(64), *inputs = zeros(32), *total = zeros(1), *matrix = zeros(64), *host = pinned(64);
    int *outputs[] = {zeros(32), zeros(32)};
    for (int i = 0; i < 2; i++) {
        fill<<<1, 32, 0, streams[i]>>>(values + i, 2);
        copy<<<1, 32, 0, streams[i]>>>(outputs[i], inputs);
        count<<<1, 32, 0, streams[i]>>>(total);
        cudaMemcpy2DAsync(host + 4 * i, 32, matrix + 4 * i, 32, 16, 8, TO_HOST, streams[i]);
    }
}

// Waits

CASE(reads_managed) {
    int *values = managed(32);
    fill<<<1, 32>>>(values);
    if (CURED) cudaDeviceSynchronize();
    seen = values[5]; // FAULT missing-wait: cudaDeviceSynchronize
    RESULT(seen == 7);
}

__managed__ int managed_total;
__global__ void count_managed() { atomicAdd(&managed_total, 1); }
CASE(managed_variable) {
    count_managed<<<1, 32>>>();
    if (CURED) cudaDeviceSynchronize();
    seen = managed_total; // FAULT missing-wait: cudaDeviceSynchronize
    RESULT(seen == 32);
}

CASE(refills_pinned) {
    cudaStream_t stream = new_stream();
    int *host = pinned(32), *values = unset(32);
    cudaMemcpyAsync(values, host, 128, TO_DEVICE, stream);
    if (CURED) cudaStreamSynchronize(stream);
    memset(host, 1, 128); // FAULT missing-wait: cudaStreamSynchronize
    RESULT(fetch(values, 31) == 0);
}

CASE(waits_for_other_stream) {
    cudaStream_t first = new_stream(), second = new_stream();
    int *host = pinned(64);
    int *values = sevens();
    cudaMemcpyAsync(host, values, 128, TO_HOST, first);
    cudaMemcpyAsync(host + 32, values, 128, TO_HOST, second);
    cudaStreamSynchronize(first);
    seen = host[0];
    if (CURED) cudaStreamSynchronize(second);
    seen = host[32]; // FAULT missing-wait: cudaStreamSynchronize on that stream
    RESULT(seen == 7);
}

CASE(writes_to_file) {
    int *values = managed(4096);
    FILE *file = tmpfile();
    fill<<<16, 256>>>(values);
    if (CURED) cudaDeviceSynchronize();
    require(fwrite(values, sizeof(int), 4096, file) == 4096); // FAULT missing-wait: cudaDeviceSynchronize
    RESULT(!fseek(file, -4, SEEK_END) && fgetc(file) == 7);
}

CASE(time_too_early) {
    cudaEvent_t start = recorded_in(0), stop = recorded_in(0);
    float milliseconds = -1;
    if (CURED) cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop); // WARN missing-wait: cudaEventSynchronize
    RESULT(milliseconds >= 0);
}

CASE(other_ways_to_wait) {
    cudaStream_t stream = new_stream();
    int *values = managed(32), host[32];
    fill<<<1, 32, 0, stream>>>(values);
    while (cudaStreamQuery(stream) == cudaErrorNotReady) {
    }
    seen = values[0];
    fill<<<1, 32, 0, stream>>>(values);
    cudaEventSynchronize(recorded_in(0));
    seen = values[0];
    int *other = zeros(32);
    fill<<<1, 32>>>(values);
    cudaMemcpy(host, other, 128, TO_HOST);
    seen = values[0];
    fill<<<1, 32, 0, stream>>>(values);
    cudaFree(other);
    seen = values[0];
    cudaMemset(values, 0, 128);
    seen = values[0];
    fill<<<1, 32, 0, stream>>>(values);
    cudaLaunchHostFunc(stream, [](void *data) { seen = *(int *)data; }, values);
}

CASE(beside_pending_work) {
    int *values = managed(3 * 4096), *inputs = managed(32);
    FILE *file = tmpfile();
    fill<<<1, 32>>>(values + 100);
    fill<<<1, 32>>>(values + 3 * 4096 - 32);
    copy<<<1, 32>>>(values + 240, inputs);
    for (int i = 0; i < 100; i++)
        values[i] = values[i + 132] + inputs[i % 32] + i;
    require(values[50] == 50);
    require(fwrite(values + 300, sizeof(int), 8000, file) == 8000);
    rewind(file);
    require(fread(values + 300, sizeof(int), 8000, file) == 8000);
    require(bool(std::ofstream("/dev/null").write((char *)(values + 300), 32000)));
    std::thread([&] { values[1] = 1; }).join();
}

__global__ void announce(int *data, volatile int *flag) {
    *data = 1;
    __threadfence_system();
    *flag = 1;
}
CASE(polls_a_flag) {
    int *words = pinned(2);
    announce<<<1, 1>>>(words, words + 1);
    while (!((volatile int *)words)[1]) {
    }
    seen = words[0];
}

// Outputs that nothing wrote

__global__ void number(int *out, int n) {
    if (THREAD < n)
        out[THREAD] = 1;
}
CASE(rounded_down) {
    int *out = unset(100), host[100];
    number<<<(CURED ? 100 + 31 : 100) / 32, 32>>>(out, 100);
    cudaMemcpy(host, out, sizeof host, TO_HOST); // WARN unwritten-output: Round the grid up
    RESULT(host[99] == 1);
}

__global__ void picture(int *out, int width, int height) {
    int x = THREAD, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        out[y * width + x] = 1;
}
CASE(sides_swapped) {
    int *out = unset(32 * 16), host[32 * 16];
    picture<<<CURED ? dim3(4, 2) : dim3(2, 4), dim3(8, 8)>>>(out, 32, 16);
    cudaMemcpy(host, out, sizeof host, TO_HOST); // WARN unwritten-output: swapped
    RESULT(host[32 * 16 - 1] == 1);
}

CASE(arguments_swapped) {
    int *in = sevens(), *out = unset(32), host[32];
    CURED ? copy<<<1, 32>>>(out, in) : copy<<<1, 32>>>(in, out);
    cudaMemcpy(host, out, sizeof host, TO_HOST); // WARN unwritten-output: order of its arguments
    RESULT(host[31] == 7);
}

CASE(meant_gaps) {
    int *out = CURED ? zeros(64) : unset(64), host[64];
    number<<<1, 64>>>(out, 10);
    cudaMemcpy(host, out, sizeof host, TO_HOST); // WARN unwritten-output: cudaMemset
    RESULT(host[9] == 1 && host[10] == 0);
}

CASE(only_what_is_written) {
    int *out = unset(64), *pitched, host[1024];
    size_t pitch;
    number<<<1, 64>>>(out, 10);
    cudaMemcpy(host, out, 40, TO_HOST);
    cudaMallocPitch(&pitched, &pitch, 40, 4);
    cudaMemset2D(pitched, pitch, 0, 40, 4);
    cudaMemcpy2D(host, 40, pitched, pitch, 40, 4, TO_HOST);
    cudaMemcpy(host, pitched, 4 * pitch, TO_HOST);
}

// Pointers, copies and launches

__global__ void use(int *values) {
    values[threadIdx.x] = 1; // FAULT out-of-bounds: cudaFree after the last launch
}
CASE(used_after_free) {
    int *values = unset(32);
    if (!CURED) cudaFree(values);
    use<<<1, 32>>>(values);
    RESULT(fetch(values, 31) == 1);
}

__device__ int table[32];
__global__ void use_symbol(int *values) {
    values[threadIdx.x] = 1; // FAULT out-of-bounds: cudaGetSymbolAddress
}
CASE(symbol_as_argument) {
    void *pointer = table;
    if (CURED) cudaGetSymbolAddress(&pointer, table);
    use_symbol<<<1, 32>>>((int *)pointer);
    RESULT(fetch((int *)pointer, 31) == 1);
}

__global__ void use_hosts(int *values) {
    values[threadIdx.x] = 1; // FAULT out-of-bounds: a pointer from cudaMalloc
}
CASE(host_pointer) {
    int host[32], *values = CURED ? unset(32) : host;
    use_hosts<<<1, 32>>>(values);
    RESULT(fetch(values, 31) == 1);
}

CASE(symbol_in_copy) {
    int host[32] = {3}, first = 0;
    CURED ? cudaMemcpyToSymbol(table, host, 128) : cudaMemcpy(table, host, 128, TO_DEVICE); // FAULT invalid-call: cudaMemcpyToSymbol
    RESULT(!cudaMemcpyFromSymbol(&first, table, sizeof first) && first == 3);
}

CASE(wrong_direction) {
    int host[32];
    cudaMemcpy(host, sevens(), 128, CURED ? TO_HOST : TO_DEVICE); // FAULT invalid-call: change the direction
    RESULT(host[31] == 7);
}

CASE(heap_short_vector) {
    std::vector<int> host(CURED ? 64 : 63);
    cudaMemcpy(host.data() + 32, sevens(), 128, TO_HOST); // FAULT invalid-call: Sizes are in bytes
    RESULT(host[63] == 7);
}

CASE(heap_short_source) {
    void *host = calloc(32, CURED ? sizeof(int) : 1);
    int *values = sevens();
    cudaMemcpy(values, host, 128, TO_DEVICE); // FAULT invalid-call: sizeof
    RESULT(fetch(values, 31) == 0);
}

CASE(fitting_copies) {
    char *host = (char *)realloc(malloc(8), 128), *aligned = (char *)aligned_alloc(64, 128);
    int *values = zeros(32);
    cudaMemcpy(host, values, 128, TO_HOST);
    cudaMemcpy(host + 127, values, 1, TO_HOST);
    free(host);
    cudaMemcpy(aligned, values, 128, TO_HOST);
    cudaMemcpy(new int[32], values, 128, TO_HOST);
}

CASE(copied_after_free) {
    int *values = sevens(), host[32];
    if (!CURED) cudaFree(values);
    cudaMemcpy(host, values, 128, TO_HOST); // FAULT invalid-call: cudaFree after this call
    RESULT(host[31] == 7);
}

CASE(freed_twice) {
    int *values = unset(32);
    if (!CURED) cudaFree(values);
    cudaFree(values); // FAULT invalid-call: just once
    RESULT(cudaGetLastError() == cudaSuccess);
}

CASE(wrong_free) {
    int *host = pinned(32);
    CURED ? cudaFreeHost(host) : cudaFree(host); // FAULT invalid-call: cudaFreeHost
    RESULT(cudaGetLastError() == cudaSuccess);
}

CASE(empty_grid) {
    int *out = unset(20);
    number<<<(CURED ? 20 + 31 : 20) / 32, 32>>>(out, 20); // FAULT invalid-launch: Round the grid up
    RESULT(fetch(out, 19) == 1);
}

CASE(large_block) {
    int *out = unset(20);
    number<<<CURED ? 2048 : 1, CURED ? 1 : 2048>>>(out, 20); // FAULT invalid-launch: smaller blocks
    RESULT(fetch(out, 19) == 1);
}

CASE(no_opt_in) {
    if (CURED) cudaFuncSetAttribute(number, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
    int *out = unset(20);
    number<<<1, 32, 60000>>>(out, 20); // FAULT invalid-launch: cudaFuncSetAttribute
    RESULT(fetch(out, 19) == 1);
}

// Crashes

CASE(crash_device_pointer) {
    int *values = CURED ? managed(32) : zeros(32);
    fill<<<1, 32>>>(values);
    cudaDeviceSynchronize();
    seen = values[3]; // FAULT host-fault: cudaMallocManaged
    RESULT(seen == 7);
}

CASE(crash_null_pointer) {
    int *volatile values = CURED ? new int[4] : NULL;
    values[3] = 1; // FAULT host-fault: Allocate the buffer first
    RESULT(values[3] == 1);
}

CASE(crash_division) {
    seen = 0;
    if (!CURED || seen != 0)
        seen = 100 / seen; // FAULT host-fault: Check the divisor
    RESULT(seen == 0);
}

CASE(crash_in_library) {
    int *values = zeros(32);
    CURED ? (void)cudaFree(values) : free(values); // FAULT host-fault: cudaFree
    RESULT(cudaGetLastError() == cudaSuccess);
}

// The host's floating-point modes

__global__ void divide(float *values) { values[0] /= values[1]; }
CASE(floating_point_modes) {
    float *values = managed<float>(4);
    values[0] = 1, values[1] = 3, values[2] = 1e-30F, values[3] = 1e10F;
    fesetround(FE_DOWNWARD);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    divide<<<1, 1>>>(values);
    divide<<<1, 1>>>(values + 2);
    cudaDeviceSynchronize();
    require(fegetround() == FE_DOWNWARD && ((int *)values)[0] == 0x3eaaaaab && ((int *)values)[2] != 0);
    fesetenv(FE_DFL_ENV);
}

// Libraries, graphs and cooperative launches

CASE(leading_dimension) {
    cublasHandle_t handle;
    cublasCreate(&handle);
    float *a = zeros<float>(64), *c = unset<float>(64), one = 1, zero = 0;
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 8, 4, 4, &one, a, CURED ? 8 : 4, a, 4, &zero, c, 8); // FAULT invalid-call: column by column
    cublasDestroy(handle);
    RESULT(fetch(c, 31) == 0);
}

CASE(output_scaled_unset) {
    cublasHandle_t handle;
    cublasCreate(&handle);
    float *a = zeros<float>(64), *c = unset<float>(64), one = 1, beta = !CURED;
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, a, 8, a, 8, &beta, c, 8); // FAULT uninitialized-read: unless beta is 0
    cublasDestroy(handle);
    RESULT(fetch(c, 63) == 0);
}

CASE(wait_in_capture) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    if (!CURED) cudaStreamSynchronize(stream); // FAULT invalid-call: after cudaStreamEndCapture
    require(cudaStreamEndCapture(stream, &graph) == (CURED ? cudaSuccess : cudaErrorStreamCaptureInvalidated));
    RESULT(graph != nullptr);
}

__global__ void idle() {}
CASE(grid_too_large) {
    cudaLaunchCooperativeKernel((void *)idle, CURED ? 264 : 265, 1024, nullptr); // FAULT invalid-launch: cudaOccupancy
    RESULT(cudaGetLastError() == cudaSuccess);
}

CASE(attach_unmanaged) {
    int *values = CURED ? managed(32) : zeros(32);
    require(!cudaStreamAttachMemAsync(0, values) == CURED); // WARN invalid-call: cudaMallocManaged
    RESULT(cudaGetLastError() == cudaSuccess);
}

// Launches that repeat

__global__ void add_by_index(const int *indices, int *totals) {
    atomicAdd(totals + 64, 1);
    totals[indices[THREAD]] = THREAD; // FAULT global-race: one thread
}
CASE(inputs_change_after_repeats) {
    int host[64], count, *indices = unset(64), *totals = zeros(65);
    for (int turn = 0; turn < 6; turn++) {
        for (int i = 0; i < 64; i++) host[i] = turn == 5 && !CURED ? i / 2 : i;
        cudaMemcpy(indices, host, sizeof host, cudaMemcpyHostToDevice);
        add_by_index<<<2, 32>>>(indices, totals);
    }
    cudaMemcpy(&count, totals + 64, sizeof count, cudaMemcpyDeviceToHost);
    require(count == 6 * 64);
    RESULT(fetch(totals, 63) == 63);
}
