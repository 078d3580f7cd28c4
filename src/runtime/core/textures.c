// A texture or surface object is a description, in constant memory, of where its texels are and how
// they are sampled. A kernel gets the description's address as the handle, and the simulator's
// texture and surface instructions read it from there. So a launch that is saved to be shown
// carries its textures like any other memory.
#include "runtime/core/textures.h"

#include "runtime/core/allocations.h"
#include "runtime/core/attributes.h"
#include "runtime/core/blame.h"
#include "runtime/core/handles.h"
#include "sim/ptx/expansions.h"
#include "sim/texture.h"

static cudaError_t store_description(Runtime *runtime, uint64_t *handle, const void *description,
                                     size_t size) {
    cudaError_t error = allocations_make(runtime, handle, size, BUFFER_TEXTURE, 0);
    if (error)
        return error;

    memcpy(buffers_at(runtime, *handle)->bytes, description, size);
    sim_memory_rename(runtime->memory, *handle, "(description)");
    return cudaSuccess;
}

static bool has_real_channels(const TexelArray *storage) {
    return storage->format.f == cudaChannelFormatKindFloat;
}

// Whether integers are to be read as fractions of their range.
static bool is_normalised(const struct cudaTextureDesc *how) {
    return how->readMode == cudaReadModeNormalizedFloat;
}

// Describes the memory behind a texture as if it were an array, whatever it is.
static cudaError_t find_storage(Runtime *runtime, const struct cudaResourceDesc *resource,
                                TexelArray *storage) {
    switch (resource->resType) {
    case cudaResourceTypeArray:
        if (!handles_check(runtime, HANDLE_ARRAY, resource->res.array.array))
            return cudaErrorInvalidResourceHandle;
        *storage = *resource->res.array.array;
        return cudaSuccess;
    case cudaResourceTypePitch2D:
        *storage = (TexelArray){
            .format = resource->res.pitch2D.desc,
            .texels = (uintptr_t)resource->res.pitch2D.devPtr,
            .width = resource->res.pitch2D.width,
            .height = resource->res.pitch2D.height,
            .depth = 1,
            .pitch = resource->res.pitch2D.pitchInBytes,
        };
        return cudaSuccess;
    case cudaResourceTypeLinear:
        *storage = (TexelArray){
            .format = resource->res.linear.desc,
            .texels = (uintptr_t)resource->res.linear.devPtr,
            .width = resource->res.linear.sizeInBytes /
                     MAX(arrays_texel_bytes(resource->res.linear.desc), 1),
            .height = 1,
            .depth = 1,
            .pitch = resource->res.linear.sizeInBytes,
        };
        return cudaSuccess;
    case cudaResourceTypeMipmappedArray: runtime_refuse(runtime, "mipmapped textures");
    default:
        return runtime_blame(runtime, "The resource's resType is none of CUDA's.",
                             "Clear the description with memset, and then set its resType.");
    }
}

static cudaError_t check_sampling(Runtime *runtime, const TexelArray *storage,
                                  const struct cudaTextureDesc *how) {
    bool has_known_modes = (unsigned)how->filterMode <= cudaFilterModeLinear;
    for (int axis = 0; axis < COUNT_OF(how->addressMode); axis++)
        if ((unsigned)how->addressMode[axis] > cudaAddressModeBorder)
            has_known_modes = false;
    if (!has_known_modes)
        return runtime_blame(runtime, "An address mode or the filter mode is none of CUDA's.",
                             "Clear the description with memset before you set its members.");
    if (how->sRGB)
        runtime_refuse(runtime, "sRGB textures");

    if (is_normalised(how) && (storage->format.x == 32 || has_real_channels(storage)))
        return blame_with(runtime, cudaErrorInvalidNormSetting,
                          "Only integers of 8 or 16 bits can be read as normalised floats.",
                          "Set readMode to cudaReadModeElementType.");
    bool gives_reals = has_real_channels(storage) || is_normalised(how);
    if (how->filterMode == cudaFilterModeLinear && !gives_reals)
        return blame_with(runtime, cudaErrorInvalidFilterSetting,
                          "A texture that gives integers cannot be filtered.",
                          "Set filterMode to cudaFilterModePoint, or read the texels as floats.");
    return cudaSuccess;
}

static uint64_t limit(const Runtime *runtime, enum cudaDeviceAttr attribute) {
    return (uint64_t)attributes_value(&runtime->gpu, attribute);
}

// On a GPU a buffer's start is aligned well enough, so only the distance from there matters.
static cudaError_t check_start(const Runtime *runtime, uint64_t texels) {
    if (!texels)
        return runtime_blame(runtime, "The texture's devPtr is null.",
                             "Allocate its buffer first, with cudaMalloc or cudaMallocPitch.");

    const SimRegion *region = buffers_at(runtime, texels);
    uint64_t offset = region ? texels - region->address : 0;
    if (offset % limit(runtime, cudaDevAttrTextureAlignment) != 0)
        return runtime_blame(runtime, "A texture must start at a multiple of 512 bytes.",
                             "Describe the buffer from its start, and add the offset to the "
                             "coordinates in the kernel.");
    return cudaSuccess;
}

