// Texture and surface objects, over linear or pitched memory or over arrays.
#include "runtime/arrays.h"

#include "sim/ptx/expansions.h"
#include "sim/texture.h"

static cudaError_t keep_description(Runtime *runtime, unsigned long long *handle,
                                    const void *description, size_t size) {
    void *kept;
    cudaError_t result = memory_give(runtime, &kept, size, ALLOC_TEXTURE, 0);
    if (result)
        return result;
    memcpy(region_at(runtime, kept)->bytes, description, size);
    sim_memory_rename(runtime->memory, (uintptr_t)kept, "(description)");
    return GIVE(handle, (uintptr_t)kept);
}

static struct cudaArray storage_of(Runtime *runtime, const struct cudaResourceDesc *resource) {
    if (resource->resType == cudaResourceTypeArray)
        return resource->res.array.array ? *resource->res.array.array : (struct cudaArray){0};
    if (resource->resType == cudaResourceTypePitch2D)
        return (struct cudaArray){
            .format = resource->res.pitch2D.desc,
            .width = resource->res.pitch2D.width,
            .height = resource->res.pitch2D.height,
            .pitch = resource->res.pitch2D.pitchInBytes,
            .texels = resource->res.pitch2D.devPtr,
            .depth = 1,
        };
    if (resource->resType != cudaResourceTypeLinear)
        runtime_refuse(runtime, "mipmapped textures");
    size_t size = resource->res.linear.sizeInBytes;
    return (struct cudaArray){
        .format = resource->res.linear.desc,
        .width = size / MAX(arrays_texel_bytes(resource->res.linear.desc), 1),
        .height = 1,
        .pitch = size,
        .texels = resource->res.linear.devPtr,
        .depth = 1,
    };
}

static cudaError_t open_texture(Runtime *runtime, cudaTextureObject_t *handle,
                                struct cudaArray storage, const struct cudaTextureDesc *how) {
    static const PtxValueKind kinds[] = {PTX_SIGNED, PTX_UNSIGNED, PTX_REAL};
    size_t bytes = arrays_texel_bytes(storage.format);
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
                          storage.pitch * (storage.height * storage.depth - 1) +
                              storage.width * bytes))
        return runtime_blame(runtime,
                             "The texture reaches outside its buffer, or has none on the device.",
                             "Describe a buffer from cudaMalloc or cudaMallocPitch, and no more of "
                             "it than there is.");
    SimTexture texture = {
        .texels = (uintptr_t)storage.texels,
        .pitch = (uint32_t)storage.pitch,
        .sizes = {(int)storage.width, (int)storage.height, (int)storage.depth},
        .edges = {(SimEdge)how->addressMode[0], (SimEdge)how->addressMode[1],
                  (SimEdge)how->addressMode[2]},
        .kind = kinds[storage.format.f],
        .channels = 8 * (int)bytes / storage.format.x,
        .channel_bytes = storage.format.x / 8,
        .is_filtered = how->filterMode == cudaFilterModeLinear,
        .has_unit_coordinates = how->normalizedCoords,
        .has_unit_values = is_scaled && !is_real,
    };
    memcpy(texture.border, how->borderColor, sizeof texture.border);
    return keep_description(runtime, handle, &texture, sizeof texture);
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

static cudaError_t open_surface(Runtime *runtime, cudaSurfaceObject_t *handle,
                                const struct cudaResourceDesc *resource) {
    const struct cudaArray *array =
        resource->resType == cudaResourceTypeArray ? resource->res.array.array : NULL;
    if (!array)
        return runtime_blame(runtime, "A surface must be made from a CUDA array.",
                             "Allocate one with cudaMallocArray and cudaArraySurfaceLoadStore.");
    PtxSurface surface = {
        .bytes = (uintptr_t)array->texels,
        .sides = {(uint32_t)array->pitch, (uint32_t)array->height, (uint32_t)array->depth},
        .steps = {1, (uint32_t)array->pitch, (uint32_t)(array->pitch * array->height)},
    };
    return keep_description(runtime, handle, &surface, sizeof surface);
}

EXPORT cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                           const struct cudaResourceDesc *resource) {
    CALL(open_surface(runtime, surface, resource));
}

EXPORT cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
    return cudaDestroyTextureObject(surface);
}
