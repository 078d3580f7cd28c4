#include "ui/draw/bitmap.h"

#define STBI_NO_STDIO
#include <stb_image.h>
#include <xxhash.h>

const Bitmap *bitmap_decode(const char *bytes, size_t size, Arena *arena, Error *error) {
    Bitmap image = {.digest = XXH3_64bits(bytes, size)};
    const stbi_uc *file = (const stbi_uc *)bytes;
    bool is_known = stbi_info_from_memory(file, (int)size, &image.width, &image.height, &(int){0});
    if (is_known && MAX(image.width, image.height) > BITMAP_LONGEST_SIDE) {
        error_set(error, ERROR_OVER_LIMIT, "the picture is %dx%d, limit %d a side", image.width,
                  image.height, BITMAP_LONGEST_SIDE);
        return NULL;
    }
    stbi_uc *read =
        is_known ? stbi_load_from_memory(file, (int)size, &image.width, &image.height, &(int){0}, 4)
                 : NULL;
    if (!read) {
        error_set(error, ERROR_BAD_VALUE, "that is no PNG or JPEG, or it is damaged");
        return NULL;
    }
    size_t count = (size_t)image.width * (size_t)image.height;
    Color *pixels = arena_copy(arena, read, count * sizeof *pixels);
    stbi_image_free(read);
    for (size_t i = 0; i < count; i++)
        if (pixels[i] >> 24 != 0xff)
            pixels[i] =
                color_mix(RGB(0xffffff), pixels[i] | RGB(0), (float)(pixels[i] >> 24) / 255);
    image.pixels = pixels;
    return arena_copy(arena, &image, sizeof image);
}
