// Runs a frame's painting kernels, and gets what they paint into GL textures.
#pragma once

#include "device/gpu.h"
#include "device/painting.h"
#include "frontends/gl/gl.h"

typedef struct {
    GLuint texture;
    Painting painted; // what it holds; no width if nothing
    bool is_stale;
    size_t offset; // of its texels in the buffer
} TexelsSlot;

// Zero is ready to use.
typedef struct {
    ARRAY(TexelsSlot) slots;
    Device *device;
    size_t capacity;
    // The kernels write straight into a GL pixel buffer,
    GLuint pixel_buffer;
    GpuBuffer *registered;
    // or into the device's memory, which is copied by way of the host.
    DevicePtr staging;
    void *copy;
} Texels;

// Makes room for that many bytes of texels. `mapped` needs a GPU, and can fail with
// ERROR_NO_INTEROP.
bool texels_reserve(Texels *texels, Device *device, size_t bytes, bool mapped, Error *error);

// Paints only what has changed, making room as it needs to.
bool texels_paint(Texels *texels, const Paintings *paintings, bool mapped, Error *error);

// Lets go of the device and of GL, while both are still there. It can be used again afterwards.
void texels_release(Texels *texels);
