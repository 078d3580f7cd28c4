#include "frontends/gl/atlas.h"

#include "base/memory.h"

#include <string.h>

void atlas_open(Atlas *atlas) {
    atlas->texture = gl_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, ATLAS_SIDE, ATLAS_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE,
                 NULL);
    atlas_clear(atlas);
}

void atlas_close(Atlas *atlas) {
    glDeleteTextures(1, &atlas->texture);
}

void atlas_clear(Atlas *atlas) {
    atlas->x = atlas->y = atlas->row_height = atlas->count = 0;
    memset(atlas->slots, 0, sizeof atlas->slots);
}

const AtlasGlyph *atlas_glyph(Atlas *atlas, Fonts *fonts, Face face, wchar_t character,
                              float pixels, int quarter_pixels) {
    uint64_t key = (uint64_t)character << 32 | (uint64_t)(64 * pixels) << 8 | (uint64_t)face << 2 |
                   (uint64_t)quarter_pixels;
    size_t slot = (size_t)(key * 0x9e3779b97f4a7c15U >> 40) % ATLAS_SLOTS;
    for (; atlas->slots[slot].key; slot = (slot + 1) % ATLAS_SLOTS)
        if (atlas->slots[slot].key == key)
            return &atlas->slots[slot];

    Glyph glyph = font_glyph(fonts, face, character, pixels, (float)quarter_pixels / 4);
    if (atlas->x + glyph.width > ATLAS_SIDE) {
        atlas->y += atlas->row_height;
        atlas->x = atlas->row_height = 0;
    }
    if (atlas->y + glyph.height > ATLAS_SIDE || atlas->count == ATLAS_SLOTS / 2)
        return NULL;
    glBindTexture(GL_TEXTURE_2D, atlas->texture);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (glyph.coverage)
        glTexSubImage2D(GL_TEXTURE_2D, 0, atlas->x, atlas->y, glyph.width, glyph.height, GL_RED,
                        GL_UNSIGNED_BYTE, glyph.coverage);

    atlas->slots[slot] = (AtlasGlyph){.key = key,
                                      .x = atlas->x,
                                      .y = atlas->y,
                                      .left = glyph.left,
                                      .top = glyph.top,
                                      .width = glyph.width,
                                      .height = glyph.height};
    atlas->x += glyph.width;
    atlas->row_height = MAX(atlas->row_height, glyph.height);
    atlas->count++;
    return &atlas->slots[slot];
}
