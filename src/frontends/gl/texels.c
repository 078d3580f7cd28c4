#include "frontends/gl/texels.h"

#include <stdlib.h>

enum { SMALLEST_BUFFER = 1 << 20 };

static void release_buffer(Texels *texels) {
    if (texels->registered)
        gpu_unregister_buffer(texels->device, texels->registered);
    if (texels->pixel_buffer)
        glDeleteBuffers(1, &texels->pixel_buffer);
    device_free(texels->device, texels->staging);
    free(texels->copy);
    *texels = (Texels){.slots = texels->slots};
}

void texels_release(Texels *texels) {
    release_buffer(texels);
    for (int i = 0; i < texels->slots.count; i++)
        glDeleteTextures(1, &texels->slots.items[i].texture);
    free(texels->slots.items);
    *texels = (Texels){0};
}

bool texels_reserve(Texels *texels, Device *device, size_t bytes, bool mapped, Error *error) {
    if (device == texels->device && bytes <= texels->capacity &&
        (mapped ? texels->registered != NULL : texels->staging != 0))
        return true;
    release_buffer(texels);
    texels->device = device;
    texels->capacity = MAX(bytes + bytes / 2, (size_t)SMALLEST_BUFFER);
    if (!mapped) {
        texels->copy = memory_alloc(texels->capacity, 1);
        texels->staging = device_alloc(device, texels->capacity, "the picture", error);
        return texels->staging != 0;
    }
    glGenBuffers(1, &texels->pixel_buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, texels->pixel_buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)texels->capacity, NULL, GL_STREAM_DRAW);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    texels->registered = gpu_register_buffer(device, texels->pixel_buffer, error);
    return texels->registered != NULL;
}

// Returns the bytes that the stale ones need.
static size_t find_stale(Texels *texels, const Paintings *paintings) {
    while (texels->slots.count < paintings->list.count)
        ARRAY_PUSH(&texels->slots)->texture = gl_texture();
    size_t bytes = 0;
    for (int i = 0; i < paintings->list.count; i++) {
        const Painting *wanted = &paintings->list.items[i];
        TexelsSlot *slot = &texels->slots.items[i];
        slot->is_stale = !slot->painted.width || slot->painted.version != wanted->version ||
                         !launch_equal(&slot->painted.launch, &wanted->launch);
        slot->offset = bytes;
        if (slot->is_stale)
            bytes += ROUND_UP(4 * (size_t)wanted->width * (size_t)wanted->height, 256);
    }
    return bytes;
}

static bool launch_stale(const Texels *texels, const Paintings *paintings, DevicePtr buffer,
                         Error *error) {
    for (int i = 0; i < paintings->list.count; i++) {
        Launch launch = paintings->list.items[i].launch;
        launch.args[0] = arg_pointer(buffer + texels->slots.items[i].offset);
        if (texels->slots.items[i].is_stale && !device_launch(texels->device, &launch, NULL, error))
            return false;
    }
    return true;
}

static bool paint_mapped(Texels *texels, const Paintings *paintings, Error *error) {
    DevicePtr buffer = gpu_map_buffer(texels->device, texels->registered, error);
    if (!buffer)
        return false;
    Error unmapping; // of less interest than a kernel's error
    bool painted = launch_stale(texels, paintings, buffer, error);
    return gpu_unmap_buffer(texels->device, texels->registered, painted ? error : &unmapping) &&
           painted;
}

static void upload_stale(Texels *texels, const Paintings *paintings) {
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, texels->pixel_buffer);
    for (int i = 0; i < paintings->list.count; i++) {
        const Painting *painting = &paintings->list.items[i];
        TexelsSlot *slot = &texels->slots.items[i];
        if (!slot->is_stale)
            continue;
        // With a pixel buffer bound, GL takes this pointer as an offset into it.
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const void *from = (const void *)((uintptr_t)texels->copy + slot->offset);
        glBindTexture(GL_TEXTURE_2D, slot->texture);
        if (slot->painted.width == painting->width && slot->painted.height == painting->height)
            glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, painting->width, painting->height, GL_RGBA,
                            GL_UNSIGNED_BYTE, from);
        else
            glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, painting->width, painting->height, 0, GL_RGBA,
                         GL_UNSIGNED_BYTE, from);
        slot->painted = *painting;
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

bool texels_paint(Texels *texels, const Paintings *paintings, bool mapped, Error *error) {
    size_t bytes = find_stale(texels, paintings);
    if (bytes == 0)
        return true;
    if (!texels_reserve(texels, paintings->device, bytes, mapped, error))
        return false;
    bool painted =
        mapped ? paint_mapped(texels, paintings, error)
               : launch_stale(texels, paintings, texels->staging, error) &&
                     device_download(texels->device, texels->copy, texels->staging, bytes, error);
    if (painted)
        upload_stale(texels, paintings);
    return painted;
}
