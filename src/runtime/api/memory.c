// The calls that allocate, free and describe memory: plain, pitched, managed, pinned and
// registered. The host and the device reach the last three at the same address, so their flags
// are only checked, and kept for cudaHostGetFlags.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL.
#include "runtime/api/call.h"
#include "runtime/core/allocations.h"
#include "runtime/core/mempools.h"
#include "runtime/core/modules.h"
#include "runtime/core/pitches.h"
#include "runtime/core/pool.h"

// `pitch` is the bytes from one row to the next, or 0 for a buffer that has no rows.
static cudaError_t allocate(Runtime *runtime, void **pointer, size_t size, BufferKind kind,
                            size_t pitch) {
    if (!pointer)
        return blame_null(runtime);

    uint64_t address;
    cudaError_t error = allocations_make(runtime, &address, size, kind, pitch);
    *pointer = as_pointer(address);
    return error;
}

EXPORT cudaError_t cudaMalloc(void **pointer, size_t size) {
    RETURN_OUTSIDE_CAPTURE(allocate(runtime, pointer, size, BUFFER_DEVICE, 0));
}

static cudaError_t allocate_from_pool(Runtime *runtime, void **pointer, size_t size,
                                      PoolHandle pool, cudaStream_t stream) {
    if (!pointer)
        return blame_null(runtime);
    *pointer = NULL;
    if (!mempools_find(runtime, pool))
        return cudaErrorInvalidValue;

    uint64_t address;
    cudaError_t error = pool_allocate(runtime, &address, size, threads_stream(runtime, stream));
    *pointer = as_pointer(address);
    if (address) {
        buffers_set_detail(runtime, address, pool);
        mempools_add_use(runtime->mempools, pool, size);
    }
    return error;
}

EXPORT cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    RETURN_LOCKED(allocate_from_pool(runtime, pointer, size, runtime->mempools->current, stream));
}

EXPORT cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                           cudaStream_t stream) {
    RETURN_LOCKED(allocate_from_pool(runtime, pointer, size, as_address(pool), stream));
}

static cudaError_t allocate_rows(Runtime *runtime, void **pointer, size_t *pitch, size_t width,
                                 size_t height) {
    if (!pointer || !pitch)
        return blame_null(runtime);

    size_t size;
    *pointer = NULL;
    *pitch = height ? ROUND_UP(width, PITCH_ALIGNMENT) : 0;
    if (__builtin_mul_overflow(*pitch, height, &size) || (height && *pitch < width))
        return cudaErrorInvalidValue;

    cudaError_t error = allocate(runtime, pointer, size, BUFFER_DEVICE, *pitch);
    if (!error)
        pitches_note_allocation(runtime, as_address(*pointer), width);
    return error;
}

EXPORT cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    RETURN_OUTSIDE_CAPTURE(allocate_rows(runtime, pointer, pitch, width, height));
}

static cudaError_t allocate_box(Runtime *runtime, struct cudaPitchedPtr *box,
                                struct cudaExtent extent) {
    if (!box)
        return blame_null(runtime);

    size_t rows;
    *box = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows))
        return cudaErrorInvalidValue;
    return allocate_rows(runtime, &box->ptr, &box->pitch, extent.width, rows);
}

EXPORT cudaError_t cudaMalloc3D(struct cudaPitchedPtr *box, struct cudaExtent extent) {
    RETURN_OUTSIDE_CAPTURE(allocate_box(runtime, box, extent));
}

static cudaError_t refuse_flags(const Runtime *runtime, void **pointer, unsigned flags,
                                const char *allowed) {
    if (pointer)
        *pointer = NULL;
    return blame_flags(runtime, flags, allowed);
}

EXPORT cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    bool is_valid = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost;
    RETURN_OUTSIDE_CAPTURE(is_valid ? allocate(runtime, pointer, size, BUFFER_MANAGED, 0)
                                    : refuse_flags(runtime, pointer, flags, "cudaMemAttachGlobal"));
}

// With one space of addresses, all pinned memory is portable and mapped.
static cudaError_t allocate_pinned(Runtime *runtime, void **pointer, size_t size, unsigned flags) {
    const unsigned implied = cudaHostAllocPortable | cudaHostAllocMapped;
    if (flags & ~(implied | cudaHostAllocWriteCombined))
        return refuse_flags(runtime, pointer, flags,
                            "cudaHostAllocDefault, or flags such as cudaHostAllocMapped");

    cudaError_t error = allocate(runtime, pointer, size, BUFFER_PINNED, 0);
    if (!error && size)
        buffers_set_detail(runtime, as_address(*pointer), flags | implied);
    return error;
}

EXPORT cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    RETURN_OUTSIDE_CAPTURE(allocate_pinned(runtime, pointer, size, flags));
}

EXPORT cudaError_t cudaMallocHost(void **pointer, size_t size) {
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

EXPORT cudaError_t cudaFree(void *pointer) {
    RETURN_AFTER_FREE(pool_free(runtime, as_address(pointer)));
}

EXPORT cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    RETURN_LOCKED(
        pool_free_in_stream(runtime, as_address(pointer), threads_stream(runtime, stream)));
}

EXPORT cudaError_t cudaFreeHost(void *pointer) {
    RETURN_AFTER_FREE(allocations_free(runtime, as_address(pointer), BUFFER_PINNED));
}

