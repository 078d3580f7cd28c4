// The calls that launch a kernel, or ask about one. The program names a kernel by the address of
// its stub, the host function that nvcc makes for it.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL.
#include "runtime/api/call.h"
#include "runtime/core/launches.h"
#include "runtime/core/residency.h"

// The values of cudaLaunchAttributeID are below this, with room for those of later toolkits.
enum { LAUNCH_ATTRIBUTE_BOUND = 64 };

enum { WHOLE_CARVEOUT = 100 };    // per cent
enum { SHARED_UNIT_BYTES = 128 }; // a block gets shared memory in such pieces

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

// Applies one of a launch's attributes. Those that this does not look at only tune the launch.
static cudaError_t apply_attribute(Runtime *runtime, const cudaLaunchAttribute *attribute,
                                   LaunchConfiguration *how) {
    if ((unsigned)attribute->id >= LAUNCH_ATTRIBUTE_BOUND ||
        attribute->id == cudaLaunchAttributeSynchronizationPolicy)
        return runtime_blame(runtime, "A launch has no such attribute, so the kernel never runs.",
                             "Set the id of each attribute, and make numAttrs their number.");
    if (asks_for_clusters(attribute))
        runtime_refuse(runtime, "clusters of blocks");

    if (attribute->id == cudaLaunchAttributeCooperative && attribute->val.cooperative)
        how->is_cooperative = true;
    if (attribute->id == cudaLaunchAttributeProgrammaticStreamSerialization)
        how->may_start_early = attribute->val.programmaticStreamSerializationAllowed;
    return cudaSuccess;
}

static cudaError_t launch_as_configured(Runtime *runtime, const cudaLaunchConfig_t *config,
                                        const void *stub, void **arguments) {
    if (!config)
        return blame_null(runtime);
    if (config->numAttrs && !config->attrs)
        return runtime_blame(runtime, "The launch counts attributes, but has no list of them.",
                             "Set attrs, or make numAttrs 0.");

    LaunchConfiguration how =
        configuration_of(config->gridDim, config->blockDim, config->dynamicSmemBytes);
    cudaError_t error = cudaSuccess;
    for (unsigned i = 0; i < config->numAttrs && !error; i++)
        error = apply_attribute(runtime, &config->attrs[i], &how);
    return error ? error : launch_in(runtime, config->stream, stub, &how, arguments);
}

EXPORT cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub,
                                       void **arguments) {
    RETURN_LOCKED(launch_as_configured(runtime, config, stub, arguments));
}

static size_t constant_bytes_of(const PtxModule *module) {
    size_t bytes = 0;
    for (int i = 0; i < module->variables.count; i++) {
        const PtxVariable *variable = &module->variables.items[i];
        if (variable->space == PTX_SPACE_CONST)
            bytes = ROUND_UP(bytes, MAX(variable->align, 1)) + variable->size;
    }
    return bytes;
}

static cudaError_t get_attributes(Runtime *runtime, struct cudaFuncAttributes *attributes,
                                  const void *stub) {
    const UserKernel *kernel = modules_kernel(runtime, as_address(stub));
    if (!kernel)
        return modules_blame_stub(runtime, as_address(stub));
    if (!attributes)
        return blame_null(runtime);

    // The struct's size depends on the program's toolkit, so only the fields that CUDA 12 and 13
    // both begin with are written.
    const SimKernel *linked = kernel->forms[FORM_OPTIMISED];
    memset(attributes, 0,
           offsetof(struct cudaFuncAttributes, nonPortableClusterSizeAllowed) + sizeof(int));
    attributes->constSizeBytes = constant_bytes_of(linked->module);
    attributes->sharedSizeBytes = (size_t)kernel->usage.shared_bytes;
    attributes->localSizeBytes = linked->local_bytes;
    attributes->maxThreadsPerBlock = residency_most_threads(runtime, kernel);
    attributes->numRegs = kernel->usage.registers;
    attributes->ptxVersion = linked->module->target;
    attributes->binaryVersion = 10 * runtime->gpu.major + runtime->gpu.minor;
    attributes->maxDynamicSharedSizeBytes = kernel->most_dynamic_bytes;
    attributes->preferredShmemCarveout = kernel->carveout;
    return cudaSuccess;
}

EXPORT cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub) {
    RETURN_LOCKED(get_attributes(runtime, attributes, stub));
}

static cudaError_t set_carveout(const Runtime *runtime, UserKernel *kernel, int percentage) {
    if (percentage < cudaSharedmemCarveoutDefault || percentage > WHOLE_CARVEOUT)
        return blame_mildly(runtime, text_format("The carveout cannot be %d.", percentage).s,
                            "It is a percentage, not a size: pass 0 to 100.");

    kernel->carveout = percentage;
    return cudaSuccess;
}

static cudaError_t set_attribute(Runtime *runtime, const void *stub,
                                 enum cudaFuncAttribute attribute, int value) {
    UserKernel *kernel = modules_kernel(runtime, as_address(stub));
    if (!kernel)
        return modules_blame_stub(runtime, as_address(stub));
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
        return residency_allow_shared_bytes(runtime, kernel, value);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
        return set_carveout(runtime, kernel, value);

    // The others are about clusters.
    if (attribute < cudaFuncAttributeClusterDimMustBeSet || attribute >= cudaFuncAttributeMax)
        return runtime_blame(runtime, "A kernel has no such attribute.",
                             "The attribute comes before its value, as in (kernel, "
                             "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes).");
    return cudaSuccess;
}

EXPORT cudaError_t cudaFuncSetAttribute(const void *stub, enum cudaFuncAttribute attribute,
                                        int value) {
    RETURN_LOCKED(set_attribute(runtime, stub, attribute, value));
}

static cudaError_t blame_no_threads(const Runtime *runtime) {
    return runtime_blame(runtime, "This call asks about blocks that have no threads.",
                         "Pass the number of threads in a block.");
}

static cudaError_t count_resident_blocks(Runtime *runtime, int *blocks, const void *stub,
                                         int threads, size_t shared_bytes) {
    const UserKernel *kernel = modules_kernel(runtime, as_address(stub));
    if (!kernel)
        return modules_blame_stub(runtime, as_address(stub));
    if (threads < 1)
        return blame_no_threads(runtime);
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
    bool is_valid = flags <= cudaOccupancyDisableCachingOverride;
    RETURN_LOCKED(is_valid ? count_resident_blocks(runtime, blocks, stub, threads, shared_bytes)
                           : blame_flags(runtime, flags, "cudaOccupancyDefault"));
}

// As on a GPU, this leaves out the shared memory that the system reserves for each block.
static cudaError_t share_out_memory(Runtime *runtime, size_t *bytes, const void *stub, int blocks,
                                    int threads) {
    const UserKernel *kernel = modules_kernel(runtime, as_address(stub));
    if (!kernel)
        return modules_blame_stub(runtime, as_address(stub));
    if (threads < 1)
        return blame_no_threads(runtime);
    if (blocks < 1 || blocks > residency_per_multiprocessor(runtime, kernel, threads, 0))
        return cudaErrorInvalidValue;

    int units = runtime->gpu.shared_per_sm / blocks / SHARED_UNIT_BYTES;
    int share = units * SHARED_UNIT_BYTES - kernel->usage.shared_bytes;
    return STORE(bytes, (size_t)MIN(share, kernel->most_dynamic_bytes));
}

EXPORT cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *stub,
                                                             int blocks, int threads) {
    RETURN_LOCKED(share_out_memory(runtime, bytes, stub, blocks, threads));
}
