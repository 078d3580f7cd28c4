// A GPU lays an array out in a way of its own, which no program can see. Here it is a plain pitched
// buffer, so that copies, textures and surfaces can all treat it as one.
#include "runtime/core/arrays.h"

#include "runtime/core/allocations.h"

#include <stdlib.h>

// Whether a format has one, two or four channels, all of one size.
static bool has_even_channels(struct cudaChannelFormatDesc format) {
    if (format.y == 0)
        return format.z == 0 && format.w == 0;
    return format.y == format.x && format.z == format.w && (format.z == 0 || format.z == format.x);
}

// Returns the size of one texel, or 0 if the format is not one that an array can have here.
uint64_t arrays_texel_bytes(struct cudaChannelFormatDesc format) {
    bool has_whole_bytes = format.x == 8 || format.x == 16 || format.x == 32;
    if (!has_whole_bytes || !has_even_channels(format) || format.f > cudaChannelFormatKindFloat)
        return 0;
    return (uint64_t)(format.x + format.y + format.z + format.w) / CHAR_BIT;
}

cudaError_t arrays_make(Runtime *runtime, TexelArray **result, struct cudaChannelFormatDesc format,
                        struct cudaExtent extent, unsigned flags) {
    if (flags & cudaArrayCubemap)
        runtime_refuse(runtime, "cube maps");
    if (extent.width == 0)
        return cudaErrorInvalidValue;
    if (arrays_texel_bytes(format) == 0)
        return cudaErrorInvalidChannelDescriptor;
    if (!result)
        return cudaErrorInvalidValue;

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
    cudaError_t error = allocations_make(runtime, &array.texels, size, BUFFER_ARRAY, array.pitch);
    if (error)
        return error;

    *result = memory_alloc(1, sizeof array);
    **result = array;
    return cudaSuccess;
}

cudaError_t arrays_free(Runtime *runtime, TexelArray *array) {
    uint64_t texels = array ? array->texels : 0;
    free(array);
    return allocations_free(runtime, texels, BUFFER_ARRAY);
}
