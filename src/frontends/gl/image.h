// Reads back what OpenGL has drawn, and saves it as a PNG.
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { IMAGE_PIXEL_BYTES = 3 }; // red, green and blue

typedef struct {
    int width, height;
    uint8_t *rgb; // the bottom row comes first, as OpenGL has it
} Image;

// Returns the pixels of the bound framebuffer. The caller frees `rgb`.
Image image_read(int width, int height);

bool image_save_png(const Image *image, const char *path, Error *error);
