// An image stays upside down, as OpenGL gives it, since libpng and ffmpeg can both turn it over as
// they write it.
#include "frontends/gl/image.h"

#include "base/memory.h"
#include "base/output.h"
#include "frontends/gl/gl.h"

#include <png.h>

// Returns the pixels of the bound framebuffer. The caller frees `rgb`.
Image image_read(int width, int height) {
    Image image = {
        .width = width,
        .height = height,
        .rgb = memory_alloc((size_t)width * (size_t)height, IMAGE_PIXEL_BYTES),
    };
    glPixelStorei(GL_PACK_ALIGNMENT, 1); // the rows have no padding
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, image.rgb);
    return image;
}

static bool write_png(FILE *stream, const void *data) {
    const Image *image = data;
    png_image png = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)image->width,
        .height = (png_uint_32)image->height,
        .format = PNG_FORMAT_RGB,
    };

    // A negative stride tells libpng that the bottom row comes first.
    int row_stride = -IMAGE_PIXEL_BYTES * image->width;
    const bool converts_to_8_bits = false;
    const void *color_map = NULL;
    return png_image_write_to_stdio(&png, stream, converts_to_8_bits, image->rgb, row_stride,
                                    color_map);
}

bool image_save_png(const Image *image, const char *path, Error *error) {
    return output_write(path, write_png, image, error);
}
