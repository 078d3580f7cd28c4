// A CUDA array, as cudaMallocArray makes it: rows of texels with no gaps, in layers.
#pragma once

#include "runtime/memory.h"

struct cudaArray {
    struct cudaChannelFormatDesc format;
    size_t width, height, pitch;
    void *texels;
    size_t depth;
    struct cudaExtent extent; // as the program gave it
    unsigned flags;
};

// 0 for a format that a texture can't have.
size_t arrays_texel_bytes(struct cudaChannelFormatDesc format);
