// Calls whose arguments break a rule, each with its cure, and correct programs that come close to them.
// runtime/rules has many more such calls, with the errors that a GPU gave for them.
#include "cases.h"

#include <cublas_v2.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // courses still make those calls

const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
const float one = 1, zero = 0;

__global__ void count_up(float *values) { values[THREAD] = THREAD; }

static float *counted(int count) {
    float *values = unset<float>(count);
    count_up<<<1, count>>>(values);
    return values;
}

// Memory

CASE(no_address) {
    float *values = NULL;
    cudaMalloc(CURED ? (void **)&values : (void **)values, 16); // FAULT invalid-call: Put & before
    RESULT(values != NULL);
}

CASE(address_freed) {
    float *values = counted(4);
    cudaError_t result = CURED ? cudaFree(values) : cudaFree(&values); // FAULT invalid-call: with no &
    RESULT(result == cudaSuccess);
}

CASE(managed_flags) {
    float *values;
    cudaMallocManaged(&values, 16, CURED ? cudaMemAttachGlobal : 0); // FAULT invalid-call: cudaMemAttachGlobal
    RESULT(values != NULL);
}

CASE(probes) {
    void *huge;
    int count = 0, host;
    unsigned flags;
    size_t size = (size_t)1 << 50;
    for (; cudaMalloc(&huge, size) != cudaSuccess; size >>= 30) {
    }
    while (cudaSetDevice(count) == cudaSuccess)
        count++;
    require(count == 1 && cudaHostGetFlags(&flags, &host) != cudaSuccess);
    require(cudaFuncSetAttribute(count_up, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20) != cudaSuccess);
    require(cublasDestroy(NULL) != CUBLAS_STATUS_SUCCESS && cudaGetLastError() != cudaSuccess);
}

// Copies

__constant__ float weights[4];

__global__ void weigh(float *out) { out[THREAD] = weights[THREAD]; }

CASE(direction_as_offset) {
    float host[4] = {1, 2, 3, 4}, *out = unset<float>(4);
    cudaMemcpyToSymbol(weights, host, sizeof host, CURED ? 0 : TO_DEVICE); // FAULT invalid-call: is an offset
    weigh<<<1, 4>>>(out);
    RESULT(fetch(out, 3) == 4);
}

CASE(direction_as_offset_with_room) {
    float host[3] = {1, 2, 3}, *out = unset<float>(4);
    cudaMemcpyToSymbol(weights, host, sizeof host, CURED ? 0 : TO_DEVICE); // WARN suspect-call: is an offset
    weigh<<<1, 4>>>(out);
    RESULT(fetch(out, 2) == 3);
}

struct Switches {
    char first, second, name[6];
    int count;
};

__constant__ Switches switches;
__constant__ char letters[8];

CASE(small_offsets) {
    cudaMemcpyToSymbol(letters, "abc", 4, 1);
    cudaMemcpyToSymbol(switches, "a", 1, offsetof(Switches, second));
    cudaMemcpyToSymbol(switches, "abc", 4, offsetof(Switches, name));
    cudaMemcpyToSymbol(weights, &one, 4, 4);
}

CASE(pitch_in_elements) {
    float host[2][4] = {};
    cudaMemcpy2D(host, CURED ? 16 : 4, counted(8), 16, 16, 2, TO_HOST); // FAULT invalid-call: in bytes
    RESULT(host[1][3] == 7);
}

CASE(layer_too_short) {
    float host[2][3][4] = {};
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(counted(24), 16, 16, 3);
    copy.dstPtr = make_cudaPitchedPtr(host, 16, 16, CURED ? 3 : 2);
    copy.extent = make_cudaExtent(16, 3, 2);
    copy.kind = TO_HOST;
    cudaMemcpy3D(&copy); // FAULT invalid-call: rows in a layer
    RESULT(host[1][2][3] == 23);
}

CASE(column_and_part_of_a_box) {
    float column[4], part[2][2][2];
    float *values = counted(64);
    cudaMemcpy2D(column, 4, values + 3, 16, 4, 4, TO_HOST);
    cudaMemcpy3DParms copy = {.srcPos = {8, 2, 2}, .srcPtr = {values, 16, 4, 4}, .dstPtr = {part, 8, 2, 2}, .extent = {8, 2, 2}, .kind = TO_HOST};
    cudaMemcpy3D(&copy);
    require(column[3] == 15 && part[1][1][1] == 63);
}

