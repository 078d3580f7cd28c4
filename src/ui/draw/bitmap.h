// A picture from a file, for a slide. It belongs to the arena that it was decoded into.
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "ui/draw/theme.h"

enum { BITMAP_LONGEST_SIDE = 4096 };

typedef struct {
    int width, height;
    uint64_t digest;     // of the file, so that a renderer can tell one picture from another
    const Color *pixels; // row by row; what was transparent is white
} Bitmap;

// Reads a PNG or a JPEG into the arena. Returns NULL on an error.
const Bitmap *bitmap_decode(const char *bytes, size_t size, Arena *arena, Error *error);
