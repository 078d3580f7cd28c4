// Texture objects over linear or pitched memory, or over arrays of one or two dimensions.
#include "runtime/memory.h"

#include "sim/texture.h"

#include <stdlib.h>

struct cudaArray {
    struct cudaChannelFormatDesc format;
    size_t width, height, pitch;
    void *texels;
};

EXPORT struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                          enum cudaChannelFormatKind kind) {
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

// 0 for a format that a texture can't have.
static size_t texel_bytes(struct cudaChannelFormatDesc format) {
    bool is_even = (!format.y || format.y == format.x) && format.z == format.w &&
                   (!format.z || format.z == format.y);
    return is_even && format.f <= cudaChannelFormatKindFloat &&
                   (format.x == 8 || format.x == 16 || format.x == 32)
               ? (size_t)(format.x + format.y + format.z + format.w) / 8
               : 0;
}

static cudaError_t open_array(Runtime *runtime, cudaArray_t *handle, struct cudaArray array) {
    if (!array.pitch)
        return array.width ? cudaErrorInvalidChannelDescriptor : cudaErrorInvalidValue;
    cudaError_t result =
        memory_give(runtime, &array.texels, array.pitch * array.height, ALLOC_ARRAY, array.pitch);
    return result ? result
                  : GIVE(handle, memcpy(memory_alloc(1, sizeof array), &array, sizeof array));
}

EXPORT cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                                   size_t width, size_t height, unsigned flags) {
    (void)flags;
    CALL(open_array(
        runtime, array,
        (struct cudaArray){*format, width, MAX(height, 1), width * texel_bytes(*format)}));
}

EXPORT cudaError_t cudaFreeArray(cudaArray_t array) {
    void *texels = array ? array->texels : NULL;
    free(array);
    WAITING_CALL(memory_take_back(runtime, texels, ALLOC_ARRAY));
}

EXPORT cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format,
                                      cudaArray_const_t array) {
    CALL(array ? GIVE(format, array->format) : cudaErrorInvalidResourceHandle);
}

static char *place_in(cudaArray_const_t array, size_t x, size_t y) {
    return array ? (char *)array->texels + y * array->pitch + x : NULL;
}

EXPORT cudaError_t cudaMemcpy2DToArray(cudaArray_t array, size_t x, size_t y, const void *from,
                                       size_t pitch, size_t width, size_t height,
                                       enum cudaMemcpyKind kind) {
    return cudaMemcpy2D(place_in(array, x, y), array ? array->pitch : width, from, pitch, width,
                        height, kind);
}

EXPORT cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t array, size_t x,
                                         size_t y, size_t width, size_t height,
                                         enum cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, pitch, place_in(array, x, y), array ? array->pitch : width, width,
                        height, kind);
}

EXPORT cudaError_t cudaMemcpyToArray(cudaArray_t array, size_t x, size_t y, const void *from,
                                     size_t size, enum cudaMemcpyKind kind) {
    return cudaMemcpy(place_in(array, x, y), from, size, kind);
}

static struct cudaArray storage_of(Runtime *runtime, const struct cudaResourceDesc *resource) {
    if (resource->resType == cudaResourceTypeArray)
        return resource->res.array.array ? *resource->res.array.array : (struct cudaArray){0};
    if (resource->resType == cudaResourceTypePitch2D)
        return (struct cudaArray){resource->res.pitch2D.desc, resource->res.pitch2D.width,
                                  resource->res.pitch2D.height, resource->res.pitch2D.pitchInBytes,
                                  resource->res.pitch2D.devPtr};
    if (resource->resType != cudaResourceTypeLinear)
        runtime_refuse(runtime, "mipmapped textures");
    size_t size = resource->res.linear.sizeInBytes;
    return (struct cudaArray){resource->res.linear.desc,
                              size / MAX(texel_bytes(resource->res.linear.desc), 1), 1, size,
                              resource->res.linear.devPtr};
}

static cudaError_t open_texture(Runtime *runtime, cudaTextureObject_t *handle,
                                struct cudaArray storage, const struct cudaTextureDesc *how) {
    static const PtxValueKind kinds[] = {PTX_SIGNED, PTX_UNSIGNED, PTX_REAL};
    size_t bytes = texel_bytes(storage.format);
    if (!bytes)
        return cudaErrorInvalidChannelDescriptor;
    if (how->sRGB)
        runtime_refuse(runtime, "sRGB textures");
    bool is_real = storage.format.f == cudaChannelFormatKindFloat,
         is_scaled = how->readMode == cudaReadModeNormalizedFloat;
    if (is_scaled && storage.format.x == 32)
        return cudaErrorInvalidNormSetting;
    if (how->filterMode == cudaFilterModeLinear && !is_real && !is_scaled)
        return cudaErrorInvalidFilterSetting;
    if (!storage.width || !storage.height || storage.width > INT_MAX ||
        !sim_memory_bytes(runtime->memory, (uintptr_t)storage.texels,
                          storage.pitch * (storage.height - 1) + storage.width * bytes))
        return runtime_blame(runtime,
                             "The texture reaches outside its buffer, or has none on the device.",
                             "Describe a buffer from cudaMalloc or cudaMallocPitch, and no more of "
                             "it than there is.");
    SimTexture texture = {(uintptr_t)storage.texels,
                          (uint32_t)storage.pitch,
                          {(int)storage.width, (int)storage.height},
                          {(SimEdge)how->addressMode[0], (SimEdge)how->addressMode[1]},
                          kinds[storage.format.f],
                          8 * (int)bytes / storage.format.x,
                          storage.format.x / 8,
                          .is_filtered = how->filterMode == cudaFilterModeLinear,
                          how->normalizedCoords,
                          is_scaled && !is_real};
    memcpy(texture.border, how->borderColor, sizeof texture.border);
    void *kept;
    cudaError_t result = memory_give(runtime, &kept, sizeof texture, ALLOC_TEXTURE, 0);
    if (!result)
        memcpy(region_at(runtime, kept)->bytes, &texture, sizeof texture);
    return result ? result : GIVE(handle, (uintptr_t)kept);
}

EXPORT cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture,
                                           const struct cudaResourceDesc *resource,
                                           const struct cudaTextureDesc *how,
                                           const struct cudaResourceViewDesc *view) {
    CALL(view ? (runtime_refuse(runtime, "a texture's resource view"), cudaSuccess)
              : open_texture(runtime, texture, storage_of(runtime, resource), how));
}

EXPORT cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    CALL(memory_take_back(runtime, as_pointer(texture), ALLOC_TEXTURE));
}
