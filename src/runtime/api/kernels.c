// The calls that launch a kernel, or ask about one. The program names a kernel by the address of
// its stub, the host function that nvcc makes for it.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL.
#include "runtime/api/call.h"
#include "runtime/core/launches.h"
#include "runtime/core/residency.h"

static Dim3 sides_of(dim3 size) {
    return (Dim3){(int)size.x, (int)size.y, (int)size.z};
}

// The configuration also gets the launch's *site*, its place in the host's code, for reports.
static LaunchConfiguration configuration_of(dim3 grid, dim3 block, size_t shared_bytes) {
    return (LaunchConfiguration){
        .grid = sides_of(grid),
        .block = sides_of(block),
        .shared_bytes = shared_bytes,
        .site = threads_take_launch_site(),
    };
}

static cudaError_t launch_in(Runtime *runtime, cudaStream_t stream, const void *stub,
                             LaunchConfiguration *how, void **arguments) {
    how->stream = threads_stream(runtime, stream);
    return launches_submit(runtime, as_address(stub), how, arguments);
}

EXPORT cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                    size_t shared_bytes, cudaStream_t stream) {
    LaunchConfiguration how = configuration_of(grid, block, shared_bytes);
    RETURN_LOCKED(launch_in(runtime, stream, stub, &how, arguments));
}

// From CUDA 13 on, a stub launches its kernel with this.
// NOLINTBEGIN(bugprone-reserved-identifier): nvcc's name
EXPORT __typeof__(cudaLaunchKernel) __cudaLaunchKernel;
cudaError_t __cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(stub, grid, block, arguments, shared_bytes, stream);
}
// NOLINTEND(bugprone-reserved-identifier)

EXPORT cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block,
                                               void **arguments, size_t shared_bytes,
                                               cudaStream_t stream) {
    LaunchConfiguration how = configuration_of(grid, block, shared_bytes);
    how.is_cooperative = true;
    RETURN_LOCKED(launch_in(runtime, stream, stub, &how, arguments));
}

static bool asks_for_clusters(const cudaLaunchAttribute *attribute) {
    if (attribute->id != cudaLaunchAttributeClusterDimension)
        return false;

    const cudaLaunchAttributeValue *value = &attribute->val;
    return value->clusterDim.x * value->clusterDim.y * value->clusterDim.z > 1;
}

// The attributes that this does not look at only tune a launch.
EXPORT cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub,
                                       void **arguments) {
    LaunchConfiguration how =
        configuration_of(config->gridDim, config->blockDim, config->dynamicSmemBytes);
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == cudaLaunchAttributeCooperative && attribute->val.cooperative)
            how.is_cooperative = true;
        if (asks_for_clusters(attribute))
            runtime_refuse(entry_begin(), "clusters of blocks");
    }
    RETURN_LOCKED(launch_in(runtime, config->stream, stub, &how, arguments));
}

static cudaError_t get_attributes(Runtime *runtime, struct cudaFuncAttributes *attributes,
                                  const void *stub) {
    const UserKernel *kernel = modules_kernel(runtime, as_address(stub));
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    if (!attributes)
        return cudaErrorInvalidValue;

    // The struct's size depends on the program's toolkit, so only the fields that CUDA 12 and 13
    // both begin with are written.
    const SimKernel *linked = kernel->forms[FORM_OPTIMISED];
    memset(attributes, 0, offsetof(struct cudaFuncAttributes, clusterDimMustBeSet));
    attributes->sharedSizeBytes = (size_t)kernel->usage.shared_bytes;
    attributes->localSizeBytes = linked->local_bytes;
    attributes->maxThreadsPerBlock = residency_most_threads(runtime, kernel);
    attributes->numRegs = kernel->usage.registers;
    attributes->ptxVersion = linked->module->target;
    attributes->binaryVersion = 10 * runtime->gpu.major + runtime->gpu.minor;
    attributes->maxDynamicSharedSizeBytes = kernel->most_dynamic_bytes;
    attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
    return cudaSuccess;
}

EXPORT cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub) {
    RETURN_LOCKED(get_attributes(runtime, attributes, stub));
}

static cudaError_t set_attribute(Runtime *runtime, const void *stub,
                                 enum cudaFuncAttribute attribute, int value) {
    UserKernel *kernel = modules_kernel(runtime, as_address(stub));
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) // the others are only hints
        return cudaSuccess;
    return residency_allow_shared_bytes(runtime, kernel, value);
}

EXPORT cudaError_t cudaFuncSetAttribute(const void *stub, enum cudaFuncAttribute attribute,
                                        int value) {
    RETURN_LOCKED(set_attribute(runtime, stub, attribute, value));
}

static cudaError_t count_resident_blocks(Runtime *runtime, int *blocks, const void *stub,
                                         int threads, size_t shared_bytes) {
    const UserKernel *kernel = modules_kernel(runtime, as_address(stub));
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    if (threads < 1)
        return cudaErrorInvalidValue;
    if (shared_bytes > (size_t)kernel->most_dynamic_bytes)
        return STORE(blocks, 0);
    return STORE(blocks, residency_per_multiprocessor(runtime, kernel, threads, shared_bytes));
}

EXPORT cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub,
                                                                 int threads, size_t shared_bytes) {
    RETURN_LOCKED(count_resident_blocks(runtime, blocks, stub, threads, shared_bytes));
}

EXPORT cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *stub, int threads, size_t shared_bytes, unsigned flags) {
    (void)flags;
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, shared_bytes);
}
