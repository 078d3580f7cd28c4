// A *painting* is a launch that turns the visible cells of an array into *texels*, the pixels of a
// texture. If `is_mapped` is set, a GPU paints straight into a buffer of OpenGL's. Otherwise the
// texels are copied by way of the host.
//
// Each painting of a frame has a *slot*, with a texture. A slot is *stale* if its texture holds
// something other than what the frame wants, and only the stale ones are painted again. They all
// paint into one buffer, one after another, so that a frame maps or copies memory just once.
#include "frontends/gl/texels.h"

#include "device/gpu.h"
#include "frontends/gl/gl.h"

#include <stdlib.h>

enum {
    TEXEL_BYTES = 4,
    PAINTING_ALIGNMENT = 256, // as for CUDA's own allocations, so that a warp's stores coalesce
    SMALLEST_BUFFER = 1 << 20,
};

typedef struct {
    GLuint texture;
    Painting painted; // what the texture holds; its width is 0 if that is nothing
    bool is_stale;
    size_t offset; // where in the buffer its new texels go, if it is stale
} TextureSlot;

// The memory that the kernels paint into. Only one of its two forms exists at a time.
typedef struct {
    Device *device;
    size_t capacity;

    // The mapped form is a pixel buffer of OpenGL's, which is registered with CUDA.
    GLuint pixel_buffer;
    GpuBuffer *registered;

    // The copied form is plain memory on the device, and as much again on the host.
    DevicePtr on_device;
    void *on_host;
} PaintBuffer;

struct Texels {
    ARRAY(TextureSlot) slots;
    PaintBuffer buffer;
};

static void release_buffer(PaintBuffer *buffer) {
    if (buffer->registered)
        gpu_unregister_buffer(buffer->device, buffer->registered);
    if (buffer->pixel_buffer)
        glDeleteBuffers(1, &buffer->pixel_buffer);
    device_free(buffer->device, buffer->on_device);
    free(buffer->on_host);
    *buffer = (PaintBuffer){0};
}

Texels *texels_open(void) {
    return memory_alloc(1, sizeof(Texels));
}

void texels_close(Texels *texels) {
    if (!texels)
        return;
    release_buffer(&texels->buffer);
    for (int i = 0; i < texels->slots.count; i++)
        glDeleteTextures(1, &texels->slots.items[i].texture);
    free(texels->slots.items);
    free(texels);
}

static bool allocate_mapped(PaintBuffer *buffer, Error *error) {
    glGenBuffers(1, &buffer->pixel_buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer->pixel_buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)buffer->capacity, NULL, GL_STREAM_DRAW);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);

    buffer->registered = gpu_register_buffer(buffer->device, buffer->pixel_buffer, error);
    return buffer->registered != NULL;
}

static bool allocate_copied(PaintBuffer *buffer, Error *error) {
    buffer->on_host = memory_alloc(buffer->capacity, 1);
    buffer->on_device = device_alloc(buffer->device, buffer->capacity, "the picture", error);
    return buffer->on_device != 0;
}

// Makes room for the device to paint this many bytes.
bool texels_reserve(Texels *texels, Device *device, size_t bytes, bool is_mapped, Error *error) {
    PaintBuffer *buffer = &texels->buffer;
    bool has_right_form = is_mapped ? buffer->registered != NULL : buffer->on_device != 0;
    if (has_right_form && buffer->device == device && bytes <= buffer->capacity)
        return true;

    // The new buffer has half as much again to spare, so that a growing window seldom needs
    // another.
    release_buffer(buffer);
    buffer->device = device;
    buffer->capacity = MAX(bytes + bytes / 2, (size_t)SMALLEST_BUFFER);
    return is_mapped ? allocate_mapped(buffer, error) : allocate_copied(buffer, error);
}

static bool slot_holds(const TextureSlot *slot, const Painting *painting) {
    return slot->painted.width != 0 && slot->painted.version == painting->version &&
           launch_equal(&slot->painted.launch, &painting->launch);
}

