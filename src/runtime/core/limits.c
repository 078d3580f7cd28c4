// The first values, the bounds and the rounding are those that an H200 showed. Only the stack and
// the heap matter to the simulator. The other limits are kept so that a program can read them back.
#include "runtime/core/limits.h"

#include "runtime/core/attributes.h"
#include "runtime/core/blame.h"

enum {
    DEFAULT_STACK_BYTES = 1024,
    MOST_STACK_BYTES = 512 * 1024,

    DEFAULT_HEAP_BYTES = 8 << 20,
    LEAST_HEAP_BYTES = 4 << 20,
    HEAP_ALIGNMENT = 64 * 1024,

    PRINTF_BYTES_PER_THREAD = 32, // at first, for each thread that the GPU can hold
    LEAST_PRINTF_BYTES = 512 * 1024,
    PRINTF_ALIGNMENT = 256,

    DEFAULT_SYNC_DEPTH = 2,
    DEFAULT_PENDING_LAUNCHES = 2048,
    DEFAULT_FETCH_BYTES = 64,
    MOST_FETCH_BYTES = 128,
};

// From this compute capability on, a kernel cannot wait for the kernels that it has launched.
enum { MAJOR_WITHOUT_SYNC_DEPTH = 9 };

void limits_reset(Runtime *runtime) {
    uint64_t *limits = runtime->limits;
    int threads = runtime->gpu.multiprocessors * runtime->gpu.threads_per_sm;
    limits[cudaLimitStackSize] = DEFAULT_STACK_BYTES;
    limits[cudaLimitPrintfFifoSize] = (uint64_t)threads * PRINTF_BYTES_PER_THREAD;
    limits[cudaLimitMallocHeapSize] = DEFAULT_HEAP_BYTES;
    limits[cudaLimitDevRuntimeSyncDepth] = DEFAULT_SYNC_DEPTH;
    limits[cudaLimitDevRuntimePendingLaunchCount] = DEFAULT_PENDING_LAUNCHES;
    limits[cudaLimitMaxL2FetchGranularity] = DEFAULT_FETCH_BYTES;
    limits[cudaLimitPersistingL2CacheSize] = 0;
    runtime->has_printed = false;
}

static cudaError_t check_supported(const Runtime *runtime, enum cudaLimit limit) {
    if ((unsigned)limit > cudaLimitPersistingL2CacheSize)
        return cudaErrorInvalidValue;
    if (limit == cudaLimitDevRuntimeSyncDepth && runtime->gpu.major >= MAJOR_WITHOUT_SYNC_DEPTH)
        return cudaErrorUnsupportedLimit;
    return cudaSuccess;
}

cudaError_t limits_get(const Runtime *runtime, enum cudaLimit limit, uint64_t *value) {
    cudaError_t error = check_supported(runtime, limit);
    if (!error)
        *value = runtime->limits[limit];
    return error;
}

static cudaError_t check_value(const Runtime *runtime, enum cudaLimit limit, uint64_t value) {
    const char *set_it_early = "Set it before the first launch.";
    if (limit == cudaLimitStackSize && value >= MOST_STACK_BYTES)
        return runtime_blame(runtime, "A thread's stack must be under 512 KiB.", "Ask for less.");
    if (limit == cudaLimitMallocHeapSize && runtime->kernel_heap)
        return runtime_blame(
            runtime, "The heap's size can't change once a kernel has used the heap.", set_it_early);
    if (limit == cudaLimitPrintfFifoSize && runtime->has_printed)
        return blame_mildly(runtime,
                            "The size of printf's buffer can't change once a kernel has printed.",
                            set_it_early);
    if (limit == cudaLimitMaxL2FetchGranularity && value > MOST_FETCH_BYTES)
        return blame_mildly(runtime, "The L2 cache fetches at most 128 bytes at a time.",
                            "Ask for 32, 64 or 128.");

    // How much of the cache can be set aside depends on the card, so a program may try too much.
    int most_persisting = attributes_value(&runtime->gpu, cudaDevAttrMaxPersistingL2CacheSize);
    if (limit == cudaLimitPersistingL2CacheSize && value > (uint64_t)most_persisting)
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

static uint64_t rounded(enum cudaLimit limit, uint64_t value) {
    switch (limit) {
    case cudaLimitStackSize: return ROUND_UP(value, STACK_ALIGNMENT);
    case cudaLimitPrintfFifoSize: return MAX(ROUND_UP(value, PRINTF_ALIGNMENT), LEAST_PRINTF_BYTES);
    case cudaLimitMallocHeapSize: return MAX(ROUND_UP(value, HEAP_ALIGNMENT), LEAST_HEAP_BYTES);
    default: return value;
    }
}

cudaError_t limits_set(Runtime *runtime, enum cudaLimit limit, uint64_t value) {
    cudaError_t error = check_supported(runtime, limit);
    if (!error)
        error = check_value(runtime, limit, value);
    if (!error)
        runtime->limits[limit] = rounded(limit, value);
    return error;
}
