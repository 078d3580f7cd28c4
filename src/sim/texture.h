// What a texture object stands for. Its handle is the address of one of these in constant memory,
// or that of an allocation in global memory, whose words are then its texels.
#pragma once

#include "ptx/debug.h"

// As cudaTextureAddressMode numbers them.
typedef enum { SIM_WRAP, SIM_CLAMP, SIM_MIRROR, SIM_BORDER } SimEdge;

typedef struct {
    uint64_t texels;
    uint32_t pitch;
    int sizes[2];
    SimEdge edges[2];
    PtxValueKind kind;
    int channels, channel_bytes;
    float border[4];
    bool is_filtered;
    bool has_unit_coordinates, has_unit_values; // from 0 to 1
} SimTexture;
