// The one device, as its profile describes it, and what its kernels take of it.
#include "runtime/modules.h"
#include "runtime/order.h"
#include "runtime/streams.h"

static cudaError_t check_device(int device) {
    return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

EXPORT cudaError_t cudaGetDeviceCount(int *count) {
    CALL(GIVE(count, 1));
}

EXPORT cudaError_t cudaGetDevice(int *device) {
    CALL(GIVE(device, 0));
}

EXPORT cudaError_t cudaSetDevice(int device) {
    CALL(check_device(device));
}

EXPORT cudaError_t cudaDeviceSynchronize(void) {
    WAITING_CALL((order_wait_for_all(runtime), cudaSuccess));
}

static cudaError_t reset(Runtime *runtime) {
    order_wait_for_all(runtime);
    modules_reset(runtime);
    streams_reset(runtime);
    cudaGetLastError();
    return cudaSuccess;
}

// After a fault in a kernel, only a new process can use the device: a reset does not help.
EXPORT cudaError_t cudaDeviceReset(void) {
    WAITING_CALL(reset(runtime));
}

// Settings for caches, schedulers and profilers that are not here. Their arguments are not read.
#define NO_EFFECT(name)                                                                            \
    EXPORT cudaError_t no_effect_##name(void) __asm__(#name);                                      \
    cudaError_t no_effect_##name(void) {                                                           \
        CALL(cudaSuccess);                                                                         \
    }
NO_EFFECT(cudaSetDeviceFlags)
NO_EFFECT(cudaDeviceSetCacheConfig)
NO_EFFECT(cudaDeviceSetSharedMemConfig)
NO_EFFECT(cudaFuncSetCacheConfig)
NO_EFFECT(cudaFuncSetSharedMemConfig)
NO_EFFECT(cudaStreamSetAttribute)
NO_EFFECT(cudaStreamSetAttribute_ptsz)
NO_EFFECT(cudaCtxResetPersistingL2Cache)
NO_EFFECT(cudaMemPoolSetAttribute)
NO_EFFECT(cudaMemPoolTrimTo)
NO_EFFECT(cudaGraphUpload)
NO_EFFECT(cudaGraphUpload_ptsz)
NO_EFFECT(cudaGLSetGLDevice)
NO_EFFECT(cudaProfilerStart)
NO_EFFECT(cudaProfilerStop)

EXPORT cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    CALL(device ? cudaErrorInvalidDevice : GIVE(pool, as_pointer(1)));
}

EXPORT cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference) {
    CALL(GIVE(preference, cudaFuncCachePreferNone));
}

static cudaError_t set_limit(Runtime *runtime, enum cudaLimit limit, size_t value) {
    enum { MOST_STACK_BYTES = 512 * 1024 };
    if ((unsigned)limit >= COUNT_OF(runtime->limits))
        return cudaErrorUnsupportedLimit;
    if (limit == cudaLimitStackSize && value >= MOST_STACK_BYTES)
        return runtime_blame(runtime, "A thread's stack must be under 512 KiB.", "Ask for less.");
    if (limit == cudaLimitMallocHeapSize && runtime->heap)
        return runtime_blame(runtime,
                             "The heap's size can't change once a kernel has used the heap.",
                             "Set it before the first launch.");
    runtime->limits[limit] = limit == cudaLimitStackSize ? ROUND_UP(value, 16) : value;
    return cudaSuccess;
}

EXPORT cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    CALL(set_limit(runtime, limit, value));
}

EXPORT cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    CALL((unsigned)limit < COUNT_OF(runtime->limits) ? GIVE(value, runtime->limits[limit])
                                                     : cudaErrorUnsupportedLimit);
}

EXPORT cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    CALL(((void)GIVE(least, 0), (void)GIVE(greatest, HIGHEST_PRIORITY), cudaSuccess));
}

EXPORT cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    CALL(device || peer ? cudaErrorInvalidDevice : GIVE(can, 0));
}

// For cudaGetDeviceProperties, which assets/prelude/properties.c has.
EXPORT const char *warpglass_device_name(void);
const char *warpglass_device_name(void) {
    Runtime *runtime = runtime_enter();
    runtime_leave(runtime, cudaSuccess);
    return runtime->gpu.name;
}

// A program calls this in place of a function that is not here: see programs/toolchain/compile.c.
EXPORT void warpglass_refuse(const char *message);
void warpglass_refuse(const char *message) {
    Error error;
    error_set(&error, ERROR_UNSUPPORTED, "%s", message);
    runtime_stop(runtime_enter(), &error);
}

// The fields that CUDA 12 and 13 both begin with.
static cudaError_t describe(const Runtime *runtime, const UserKernel *kernel,
                            struct cudaFuncAttributes *it) {
    if (!kernel || !it)
        return kernel ? cudaErrorInvalidValue : cudaErrorInvalidDeviceFunction;
    const SimKernel *linked = kernel->forms[FORM_OPTIMISED];
    memset(it, 0, offsetof(struct cudaFuncAttributes, clusterDimMustBeSet));
    it->sharedSizeBytes = (size_t)kernel->usage.shared_bytes;
    it->localSizeBytes = linked->local_bytes;
    it->maxThreadsPerBlock = modules_most_threads(runtime, kernel);
    it->numRegs = kernel->usage.registers;
    it->ptxVersion = linked->module->target;
    it->binaryVersion = 10 * runtime->gpu.major + runtime->gpu.minor;
    it->maxDynamicSharedSizeBytes = kernel->most_dynamic_bytes;
    it->preferredShmemCarveout = -1;
    return cudaSuccess;
}

EXPORT cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub) {
    CALL(describe(runtime, modules_kernel(runtime, stub), attributes));
}

static cudaError_t change(const Runtime *runtime, UserKernel *kernel,
                          enum cudaFuncAttribute attribute, int value) {
    if (!kernel || attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return kernel ? cudaSuccess : cudaErrorInvalidDeviceFunction;
    if (value < 0 || value > runtime->gpu.shared_on_request - kernel->usage.shared_bytes)
        return cudaErrorInvalidValue;
    kernel->most_dynamic_bytes = value;
    return cudaSuccess;
}

EXPORT cudaError_t cudaFuncSetAttribute(const void *stub, enum cudaFuncAttribute attribute,
                                        int value) {
    CALL(change(runtime, modules_kernel(runtime, stub), attribute, value));
}

static cudaError_t count_blocks(const Runtime *runtime, int *blocks, const UserKernel *kernel,
                                int threads, size_t shared_bytes) {
    if (!kernel || threads < 1)
        return kernel ? cudaErrorInvalidValue : cudaErrorInvalidDeviceFunction;
    return GIVE(
        blocks,
        shared_bytes > (size_t)kernel->most_dynamic_bytes
            ? 0
            : occupancy_of(&runtime->gpu, kernel->usage, threads, (uint32_t)shared_bytes).blocks);
}

EXPORT cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub,
                                                                 int threads, size_t shared_bytes) {
    CALL(count_blocks(runtime, blocks, modules_kernel(runtime, stub), threads, shared_bytes));
}

EXPORT cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *stub, int threads, size_t shared_bytes, unsigned flags) {
    (void)flags;
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, shared_bytes);
}
