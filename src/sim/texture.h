// The description of a texture object. A texture's handle is the address of a SimTexture in
// constant memory. It may also be the address of a global allocation, whose words are then the
// texels. The runtime makes the description, and the simulator only reads it.
#pragma once

#include "sim/ptx/debug.h"

// Address modes, numbered as in cudaTextureAddressMode.
typedef enum { SIM_WRAP, SIM_CLAMP, SIM_MIRROR, SIM_BORDER } SimEdge;

typedef struct {
    uint64_t texels; // their address
    uint32_t pitch;  // the bytes from one row to the next
    int sizes[3];    // the last may count layers
    SimEdge edges[3];
    PtxValueKind kind;
    int channels, channel_bytes;
    float border[4];
    bool is_filtered;
    bool has_unit_coordinates, has_unit_values; // normalised: from 0 to 1
} SimTexture;
