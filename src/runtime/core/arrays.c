// A GPU lays an array out in a way of its own, which no program can see. Here it is a plain pitched
// buffer, so that copies, textures and surfaces can all treat it as one. Its sides are still held
// to a GPU's limits, which depend on what kind of array it is.
#include "runtime/core/arrays.h"

#include "runtime/core/allocations.h"
#include "runtime/core/attributes.h"
#include "runtime/core/blame.h"
#include "runtime/core/handles.h"

enum {
    USUAL_FLAGS = cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayTextureGather |
                  cudaArrayColorAttachment,
};

// Whether a format has one, two or four channels, all of one size.
static bool has_even_channels(struct cudaChannelFormatDesc format) {
    if (format.y == 0)
        return format.z == 0 && format.w == 0;
    return format.y == format.x && format.z == format.w && (format.z == 0 || format.z == format.x);
}

// Returns the size of one texel, or 0 if the format is not one that an array can have here.
uint64_t arrays_texel_bytes(struct cudaChannelFormatDesc format) {
    bool is_real = format.f == cudaChannelFormatKindFloat;
    bool has_known_size = format.x == 16 || format.x == 32 || (format.x == 8 && !is_real);
    if (!has_known_size || !has_even_channels(format) ||
        (unsigned)format.f > cudaChannelFormatKindFloat)
        return 0;
    return (uint64_t)(format.x + format.y + format.z + format.w) / CHAR_BIT;
}

cudaError_t arrays_check_format(Runtime *runtime, struct cudaChannelFormatDesc format) {
    if (arrays_texel_bytes(format))
        return cudaSuccess;
    if (format.f > cudaChannelFormatKindNone)
        runtime_refuse(runtime, "packed and compressed formats of texels");

    Text words = text_format("No texel can have channels of %d, %d, %d and %d bits, of that kind.",
                             format.x, format.y, format.z, format.w);
    return blame_with(runtime, cudaErrorInvalidChannelDescriptor, words.s,
                      "Use cudaCreateChannelDesc<T>(), where T has 1, 2 or 4 channels of up to 32 "
                      "bits: float4 in place of float3, and int2 in place of double.");
}

// The attributes that limit the sides of one kind of array. A side that it lacks has none.
typedef struct {
    enum cudaDeviceAttr width, height, depth;
} SideLimits;

static SideLimits limits_of_layers(struct cudaExtent extent) {
    if (extent.height == 0)
        return (SideLimits){
            .width = cudaDevAttrMaxTexture1DLayeredWidth,
            .depth = cudaDevAttrMaxTexture1DLayeredLayers,
        };
    return (SideLimits){
        .width = cudaDevAttrMaxTexture2DLayeredWidth,
        .height = cudaDevAttrMaxTexture2DLayeredHeight,
        .depth = cudaDevAttrMaxTexture2DLayeredLayers,
    };
}

// A volume may be deeper than usual if it is narrower.
static SideLimits limits_of_volume(const GpuInfo *gpu, struct cudaExtent extent) {
    if (extent.depth > (size_t)attributes_value(gpu, cudaDevAttrMaxTexture3DDepth))
        return (SideLimits){
            .width = cudaDevAttrMaxTexture3DWidthAlt,
            .height = cudaDevAttrMaxTexture3DHeightAlt,
            .depth = cudaDevAttrMaxTexture3DDepthAlt,
        };
    return (SideLimits){
        .width = cudaDevAttrMaxTexture3DWidth,
        .height = cudaDevAttrMaxTexture3DHeight,
        .depth = cudaDevAttrMaxTexture3DDepth,
    };
}