// Arrays and textures

__global__ void sample(float *out, cudaTextureObject_t texture) { *out = tex2D<float>(texture, 2, 1); }

static float sampled(cudaTextureObject_t texture) {
    float *out = unset<float>(1);
    sample<<<1, 1>>>(out, texture);
    return fetch(out);
}

CASE(extent_in_bytes) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMemcpy3DParms copy = {};
    cudaMalloc3DArray(&copy.dstArray, &format, make_cudaExtent(4, 2, 2));
    copy.srcPtr = make_cudaPitchedPtr(counted(16), 16, 4, 2);
    copy.extent = make_cudaExtent(CURED ? 4 : 16, 2, 2);
    copy.kind = cudaMemcpyDeviceToDevice;
    cudaError_t result = cudaMemcpy3D(&copy); // FAULT invalid-call: counts elements
    RESULT(result == cudaSuccess);
}

CASE(three_channels) {
    cudaChannelFormatDesc format = CURED ? cudaCreateChannelDesc<float4>() : cudaCreateChannelDesc<float3>();
    cudaArray_t array;
    cudaMallocArray(&array, &format, 2, 2); // FAULT invalid-call: float4 in place of float3
    cudaError_t result = cudaMemcpy2DToArray(array, 0, 0, counted(16), 32, 24, 2, cudaMemcpyDeviceToDevice);
    cudaFreeArray(array);
    RESULT(result == cudaSuccess);
}

CASE(array_freed_twice) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaArray_t array;
    cudaMallocArray(&array, &format, 2, 2);
    if (!CURED) cudaFreeArray(array);
    cudaError_t result = cudaFreeArray(array); // FAULT invalid-call: destroy it once
    RESULT(result == cudaSuccess);
}

CASE(unaligned_pitch) {
    float *rows = counted(10);
    size_t pitch = 20;
    if (CURED) {
        float *packed = rows;
        cudaMallocPitch(&rows, &pitch, 20, 2);
        cudaMemcpy2D(rows, pitch, packed, 20, 20, 2, cudaMemcpyDeviceToDevice);
    }
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {rows, cudaCreateChannelDesc<float>(), 5, 2, pitch};
    cudaTextureDesc how = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &how, NULL); // FAULT invalid-call: cudaMallocPitch
    RESULT(sampled(texture) == 7);
}

CASE(texture_too_tall) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {counted(16), cudaCreateChannelDesc<float>(), 8, CURED ? 2 : 8, 32};
    cudaTextureDesc how = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &how, NULL); // FAULT invalid-call: no more of it than there is
    float value = sampled(texture);
    RESULT(value == 10);
}

// Kernels

CASE(carveout_in_bytes) {
    cudaFuncAttributes it;
    cudaFuncSetAttribute(count_up, cudaFuncAttributePreferredSharedMemoryCarveout, CURED ? 50 : 65536); // WARN invalid-call: percentage
    cudaFuncGetAttributes(&it, count_up);
    RESULT(it.preferredShmemCarveout == 50);
}

__global__ void print_precision(int *taken) {
    *taken = CURED ? printf("%.3f\n", 2.5) : printf("%.*f\n", 3, 2.5); // WARN invalid-call: in the format
}

CASE(printf_precision) {
    int *taken = unset(1);
    print_precision<<<1, 1>>>(taken);
    RESULT(fetch(taken) == 1);
}

__global__ void print_size(int *taken, size_t size) {
    taken[THREAD] = printf(CURED ? "%llu\n" : "%zu\n", size); // WARN invalid-call: %llu for a size_t
}

CASE(printf_size) {
    int *taken = unset(4);
    print_size<<<2, 2>>>(taken, 5);
    print_size<<<2, 2>>>(taken, 6);
    RESULT(fetch(taken) == 1);
}

#define FOUR(x) x, x, x, x
#define SIXTEEN "%d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d "

