// Copies and memset. One that fails is a finding, since few programs look at the error.
#include "runtime/memory.h"

#include "runtime/modules.h"

// The host's view of one end, or NULL and the reason.
static uint8_t *reach(Runtime *runtime, Rows rows, size_t width, size_t height, bool is_devices,
                      const char *which, Text *why) {
    uint64_t address = (uintptr_t)rows.start, size = rows.pitch * (height - 1) + width;
    const SimRegion *near = sim_memory_region(runtime->memory, address);
    uint8_t *bytes = sim_memory_bytes(runtime->memory, address, size);
    if (bytes)
        return bytes;
    if (near && (!sim_is_host_address(address) || region_at(runtime, rows.start)))
        *why = text_format("The %s is %s from byte %lld of a buffer that has only %s.", which,
                           text_plural(size, "byte").s, (long long)(address - near->address),
                           text_count(near->size).s);
    else if (!address)
        *why = text_format("The %s is a null pointer.", which);
    else if (!sim_is_host_address(address))
        *why = text_format("The %s has been freed.", which);
    else if (is_devices)
        *why = text_format("The %s should be on the device, but it is the host's memory.", which);
    else
        return (uint8_t *)rows.start;
    return NULL;
}

// As on a GPU, an end that is said to be the host's may be on the device.
cudaError_t memory_copy(Runtime *runtime, Rows to, Rows from, size_t width, size_t height,
                        enum cudaMemcpyKind kind) {
    if ((unsigned)kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (width == 0 || height == 0)
        return cudaSuccess;
    if (width > to.pitch || width > from.pitch) {
        runtime_blame(runtime, "A row of the copy is wider than a pitch.");
        return cudaErrorInvalidPitchValue;
    }
    Text why;
    uint8_t *target = reach(runtime, to, width, height,
                            kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice,
                            "copy's destination", &why);
    const uint8_t *source =
        target ? reach(runtime, from, width, height,
                       kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice,
                       "copy's source", &why)
               : NULL;
    if (!source)
        return runtime_blame(runtime, why.s);
    for (size_t row = 0; row < height; row++)
        memmove(target + row * to.pitch, source + row * from.pitch, width);
    return cudaSuccess;
}

EXPORT cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind) {
    WAITING_CALL(
        memory_copy(runtime, (Rows){to, to_pitch}, (Rows){from, from_pitch}, width, height, kind));
}

EXPORT cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                     size_t width, size_t height, enum cudaMemcpyKind kind,
                                     cudaStream_t stream) {
    CALL(runtime_has_stream(runtime, stream)
             ? memory_copy(runtime, (Rows){to, to_pitch}, (Rows){from, from_pitch}, width, height,
                           kind)
             : cudaErrorInvalidResourceHandle);
}

EXPORT cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

EXPORT cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size,
                                   enum cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

static Rows layer_of(struct cudaPitchedPtr box, struct cudaPos at, size_t z) {
    return (Rows){(char *)box.ptr + ((at.z + z) * box.ysize + at.y) * box.pitch + at.x, box.pitch};
}

static cudaError_t copy_box(Runtime *runtime, const struct cudaMemcpy3DParms *copy) {
    cudaError_t result = cudaSuccess;
    if (copy->srcArray || copy->dstArray)
        runtime_refuse(runtime, "cudaMemcpy3D with an array");
    for (size_t z = 0; z < copy->extent.depth && !result; z++)
        result = memory_copy(runtime, layer_of(copy->dstPtr, copy->dstPos, z),
                             layer_of(copy->srcPtr, copy->srcPos, z), copy->extent.width,
                             copy->extent.height, copy->kind);
    return result;
}

EXPORT cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy) {
    WAITING_CALL(copy_box(runtime, copy));
}

static cudaError_t copy_symbol(Runtime *runtime, const void *symbol, size_t offset,
                               const void *other, size_t size, enum cudaMemcpyKind kind,
                               bool is_target) {
    const SimRegion *region = modules_symbol(runtime, symbol);
    if (!region) {
        runtime_blame(runtime, "The symbol is no __device__ or __constant__ variable. Give its "
                               "name, with no & and no quotes.");
        return cudaErrorInvalidSymbol;
    }
    if (kind == cudaMemcpyHostToHost ||
        kind == (is_target ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice)) {
        runtime_blame(runtime, "The copy's direction does not fit a symbol.");
        return cudaErrorInvalidMemcpyDirection;
    }
    Rows own = {as_pointer(region->address + offset), size}, far = {other, size};
    return memory_copy(runtime, is_target ? own : far, is_target ? far : own, size, 1, kind);
}

EXPORT cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size,
                                      size_t offset, enum cudaMemcpyKind kind) {
    WAITING_CALL(copy_symbol(runtime, symbol, offset, from, size, kind, true));
}

EXPORT cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                        enum cudaMemcpyKind kind) {
    WAITING_CALL(copy_symbol(runtime, symbol, offset, to, size, kind, false));
}

EXPORT cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                           size_t offset, enum cudaMemcpyKind kind,
                                           cudaStream_t stream) {
    (void)stream;
    CALL(copy_symbol(runtime, symbol, offset, from, size, kind, true));
}

EXPORT cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size,
                                             size_t offset, enum cudaMemcpyKind kind,
                                             cudaStream_t stream) {
    (void)stream;
    CALL(copy_symbol(runtime, symbol, offset, to, size, kind, false));
}

static cudaError_t fill(Runtime *runtime, Rows rows, int value, size_t width, size_t height) {
    if (width == 0 || height == 0)
        return cudaSuccess;
    Text why;
    uint8_t *bytes = reach(runtime, rows, width, height, true, "memory to be set", &why);
    if (!bytes)
        return runtime_blame(runtime, why.s);
    for (size_t row = 0; row < height; row++)
        memset(bytes + row * rows.pitch, value, width);
    return cudaSuccess;
}

EXPORT cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                                     cudaStream_t stream) {
    CALL(runtime_has_stream(runtime, stream)
             ? fill(runtime, (Rows){to, pitch}, value, width, height)
             : cudaErrorInvalidResourceHandle);
}

EXPORT cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    return cudaMemset2DAsync(to, pitch, value, width, height, NULL);
}

EXPORT cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
    return cudaMemset2DAsync(to, size, value, size, 1, stream);
}

EXPORT cudaError_t cudaMemset(void *to, int value, size_t size) {
    return cudaMemsetAsync(to, value, size, NULL);
}
