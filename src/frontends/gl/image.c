#include "frontends/gl/image.h"

#include "base/memory.h"
#include "base/output.h"
#include "frontends/gl/gl.h"

#include <png.h>

Image image_read(int width, int height) {
    Image image = {
        .width = width, .height = height, .rgb = memory_alloc((size_t)width * (size_t)height, 3)};
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, image.rgb);
    return image;
}

static bool write_png(FILE *stream, const void *data) {
    const Image *image = data;
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)image->width,
                     .height = (png_uint_32)image->height,
                     .format = PNG_FORMAT_RGB};
    return png_image_write_to_stdio(&png, stream, 0, image->rgb, -3 * image->width, NULL);
}

bool image_save_png(const Image *image, const char *path, Error *error) {
    return output_write(path, write_png, image, error);
}
