// CUDA arrays, as cudaMallocArray makes them: rows of texels with no gaps between them, in layers.
// The Runtime owns an array and its texels until the program frees it.
#pragma once

#include "runtime/core/runtime.h"

// This has the tag that CUDA's headers leave undefined, so a cudaArray_t is a TexelArray *.
typedef struct cudaArray {
    struct cudaChannelFormatDesc format;
    uint64_t texels;               // their address
    uint64_t width, height, depth; // in texels; each is at least 1
    uint64_t pitch;                // the bytes from one row to the next
    struct cudaExtent extent;      // as the program gave it
    unsigned flags;
} TexelArray;

// Returns 0 for a format that a texture can't have.
uint64_t arrays_texel_bytes(struct cudaChannelFormatDesc format);

// Reports a format that a texture can't have.
cudaError_t arrays_check_format(Runtime *runtime, struct cudaChannelFormatDesc format);

// `*result` is NULL if this fails.
cudaError_t arrays_make(Runtime *runtime, TexelArray **result, struct cudaChannelFormatDesc format,
                        struct cudaExtent extent, unsigned flags);

// `array` is as the program gave it, and may be NULL.
cudaError_t arrays_free(Runtime *runtime, TexelArray *array);
