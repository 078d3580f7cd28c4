// A kernel's launch that paints RGBA texels, row 0 first, for the renderer to show.
#pragma once

#include "device/device.h"

typedef struct {
    Launch launch; // the renderer sets its first argument to where the texels go
    int width, height;
    uint64_t version; // changes whenever the data that the kernel reads changes
} Painting;

// All the paintings of one frame. They run on the same device.
typedef struct {
    Device *device;
    ARRAY(Painting) list;
} Paintings;

// Returns the NUMBER_ constant by which the kernels of paint.cu know a type of element.
int painting_number_type(PtxShape element);