static cudaError_t check_rows(const Runtime *runtime, const TexelArray *storage) {
    if (storage->pitch % limit(runtime, cudaDevAttrTexturePitchAlignment) != 0) {
        Text words =
            text_format("A texture's pitch must be a multiple of 32 bytes, and this is %s.",
                        text_count(storage->pitch).s);
        return runtime_blame(
            runtime, words.s,
            "Allocate the rows with cudaMallocPitch, and pass the pitch it gives.");
    }

    uint64_t width = limit(runtime, cudaDevAttrMaxTexture2DLinearWidth);
    uint64_t height = limit(runtime, cudaDevAttrMaxTexture2DLinearHeight);
    uint64_t pitch = limit(runtime, cudaDevAttrMaxTexture2DLinearPitch);
    if (storage->width <= width && storage->height <= height && storage->pitch <= pitch)
        return cudaSuccess;

    Text words =
        text_format("A pitched texture can have %s rows of %s texels, at most %s bytes apart.",
                    text_count(height).s, text_count(width).s, text_count(pitch).s);
    return runtime_blame(runtime, words.s,
                         "Its width counts texels, not bytes. For more, use several.");
}

// A GPU makes a texture without asking whether its texels exist. So this reports one that reaches
// too far, and cuts it down to what its buffer holds.
static void fit_in_buffer(const Runtime *runtime, TexelArray *storage) {
    if (storage->width == 0 || storage->height == 0)
        return;

    const SimRegion *region = buffers_at(runtime, storage->texels);
    uint64_t room = region ? region->address + region->size - storage->texels : 0;
    uint64_t texel_bytes = arrays_texel_bytes(storage->format);
    uint64_t row_bytes = storage->width * texel_bytes;
    uint64_t rows = storage->height * storage->depth;
    if (rows > 1 && row_bytes > storage->pitch)
        runtime_blame(runtime, "A row of the texture is wider than its pitch.",
                      "Give the width in texels, and the pitch in bytes.");
    else if (storage->pitch * (rows - 1) + row_bytes > room)
        runtime_blame(
            runtime, "The texture reaches outside its buffer, or has none on the device.",
            "Describe a buffer from cudaMalloc or cudaMallocPitch, and no more of it than "
            "there is.");

    storage->width = MIN(storage->width, room / texel_bytes);
    uint64_t spare = room - storage->width * texel_bytes;
    storage->height = MIN(storage->height, spare / MAX(storage->pitch, 1) + 1);
}

static cudaError_t store_texture(Runtime *runtime, uint64_t *handle, const TexelArray *storage,
                                 const struct cudaTextureDesc *how) {
    static const PtxValueKind value_kinds[] = {
        [cudaChannelFormatKindSigned] = PTX_SIGNED,
        [cudaChannelFormatKindUnsigned] = PTX_UNSIGNED,
        [cudaChannelFormatKindFloat] = PTX_REAL,
    };

    int channel_bytes = storage->format.x / CHAR_BIT;
    SimTexture texture = {
        .texels = storage->texels,
        .pitch = (uint32_t)storage->pitch,
        .sizes = {(int)MIN(storage->width, INT_MAX), (int)storage->height, (int)storage->depth},
        .edges = {(SimEdge)how->addressMode[0], (SimEdge)how->addressMode[1],
                  (SimEdge)how->addressMode[2]},
        .kind = value_kinds[storage->format.f],
        .channels = (int)arrays_texel_bytes(storage->format) / channel_bytes,
        .channel_bytes = channel_bytes,
        .is_filtered = how->filterMode == cudaFilterModeLinear,
        .has_unit_coordinates = how->normalizedCoords,
        .has_unit_values = is_normalised(how) && !has_real_channels(storage),
    };
    memcpy(texture.border, how->borderColor, sizeof texture.border);
    return store_description(runtime, handle, &texture, sizeof texture);
}

cudaError_t textures_make(Runtime *runtime, uint64_t *handle,
                          const struct cudaResourceDesc *resource,
                          const struct cudaTextureDesc *how) {
    TexelArray storage = {0};
    cudaError_t error = find_storage(runtime, resource, &storage);
    if (!error)
        error = arrays_check_format(runtime, storage.format);
    if (!error)
        error = check_sampling(runtime, &storage, how);
    if (!error)
        error = check_start(runtime, storage.texels);
    if (!error && resource->resType == cudaResourceTypePitch2D)
        error = check_rows(runtime, &storage);
    if (error)
        return error;

    fit_in_buffer(runtime, &storage);
    return store_texture(runtime, handle, &storage, how);
}

cudaError_t textures_make_surface(Runtime *runtime, uint64_t *handle,
                                  const struct cudaResourceDesc *resource) {
    if (resource->resType != cudaResourceTypeArray)
        return runtime_blame(runtime, "A surface must be made from a CUDA array.",
                             "Allocate one with cudaMallocArray and cudaArraySurfaceLoadStore.");
    const TexelArray *array = resource->res.array.array;
    if (!handles_check(runtime, HANDLE_ARRAY, array))
        return cudaErrorInvalidResourceHandle;

    // A surface's x counts bytes, not texels.
    PtxSurface surface = {
        .bytes = array->texels,
        .sides = {(uint32_t)array->pitch, (uint32_t)array->height, (uint32_t)array->depth},
        .steps = {1, (uint32_t)array->pitch, (uint32_t)(array->pitch * array->height)},
    };
    return store_description(runtime, handle, &surface, sizeof surface);
}
