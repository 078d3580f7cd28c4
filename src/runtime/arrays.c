#include "runtime/arrays.h"

#include <stdlib.h>

EXPORT struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                          enum cudaChannelFormatKind kind) {
    return (struct cudaChannelFormatDesc){.x = x, .y = y, .z = z, .w = w, .f = kind};
}

size_t arrays_texel_bytes(struct cudaChannelFormatDesc format) {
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
    cudaError_t result = memory_give(
        runtime, &array.texels, array.pitch * array.height * array.depth, ALLOC_ARRAY, array.pitch);
    return result ? result
                  : GIVE(handle, memcpy(memory_alloc(1, sizeof array), &array, sizeof array));
}

EXPORT cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                                     struct cudaExtent extent, unsigned flags) {
    CALL(flags & cudaArrayCubemap
             ? (runtime_refuse(runtime, "cube maps"), cudaSuccess)
             : open_array(runtime, array,
                          (struct cudaArray){
                              .format = *format,
                              .width = extent.width,
                              .height = MAX(extent.height, 1),
                              .pitch = extent.width * arrays_texel_bytes(*format),
                              .depth = MAX(extent.depth, 1),
                              .extent = extent,
                              .flags = flags,
                          }));
}

EXPORT cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                                   size_t width, size_t height, unsigned flags) {
    return cudaMalloc3DArray(array, format, (struct cudaExtent){.width = width, .height = height},
                             flags);
}

EXPORT cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                                    unsigned *flags, cudaArray_t array) {
    CALL(array ? ((void)GIVE(format, array->format), (void)GIVE(extent, array->extent),
                  (void)GIVE(flags, array->flags), cudaSuccess)
               : cudaErrorInvalidResourceHandle);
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
