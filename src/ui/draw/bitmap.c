// stb_image does the decoding. The picture's size is read first, so that a file which claims to be
// huge is refused before any memory is allocated for it.
#include "ui/draw/bitmap.h"

#define STBI_NO_STDIO
#include <stb_image.h>
#include <xxhash.h>

enum { RGBA_CHANNELS = 4 };

static void report_unreadable(Error *error) {
    error_set(error, ERROR_BAD_VALUE, "that is no PNG or JPEG, or it is damaged");
}

// Makes each pixel opaque, as it would look on white paper.
static void blend_onto_white(Color *pixels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        unsigned alpha = color_alpha(pixels[i]);
        Color opaque = color_fade(pixels[i], 1);
        if (alpha != UINT8_MAX)
            pixels[i] = color_mix(COLOR_WHITE, opaque, (float)alpha / UINT8_MAX);
    }
}

// Decodes a PNG or a JPEG into opaque pixels, which the arena owns. Returns NULL on an error.
const Bitmap *bitmap_decode(const char *bytes, size_t size, Arena *arena, Error *error) {
    const stbi_uc *file = (const stbi_uc *)bytes;
    Bitmap image = {.digest = XXH3_64bits(bytes, size)};
    int file_channels;
    if (!stbi_info_from_memory(file, (int)size, &image.width, &image.height, &file_channels)) {
        report_unreadable(error);
        return NULL;
    }
    if (MAX(image.width, image.height) > BITMAP_LONGEST_SIDE) {
        error_set(error, ERROR_OVER_LIMIT, "the picture is %dx%d, limit %d a side", image.width,
                  image.height, BITMAP_LONGEST_SIDE);
        return NULL;
    }

    stbi_uc *decoded = stbi_load_from_memory(file, (int)size, &image.width, &image.height,
                                             &file_channels, RGBA_CHANNELS);
    if (!decoded) {
        report_unreadable(error);
        return NULL;
    }
    size_t count = (size_t)image.width * (size_t)image.height;
    Color *pixels = arena_copy(arena, decoded, count * sizeof *pixels);
    stbi_image_free(decoded);

    blend_onto_white(pixels, count);
    image.pixels = pixels;
    return arena_copy(arena, &image, sizeof image);
}