// Marks the stale slots, and gives each a place in the buffer. Returns the bytes that they need.
static size_t place_stale(Texels *texels, const Paintings *paintings) {
    while (texels->slots.count < paintings->list.count)
        ARRAY_PUSH(&texels->slots)->texture = gl_make_texture();

    size_t used = 0;
    for (int i = 0; i < paintings->list.count; i++) {
        const Painting *painting = &paintings->list.items[i];
        TextureSlot *slot = &texels->slots.items[i];
        slot->is_stale = !slot_holds(slot, painting);
        if (!slot->is_stale)
            continue;

        size_t bytes = TEXEL_BYTES * (size_t)painting->width * (size_t)painting->height;
        slot->offset = used;
        used += ROUND_UP(bytes, PAINTING_ALIGNMENT);
    }
    return used;
}

// Launches the painting of each stale slot. `address` is where the device sees the buffer.
static bool launch_stale(const Texels *texels, const Paintings *paintings, DevicePtr address,
                         Error *error) {
    for (int i = 0; i < paintings->list.count; i++) {
        const TextureSlot *slot = &texels->slots.items[i];
        if (!slot->is_stale)
            continue;

        Launch launch = paintings->list.items[i].launch;
        launch.args[0] = arg_pointer(address + slot->offset);
        if (!device_launch(texels->buffer.device, &launch, NULL, error))
            return false;
    }
    return true;
}

// CUDA may use OpenGL's buffer only while it is mapped, and OpenGL only while it is not.
static bool paint_mapped(const Texels *texels, const Paintings *paintings, Error *error) {
    const PaintBuffer *buffer = &texels->buffer;
    DevicePtr address = gpu_map_buffer(buffer->device, buffer->registered, error);
    if (!address)
        return false;

    if (!launch_stale(texels, paintings, address, error)) {
        gpu_unmap_buffer(buffer->device, buffer->registered, &(Error){0}); // keeps the first error
        return false;
    }
    return gpu_unmap_buffer(buffer->device, buffer->registered, error);
}

static bool paint_copied(const Texels *texels, const Paintings *paintings, size_t bytes,
                         Error *error) {
    const PaintBuffer *buffer = &texels->buffer;
    return launch_stale(texels, paintings, buffer->on_device, error) &&
           device_download(buffer->device, buffer->on_host, buffer->on_device, bytes, error);
}

// Fills a slot's texture with a painting's texels. Its storage is used again if it is the right
// size.
static void upload(TextureSlot *slot, const Painting *painting, const void *source) {
    int width = painting->width;
    int height = painting->height;
    glBindTexture(GL_TEXTURE_2D, slot->texture);
    if (slot->painted.width == width && slot->painted.height == height)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, source);
    else
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     source);
    slot->painted = *painting;
}

// Moves the new texels from the buffer to the textures. One loop serves both forms of the buffer:
// the mapped form's `on_host` is NULL, and while a pixel buffer is bound, OpenGL takes a pointer as
// an offset into it.
static void upload_stale(Texels *texels, const Paintings *paintings) {
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, texels->buffer.pixel_buffer);
    for (int i = 0; i < paintings->list.count; i++) {
        TextureSlot *slot = &texels->slots.items[i];
        if (!slot->is_stale)
            continue;

        uintptr_t source = (uintptr_t)texels->buffer.on_host + slot->offset;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        upload(slot, &paintings->list.items[i], (const void *)source);
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

// Runs the paintings that have changed since the last call, and updates their textures.
bool texels_paint(Texels *texels, const Paintings *paintings, bool is_mapped, Error *error) {
    size_t bytes = place_stale(texels, paintings);
    if (bytes == 0)
        return true;
    if (!texels_reserve(texels, paintings->device, bytes, is_mapped, error))
        return false;

    bool is_painted = is_mapped ? paint_mapped(texels, paintings, error)
                                : paint_copied(texels, paintings, bytes, error);
    if (is_painted)
        upload_stale(texels, paintings);
    return is_painted;
}

unsigned texels_texture(const Texels *texels, int painting) {
    return texels->slots.items[painting].texture;
}
