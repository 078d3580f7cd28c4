// Runs the kernels that paint a frame's cells, and gets their texels into OpenGL's textures. Texels
// owns the textures, and the memory that the kernels paint into.
//
// There are two ways to do it. If `is_mapped` is set, a GPU paints straight into a buffer of
// OpenGL's, and that can fail with ERROR_NO_INTEROP. Otherwise the texels are copied by way of the
// host, which works with any device.
#pragma once

#include "device/painting.h"

typedef struct Texels Texels;

// The caller closes it, while the device that it last used and the GL context are both still there.
// Closing NULL does nothing.
Texels *texels_open(void);
void texels_close(Texels *texels);

// Makes room for the device to paint this many bytes.
bool texels_reserve(Texels *texels, Device *device, size_t bytes, bool is_mapped, Error *error);

// Runs the paintings that have changed since the last call, making room for them as it needs to.
bool texels_paint(Texels *texels, const Paintings *paintings, bool is_mapped, Error *error);

// Returns OpenGL's name for the texture that holds the painting with this index.
unsigned texels_texture(const Texels *texels, int painting);