__global__ void print_many(int *taken) {
    *taken = printf(CURED ? SIXTEEN SIXTEEN : SIXTEEN SIXTEEN "%d\n", FOUR(FOUR(1)), FOUR(FOUR(2)), 3); // WARN invalid-call: several calls
    if (CURED) *taken += printf("%d\n", 3);
}

CASE(printf_count) {
    int *taken = unset(1);
    print_many<<<1, 1>>>(taken);
    RESULT(fetch(taken) == 33);
}

__global__ void print_well(bool never) {
    printf("%*d %hd %ld %llu %lf %5.2f%% 100%%zu %s\n", 4, 1, 2, 3L, 4ULL, 5.0, 6.0, "%zu %.*f");
    if (never) printf("%zu\n", sizeof never);
}

CASE(printf_known_formats) {
    print_well<<<1, 1>>>(false);
    cudaDeviceSynchronize();
}

// A kernel with atomics for the whole system may be meant to run beside the host.
__global__ void add_pair(float *sums) {
    asm volatile("red.sys.global.add.v2.f32 [%0], {%1, %1};" ::"l"(__cvta_generic_to_global(sums)), "f"(1.0f) : "memory");
}

CASE(vector_atomic_for_the_system) {
    float *sums = pinned<float>(2);
    add_pair<<<1, 4>>>(sums);
    for (float seen = 0; seen < 4;)
        __atomic_load(sums + 1, &seen, __ATOMIC_ACQUIRE);
}

// cuBLAS

static cublasHandle_t new_handle() {
    cublasHandle_t handle;
    cublasCreate(&handle);
    return handle;
}

CASE(no_handle) {
    cublasHandle_t handle = (cublasHandle_t)0x1234;
    if (CURED) cublasCreate(&handle);
    float sum = 0;
    cublasSasum(handle, 4, counted(4), 1, &sum); // FAULT invalid-call: cublasCreate
    cublasDestroy(handle);
    RESULT(sum == 6);
}

CASE(transpose_in_place) {
    float *a = counted(4), *c = CURED ? unset<float>(4) : a;
    cublasSgeam(new_handle(), T, N, 2, 2, &one, a, 2, &zero, a, 2, c, 2); // FAULT invalid-call: second buffer
    RESULT(fetch(c, 1) == 2);
}

CASE(product_in_place) {
    float *a = counted(4), *c = CURED ? unset<float>(4) : a;
    cublasSgemm(new_handle(), N, N, 2, 2, 2, &one, a, 2, a, 2, &zero, c, 2); // WARN invalid-call: second buffer
    RESULT(fetch(c, 3) == 11);
}

CASE(sums_in_place_and_blocks_of_one_matrix) {
    cublasHandle_t handle = new_handle();
    float *a = counted(16);
    cublasSgeam(handle, N, T, 4, 4, &one, a, 4, &one, counted(16), 4, a, 4);
    cublasSaxpy(handle, 16, &one, a, 1, a, 1);
    cublasSgemm(handle, N, N, 2, 2, 2, &one, a + 2, 4, a + 8, 4, &one, a + 10, 4);
    cublasDestroy(handle);
}

CASE(no_increment) {
    float *y = zeros<float>(2);
    cublasSgemv(new_handle(), N, 2, 2, &one, counted(4), 2, counted(2), CURED ? 1 : 0, &zero, y, 1); // FAULT invalid-call: usually 1
    RESULT(fetch(y, 1) == 3);
}

CASE(pointers_on_the_host) {
    float *c = zeros<float>(4), *pointers[] = {counted(4), counted(4), c}, **list = pointers;
    if (CURED) {
        list = unset<float *>(3);
        cudaMemcpy(list, pointers, sizeof pointers, TO_DEVICE);
    }
    cublasSgemmBatched(new_handle(), N, N, 2, 2, 2, &one, list, 2, list + 1, 2, &zero, list + 2, 2, 1); // FAULT invalid-call: Copy the pointers
    RESULT(fetch(c, 3) == 11);
}

CASE(cleared_by_scaling) {
    float *values = unset<float>(4);
    if (CURED) cudaMemset(values, 0, 16);
    cublasSscal(new_handle(), 4, &zero, values, 1); // FAULT uninitialized-read: cudaMemset
    RESULT(fetch(values) == 0);
}
