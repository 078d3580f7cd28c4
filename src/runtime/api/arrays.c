// The calls for CUDA arrays, and for the texture and surface objects that read them. An array is a
// pitched buffer here, so a copy to or from one is an ordinary copy.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined.
#include "runtime/api/call.h"
#include "runtime/core/allocations.h"
#include "runtime/core/boxes.h"
#include "runtime/core/handles.h"
#include "runtime/core/textures.h"

EXPORT struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                          enum cudaChannelFormatKind kind) {
    return (struct cudaChannelFormatDesc){.x = x, .y = y, .z = z, .w = w, .f = kind};
}

EXPORT cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                                     struct cudaExtent extent, unsigned flags) {
    RETURN_OUTSIDE_CAPTURE(array && format ? arrays_make(runtime, array, *format, extent, flags)
                                           : blame_null(runtime));
}

EXPORT cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                                   size_t width, size_t height, unsigned flags) {
    struct cudaExtent extent = {.width = width, .height = height};
    return cudaMalloc3DArray(array, format, extent, flags);
}

EXPORT cudaError_t cudaFreeArray(cudaArray_t array) {
    RETURN_AFTER_FREE(arrays_free(runtime, array));
}

static cudaError_t describe_array(const Runtime *runtime, struct cudaChannelFormatDesc *format,
                                  struct cudaExtent *extent, unsigned *flags,
                                  const TexelArray *array) {
    bool is_valid = handles_check(runtime, HANDLE_ARRAY, array);
    TexelArray described = is_valid ? *array : (TexelArray){0};
    if (format)
        *format = described.format;
    if (extent)
        *extent = described.extent;
    if (flags)
        *flags = described.flags;
    return is_valid ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

EXPORT cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                                    unsigned *flags, cudaArray_t array) {
    RETURN_LOCKED(describe_array(runtime, format, extent, flags, array));
}

EXPORT cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format,
                                      cudaArray_const_t array) {
    RETURN_LOCKED(handles_check(runtime, HANDLE_ARRAY, array) ? STORE(format, array->format)
                                                              : cudaErrorInvalidResourceHandle);
}

// Copies between a window of an array and rows of other memory, which are `pitch` bytes apart.
static cudaError_t copy_window(const Runtime *runtime, ArrayWindow window, const void *rows,
                               size_t pitch) {
    CopyEnd end;
    cudaError_t error = boxes_place_window(runtime, window, &end);
    if (error)
        return error;

    void *texels = as_pointer(end.start);
    size_t array_pitch = MAX(end.pitch, window.width);
    if (window.is_written)
        return cudaMemcpy2D(texels, array_pitch, rows, pitch, window.width, window.height,
                            window.kind);
    return cudaMemcpy2D((void *)rows, pitch, texels, array_pitch, window.width, window.height,
                        window.kind);
}

EXPORT cudaError_t cudaMemcpy2DToArray(cudaArray_t array, size_t x, size_t y, const void *from,
                                       size_t pitch, size_t width, size_t height,
                                       enum cudaMemcpyKind kind) {
    ArrayWindow window = {
        .array = array,
        .is_written = true,
        .x = x,
        .width = width,
        .y = y,
        .height = height,
        .kind = kind,
    };
    RETURN_LOCKED(copy_window(runtime, window, from, pitch));
}

EXPORT cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t array, size_t x,
                                         size_t y, size_t width, size_t height,
                                         enum cudaMemcpyKind kind) {
    ArrayWindow window = {
        .array = array,
        .x = x,
        .width = width,
        .y = y,
        .height = height,
        .kind = kind,
    };
    RETURN_LOCKED(copy_window(runtime, window, to, pitch));
}

EXPORT cudaError_t cudaMemcpyToArray(cudaArray_t array, size_t x, size_t y, const void *from,
                                     size_t size, enum cudaMemcpyKind kind) {
    ArrayWindow window = {
        .array = array,
        .is_written = true,
        .x = x,
        .width = size,
        .y = y,
        .height = 1,
        .wraps = true,
        .kind = kind,
    };
    RETURN_LOCKED(copy_window(runtime, window, from, size));
}

static cudaError_t create_texture(Runtime *runtime, cudaTextureObject_t *texture,
                                  const struct cudaResourceDesc *resource,
                                  const struct cudaTextureDesc *how,
                                  const struct cudaResourceViewDesc *view) {
    if (!texture || !resource)
        return blame_null(runtime);
    if (!how)
        return blame_with(runtime, cudaErrorInvalidResourceHandle,
                          "The texture has no description of how it is read.",
                          "Pass the address of a cudaTextureDesc, which may be all zeros.");
    if (view)
        runtime_refuse(runtime, "a texture's resource view");

    uint64_t handle = 0;
    cudaError_t error = textures_make(runtime, &handle, resource, how);
    return error ? error : STORE(texture, handle);
}

EXPORT cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture,
                                           const struct cudaResourceDesc *resource,
                                           const struct cudaTextureDesc *how,
                                           const struct cudaResourceViewDesc *view) {
    RETURN_LOCKED(create_texture(runtime, texture, resource, how, view));
}

static cudaError_t create_surface(Runtime *runtime, cudaSurfaceObject_t *surface,
                                  const struct cudaResourceDesc *resource) {
    if (!surface || !resource)
        return blame_null(runtime);

    uint64_t handle = 0;
    cudaError_t error = textures_make_surface(runtime, &handle, resource);
    return error ? error : STORE(surface, handle);
}

EXPORT cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                           const struct cudaResourceDesc *resource) {
    RETURN_LOCKED(create_surface(runtime, surface, resource));
}

// A GPU gives no error for a handle that is not valid, though it may be another object's by now.
static cudaError_t destroy_object(Runtime *runtime, uint64_t handle) {
    const SimRegion *region = buffers_at(runtime, handle);
    if (region && buffer_kind(region) == BUFFER_TEXTURE)
        return allocations_free(runtime, handle, BUFFER_TEXTURE);

    if (handle)
        blame_mildly(runtime, "This object has been destroyed already, or was never made.",
                     "Destroy each texture and each surface just once.");
    return cudaSuccess;
}

EXPORT cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    RETURN_LOCKED(destroy_object(runtime, texture));
}

EXPORT cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
    RETURN_LOCKED(destroy_object(runtime, surface));
}
