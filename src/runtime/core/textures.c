// A texture or surface object is a description, in constant memory, of where its texels are and how
// they are sampled. A kernel gets the description's address as the handle, and the simulator's
// texture and surface instructions read it from there. So a launch that is saved to be shown
// carries its textures like any other memory.
#include "runtime/core/textures.h"

#include "runtime/core/allocations.h"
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

static bool lies_in_one_buffer(const Runtime *runtime, const TexelArray *storage) {
    if (storage->width == 0 || storage->height == 0 || storage->width > INT_MAX)
        return false;

    uint64_t rows = storage->height * storage->depth;
    uint64_t row_bytes = storage->width * arrays_texel_bytes(storage->format);
    return sim_memory_bytes(runtime->memory, storage->texels,
                            storage->pitch * (rows - 1) + row_bytes) != NULL;
}

static cudaError_t check_texture(Runtime *runtime, const TexelArray *storage,
                                 const struct cudaTextureDesc *how) {
    if (!arrays_texel_bytes(storage->format))
        return cudaErrorInvalidChannelDescriptor;
    if (how->sRGB)
        runtime_refuse(runtime, "sRGB textures");
    if (is_normalised(how) && storage->format.x == 32) // only channels of 8 or 16 bits can be
        return cudaErrorInvalidNormSetting;

    bool gives_reals = has_real_channels(storage) || is_normalised(how);
    if (how->filterMode == cudaFilterModeLinear && !gives_reals)
        return cudaErrorInvalidFilterSetting;
    if (!lies_in_one_buffer(runtime, storage))
        return runtime_blame(runtime,
                             "The texture reaches outside its buffer, or has none on the device.",
                             "Describe a buffer from cudaMalloc or cudaMallocPitch, and no more of "
                             "it than there is.");
    return cudaSuccess;
}

cudaError_t textures_make(Runtime *runtime, uint64_t *handle, const TexelArray *storage,
                          const struct cudaTextureDesc *how) {
    static const PtxValueKind value_kinds[] = {
        [cudaChannelFormatKindSigned] = PTX_SIGNED,
        [cudaChannelFormatKindUnsigned] = PTX_UNSIGNED,
        [cudaChannelFormatKindFloat] = PTX_REAL,
    };
    cudaError_t error = check_texture(runtime, storage, how);
    if (error)
        return error;

    int channel_bytes = storage->format.x / CHAR_BIT;
    SimTexture texture = {
        .texels = storage->texels,
        .pitch = (uint32_t)storage->pitch,
        .sizes = {(int)storage->width, (int)storage->height, (int)storage->depth},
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

cudaError_t textures_make_surface(Runtime *runtime, uint64_t *handle, const TexelArray *array) {
    if (!array)
        return runtime_blame(runtime, "A surface must be made from a CUDA array.",
                             "Allocate one with cudaMallocArray and cudaArraySurfaceLoadStore.");

    // A surface's x counts bytes, not texels.
    PtxSurface surface = {
        .bytes = array->texels,
        .sides = {(uint32_t)array->pitch, (uint32_t)array->height, (uint32_t)array->depth},
        .steps = {1, (uint32_t)array->pitch, (uint32_t)(array->pitch * array->height)},
    };
    return store_description(runtime, handle, &surface, sizeof surface);
}
