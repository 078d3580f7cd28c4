// The bound framebuffer's pixels, and saving them.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    int width, height;
    uint8_t *rgb; // bottom row first, as GL has it; the caller frees it
} Image;

Image image_read(int width, int height);
bool image_save_png(const Image *image, const char *path, Error *error);
