// CUDA arrays, as cudaMallocArray makes them: rows of texels with no gaps between them, in layers.
// The texels are in a buffer that the Runtime owns. Whoever is given an array frees it.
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

cudaError_t arrays_make(Runtime *runtime, TexelArray **result, struct cudaChannelFormatDesc format,
                        struct cudaExtent extent, unsigned flags);

// `array` may be NULL.
cudaError_t arrays_free(Runtime *runtime, TexelArray *array);
