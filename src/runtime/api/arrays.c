// The calls for CUDA arrays, and for the texture and surface objects that read them. An array is a
// pitched buffer here, so a copy to or from one is an ordinary copy.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined.
#include "runtime/api/call.h"
#include "runtime/core/allocations.h"
#include "runtime/core/textures.h"

EXPORT struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                          enum cudaChannelFormatKind kind) {
    return (struct cudaChannelFormatDesc){.x = x, .y = y, .z = z, .w = w, .f = kind};
}

EXPORT cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                                     struct cudaExtent extent, unsigned flags) {
    RETURN_OUTSIDE_CAPTURE(arrays_make(runtime, array, *format, extent, flags));
}

EXPORT cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                                   size_t width, size_t height, unsigned flags) {
    struct cudaExtent extent = {.width = width, .height = height};
    return cudaMalloc3DArray(array, format, extent, flags);
}

EXPORT cudaError_t cudaFreeArray(cudaArray_t array) {
    RETURN_AFTER_FREE(arrays_free(runtime, array));
}

static cudaError_t describe_array(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                                  unsigned *flags, const TexelArray *array) {
    if (!array)
        return cudaErrorInvalidResourceHandle;

    if (format)
        *format = array->format;
    if (extent)
        *extent = array->extent;
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

EXPORT cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                                    unsigned *flags, cudaArray_t array) {
    RETURN_LOCKED(describe_array(format, extent, flags, array));
}

EXPORT cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format,
                                      cudaArray_const_t array) {
    RETURN_LOCKED(array ? STORE(format, array->format) : cudaErrorInvalidResourceHandle);
}

// Returns the device's pointer to byte x of row y. For no array it is NULL, which the copy reports.
static void *pointer_into(const TexelArray *array, size_t x, size_t y) {
    return array ? as_pointer(array->texels + y * array->pitch + x) : NULL;
}

EXPORT cudaError_t cudaMemcpy2DToArray(cudaArray_t array, size_t x, size_t y, const void *from,
                                       size_t pitch, size_t width, size_t height,
                                       enum cudaMemcpyKind kind) {
    size_t array_pitch = array ? array->pitch : width;
    return cudaMemcpy2D(pointer_into(array, x, y), array_pitch, from, pitch, width, height, kind);
}

EXPORT cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t array, size_t x,
                                         size_t y, size_t width, size_t height,
                                         enum cudaMemcpyKind kind) {
    size_t array_pitch = array ? array->pitch : width;
    return cudaMemcpy2D(to, pitch, pointer_into(array, x, y), array_pitch, width, height, kind);
}

EXPORT cudaError_t cudaMemcpyToArray(cudaArray_t array, size_t x, size_t y, const void *from,
                                     size_t size, enum cudaMemcpyKind kind) {
    return cudaMemcpy(pointer_into(array, x, y), from, size, kind);
}

// Describes the memory behind a texture as if it were an array, whatever it is.
static TexelArray storage_of(Runtime *runtime, const struct cudaResourceDesc *resource) {
    if (resource->resType == cudaResourceTypeArray)
        return resource->res.array.array ? *resource->res.array.array : (TexelArray){0};

    if (resource->resType == cudaResourceTypePitch2D)
        return (TexelArray){
            .format = resource->res.pitch2D.desc,
            .texels = as_address(resource->res.pitch2D.devPtr),
            .width = resource->res.pitch2D.width,
            .height = resource->res.pitch2D.height,
            .depth = 1,
            .pitch = resource->res.pitch2D.pitchInBytes,
        };

    if (resource->resType != cudaResourceTypeLinear)
        runtime_refuse(runtime, "mipmapped textures");
    size_t size = resource->res.linear.sizeInBytes;
    return (TexelArray){
        .format = resource->res.linear.desc,
        .texels = as_address(resource->res.linear.devPtr),
        .width = size / MAX(arrays_texel_bytes(resource->res.linear.desc), 1),
        .height = 1,
        .depth = 1,
        .pitch = size,
    };
}

static cudaError_t create_texture(Runtime *runtime, cudaTextureObject_t *texture,
                                  const struct cudaResourceDesc *resource,
                                  const struct cudaTextureDesc *how,
                                  const struct cudaResourceViewDesc *view) {
    if (view)
        runtime_refuse(runtime, "a texture's resource view");

    TexelArray storage = storage_of(runtime, resource);
    uint64_t handle = 0;
    cudaError_t error = textures_make(runtime, &handle, &storage, how);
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
    bool is_array = resource->resType == cudaResourceTypeArray;
    uint64_t handle = 0;
    cudaError_t error =
        textures_make_surface(runtime, &handle, is_array ? resource->res.array.array : NULL);
    return error ? error : STORE(surface, handle);
}

EXPORT cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                           const struct cudaResourceDesc *resource) {
    RETURN_LOCKED(create_surface(runtime, surface, resource));
}

EXPORT cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    RETURN_LOCKED(allocations_free(runtime, texture, BUFFER_TEXTURE));
}

EXPORT cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
    RETURN_LOCKED(allocations_free(runtime, surface, BUFFER_TEXTURE));
}