static SideLimits limits_of(const GpuInfo *gpu, struct cudaExtent extent, unsigned flags) {
    if (flags & cudaArrayTextureGather)
        return (SideLimits){
            .width = cudaDevAttrMaxTexture2DGatherWidth,
            .height = cudaDevAttrMaxTexture2DGatherHeight,
        };
    if (flags & cudaArrayLayered)
        return limits_of_layers(extent);
    if (extent.depth)
        return limits_of_volume(gpu, extent);
    if (extent.height)
        return (SideLimits){
            .width = cudaDevAttrMaxTexture2DWidth,
            .height = cudaDevAttrMaxTexture2DHeight,
        };

    bool is_surface = flags & cudaArraySurfaceLoadStore;
    return (SideLimits){
        .width = is_surface ? cudaDevAttrMaxSurface1DWidth : cudaDevAttrMaxTexture1DWidth,
    };
}

static cudaError_t check_sides(const Runtime *runtime, struct cudaExtent extent, unsigned flags) {
    bool is_layered = flags & cudaArrayLayered;
    bool lacks_side = is_layered ? extent.depth == 0 : extent.depth && extent.height == 0;
    if (extent.width == 0 || lacks_side)
        return runtime_blame(runtime, "One of the sides that this array needs is 0.",
                             "Give it a width. A volume needs a height too, and a layered array "
                             "needs its number of layers as the depth, in cudaMalloc3DArray.");

    SideLimits limits = limits_of(&runtime->gpu, extent, flags);
    size_t width = (size_t)attributes_value(&runtime->gpu, limits.width);
    size_t height = (size_t)attributes_value(&runtime->gpu, limits.height);
    size_t depth = (size_t)attributes_value(&runtime->gpu, limits.depth);
    if (extent.width <= width && extent.height <= height && extent.depth <= depth)
        return cudaSuccess;

    Text words = text_format("The array's extent is %zu x %zu x %zu, and one of its kind can have "
                             "at most %zu x %zu x %zu.",
                             extent.width, extent.height, extent.depth, width, height, depth);
    return runtime_blame(runtime, words.s,
                         "An array's sides count elements, not bytes. For more, add a dimension, "
                         "or make the texture from linear memory.");
}

static cudaError_t check_array(Runtime *runtime, struct cudaChannelFormatDesc format,
                               struct cudaExtent extent, unsigned flags) {
    if (flags & cudaArrayCubemap)
        runtime_refuse(runtime, "cube maps");
    if (flags & (cudaArraySparse | cudaArrayDeferredMapping))
        runtime_refuse(runtime, "arrays whose memory is mapped later");
    if (flags & ~(unsigned)USUAL_FLAGS)
        return blame_flags(runtime, flags, "cudaArrayDefault, or flags such as cudaArrayLayered");

    cudaError_t error = check_sides(runtime, extent, flags);
    return error ? error : arrays_check_format(runtime, format);
}

cudaError_t arrays_make(Runtime *runtime, TexelArray **result, struct cudaChannelFormatDesc format,
                        struct cudaExtent extent, unsigned flags) {
    *result = NULL;
    cudaError_t error = check_array(runtime, format, extent, flags);
    if (error) {
        handles_note_failure(runtime, HANDLE_ARRAY);
        return error;
    }

    TexelArray array = {
        .format = format,
        .width = extent.width,
        .height = MAX(extent.height, 1),
        .depth = MAX(extent.depth, 1),
        .pitch = extent.width * arrays_texel_bytes(format),
        .extent = extent,
        .flags = flags,
    };
    uint64_t size = array.pitch * array.height * array.depth;
    error = allocations_make(runtime, &array.texels, size, BUFFER_ARRAY, array.pitch);
    if (error)
        return error;

    *result = handles_make(runtime, HANDLE_ARRAY, sizeof array);
    **result = array;
    return cudaSuccess;
}

cudaError_t arrays_free(Runtime *runtime, TexelArray *array) {
    if (!array)
        return cudaSuccess;
    if (!handles_check(runtime, HANDLE_ARRAY, array))
        return cudaErrorInvalidResourceHandle;

    uint64_t texels = array->texels;
    handles_free(runtime, array);
    return allocations_free(runtime, texels, BUFFER_ARRAY);
}