static cudaError_t register_memory(Runtime *runtime, uint64_t address, size_t size,
                                   unsigned flags) {
    const unsigned known = cudaHostRegisterPortable | cudaHostRegisterMapped |
                           cudaHostRegisterIoMemory | cudaHostRegisterReadOnly;
    if (flags & ~known)
        return blame_flags(runtime, flags,
                           "cudaHostRegisterDefault, or flags such as cudaHostRegisterMapped");

    cudaError_t error = allocations_register(runtime, address, size);
    if (!error)
        buffers_set_detail(runtime, address, flags | cudaHostRegisterMapped);
    return error;
}

EXPORT cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    RETURN_OUTSIDE_CAPTURE(register_memory(runtime, as_address(pointer), size, flags));
}

// A program may unregister a buffer in case it was registered, so that failure is not reported.
static cudaError_t unregister_memory(Runtime *runtime, uint64_t address) {
    if (!address)
        return cudaErrorInvalidValue;
    if (!buffers_at(runtime, address))
        return cudaErrorHostMemoryNotRegistered;
    return allocations_free(runtime, address, BUFFER_REGISTERED);
}

EXPORT cudaError_t cudaHostUnregister(void *pointer) {
    RETURN_LOCKED(unregister_memory(runtime, as_address(pointer)));
}

static bool is_pinned(const SimRegion *region) {
    return region &&
           (buffer_kind(region) == BUFFER_PINNED || buffer_kind(region) == BUFFER_REGISTERED);
}

// Programs make these two calls to learn whether memory is pinned, so other memory is not reported.

static cudaError_t get_device_pointer(const Runtime *runtime, void **device, void *host,
                                      unsigned flags) {
    if (!device)
        return blame_null(runtime);
    if (!host)
        return cudaErrorInvalidValue;
    if (flags)
        return refuse_flags(runtime, device, flags, "0");

    const SimRegion *region = buffers_at(runtime, as_address(host));
    *device = region && !buffer_is_on_device(region) ? host : NULL;
    return *device ? cudaSuccess : cudaErrorInvalidValue;
}

EXPORT cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
    RETURN_LOCKED(get_device_pointer(runtime, device, host, flags));
}

static cudaError_t get_host_flags(const Runtime *runtime, unsigned *flags, const void *host) {
    const SimRegion *region = buffers_at(runtime, as_address(host));
    return is_pinned(region) ? STORE(flags, buffer_detail(region)) : cudaErrorInvalidValue;
}

EXPORT cudaError_t cudaHostGetFlags(unsigned *flags, void *host) {
    RETURN_LOCKED(get_host_flags(runtime, flags, host));
}

static cudaError_t get_sizes(const Runtime *runtime, size_t *left, size_t *total) {
    if (total)
        *total = runtime->gpu.global_bytes;
    if (left)
        *left = runtime->gpu.global_bytes - sim_memory_used(runtime->memory);
    return cudaSuccess;
}

EXPORT cudaError_t cudaMemGetInfo(size_t *left, size_t *total) {
    RETURN_LOCKED(get_sizes(runtime, left, total));
}

static enum cudaMemoryType memory_type_of(const SimRegion *region) {
    if (!region)
        return cudaMemoryTypeUnregistered;
    if (buffer_is_on_device(region))
        return cudaMemoryTypeDevice;
    return is_pinned(region) ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
}

static cudaError_t describe_pointer(const Runtime *runtime,
                                    struct cudaPointerAttributes *attributes, uint64_t address) {
    if (!attributes)
        return blame_null(runtime);

    const SimRegion *region = buffers_at(runtime, address);
    attributes->type = memory_type_of(region);
    attributes->device = region ? 0 : cudaInvalidDeviceId;
    attributes->devicePointer = region ? as_pointer(address) : NULL;
    attributes->hostPointer = buffer_is_on_device(region) ? NULL : as_pointer(address);
    return cudaSuccess;
}

EXPORT cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                            const void *pointer) {
    RETURN_LOCKED(describe_pointer(runtime, attributes, as_address(pointer)));
}

static cudaError_t get_symbol_address(const Runtime *runtime, void **pointer, const void *symbol) {
    const SimRegion *variable = modules_symbol(runtime, as_address(symbol));
    return variable ? STORE(pointer, as_pointer(variable->address)) : modules_blame_symbol(runtime);
}

EXPORT cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    RETURN_LOCKED(get_symbol_address(runtime, pointer, symbol));
}

static cudaError_t get_symbol_size(const Runtime *runtime, size_t *size, const void *symbol) {
    const SimRegion *variable = modules_symbol(runtime, as_address(symbol));
    return variable ? STORE(size, variable->size) : modules_blame_symbol(runtime);
}

EXPORT cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    RETURN_LOCKED(get_symbol_size(runtime, size, symbol));
}

// Managed memory is in one place here, so a hint on where to keep it only has its range checked.
static cudaError_t take_hint(const void *pointer, size_t size) {
    RETURN_LOCKED(allocations_check_managed(runtime, as_address(pointer), size));
}

// Defines such a call. Its arguments after the first two differ between CUDA 12 and 13, so it has a
// name of its own in C, and need not match CUDA's declaration.
#define MANAGED_HINT(name)                                                                         \
    EXPORT cudaError_t hint_##name(const void *pointer, size_t size) __asm__(#name);               \
    cudaError_t hint_##name(const void *pointer, size_t size) {                                    \
        return take_hint(pointer, size);                                                           \
    }
MANAGED_HINT(cudaMemPrefetchAsync)
MANAGED_HINT(cudaMemPrefetchAsync_v2)
MANAGED_HINT(cudaMemAdvise)
MANAGED_HINT(cudaMemAdvise_v2)

EXPORT cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                            unsigned flags) {
    (void)stream;
    (void)flags;
    return take_hint(pointer, size);
}
