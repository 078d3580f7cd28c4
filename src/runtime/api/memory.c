// The calls that allocate, free and describe memory: plain, pitched, managed, pinned and
// registered. The host and the device reach the last three at the same address, so their flags
// change nothing.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL.
#include "runtime/api/call.h"
#include "runtime/core/allocations.h"
#include "runtime/core/modules.h"
#include "runtime/core/pool.h"

// `pitch` is the bytes from one row to the next, or 0 for a buffer that has no rows.
static cudaError_t allocate(Runtime *runtime, void **pointer, size_t size, BufferKind kind,
                            size_t pitch) {
    if (!pointer)
        return cudaErrorInvalidValue;

    uint64_t address;
    cudaError_t error = allocations_make(runtime, &address, size, kind, pitch);
    *pointer = as_pointer(address);
    return error;
}

EXPORT cudaError_t cudaMalloc(void **pointer, size_t size) {
    RETURN_OUTSIDE_CAPTURE(allocate(runtime, pointer, size, BUFFER_DEVICE, 0));
}

static cudaError_t allocate_in(Runtime *runtime, cudaStream_t stream, void **pointer, size_t size) {
    if (!pointer)
        return cudaErrorInvalidValue;

    uint64_t address;
    cudaError_t error = pool_allocate(runtime, &address, size, threads_stream(runtime, stream));
    *pointer = as_pointer(address);
    return error;
}

EXPORT cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    RETURN_LOCKED(allocate_in(runtime, stream, pointer, size));
}

static cudaError_t allocate_rows(Runtime *runtime, void **pointer, size_t *pitch, size_t width,
                                 size_t height) {
    if (!pitch)
        return cudaErrorInvalidValue;

    *pitch = ROUND_UP(width, PITCH_ALIGNMENT);
    return allocate(runtime, pointer, *pitch * height, BUFFER_DEVICE, *pitch);
}

EXPORT cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    RETURN_OUTSIDE_CAPTURE(allocate_rows(runtime, pointer, pitch, width, height));
}

EXPORT cudaError_t cudaMalloc3D(struct cudaPitchedPtr *box, struct cudaExtent extent) {
    *box = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return cudaMallocPitch(&box->ptr, &box->pitch, extent.width, extent.height * extent.depth);
}

EXPORT cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    (void)flags;
    RETURN_OUTSIDE_CAPTURE(allocate(runtime, pointer, size, BUFFER_MANAGED, 0));
}

EXPORT cudaError_t cudaMallocHost(void **pointer, size_t size) {
    RETURN_OUTSIDE_CAPTURE(allocate(runtime, pointer, size, BUFFER_PINNED, 0));
}

EXPORT cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    (void)flags;
    return cudaMallocHost(pointer, size);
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

EXPORT cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    (void)flags;
    RETURN_OUTSIDE_CAPTURE(allocations_register(runtime, as_address(pointer), size));
}

EXPORT cudaError_t cudaHostUnregister(void *pointer) {
    uint64_t address = as_address(pointer);
    RETURN_LOCKED(buffers_at(runtime, address)
                      ? allocations_free(runtime, address, BUFFER_REGISTERED)
                      : cudaErrorHostMemoryNotRegistered);
}

EXPORT cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
    (void)flags;
    RETURN_LOCKED(buffers_at(runtime, as_address(host)) ? STORE(device, host)
                                                        : cudaErrorInvalidValue);
}

static cudaError_t get_sizes(const Runtime *runtime, size_t *left, size_t *total) {
    if (total)
        *total = runtime->gpu.global_bytes;
    if (left)
        *left = runtime->gpu.global_bytes - sim_memory_used(runtime->memory);
    return total && left ? cudaSuccess : cudaErrorInvalidValue;
}

EXPORT cudaError_t cudaMemGetInfo(size_t *left, size_t *total) {
    RETURN_LOCKED(get_sizes(runtime, left, total));
}

static enum cudaMemoryType memory_type_of(const SimRegion *region) {
    if (!region)
        return cudaMemoryTypeUnregistered;
    if (buffer_is_on_device(region))
        return cudaMemoryTypeDevice;

    BufferKind kind = buffer_kind(region);
    bool is_pinned = kind == BUFFER_PINNED || kind == BUFFER_REGISTERED;
    return is_pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
}

static cudaError_t describe_pointer(const Runtime *runtime,
                                    struct cudaPointerAttributes *attributes, uint64_t address) {
    if (!attributes)
        return cudaErrorInvalidValue;

    const SimRegion *region = buffers_at(runtime, address);
    attributes->type = memory_type_of(region);
    attributes->device = region ? 0 : cudaInvalidDeviceId;
    attributes->devicePointer = region ? as_pointer(address) : NULL;
    attributes->hostPointer = sim_is_host_address(address) ? as_pointer(address) : NULL;
    return cudaSuccess;
}

EXPORT cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                            const void *pointer) {
    RETURN_LOCKED(describe_pointer(runtime, attributes, as_address(pointer)));
}

static cudaError_t get_symbol_address(const Runtime *runtime, void **pointer, const void *symbol) {
    const SimRegion *variable = modules_symbol(runtime, as_address(symbol));
    return variable ? STORE(pointer, as_pointer(variable->address)) : cudaErrorInvalidSymbol;
}

EXPORT cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    RETURN_LOCKED(get_symbol_address(runtime, pointer, symbol));
}

static cudaError_t get_symbol_size(const Runtime *runtime, size_t *size, const void *symbol) {
    const SimRegion *variable = modules_symbol(runtime, as_address(symbol));
    return variable ? STORE(size, variable->size) : cudaErrorInvalidSymbol;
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
