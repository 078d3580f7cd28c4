// An *atlas* is one texture that holds every glyph in use. Glyphs are packed into the texture in
// rows, from left to right, in the order in which they are first asked for. A hash table with
// linear probing finds them again. None is ever removed alone: the atlas fills so seldom that it is
// simply cleared and begun again.
#include "frontends/gl/atlas.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_GLYPHS = ATLAS_SLOTS / 2 }; // a fuller table would make for long probes
enum { SIZES_PER_PIXEL = 64 };          // font sizes that are closer than this share their glyphs

// This is 2^64 divided by the golden ratio. Multiplying by it mixes a key into the high bits.
#define FIBONACCI_MULTIPLIER 0x9e3779b97f4a7c15U

void atlas_open(Atlas *atlas) {
    atlas->texture = gl_make_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, ATLAS_SIDE, ATLAS_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE,
                 NULL);
    atlas_clear(atlas);
}

void atlas_close(Atlas *atlas) {
    glDeleteTextures(1, &atlas->texture);
}

void atlas_clear(Atlas *atlas) {
    atlas->next_x = 0;
    atlas->next_y = 0;
    atlas->row_height = 0;
    atlas->count = 0;
    memset(atlas->slots, 0, sizeof atlas->slots);
}

// Packs a request into one number: 32 bits of character, 24 of size, 6 of face and 2 of subpixel.
static uint64_t key_of(GlyphRequest request) {
    uint64_t size = (uint64_t)(SIZES_PER_PIXEL * request.pixels);
    return (uint64_t)request.character << 32 | size << 8 | (uint64_t)request.face << 2 |
           (uint64_t)request.subpixel;
}

// Returns the slot that has this key, or else the empty slot where it belongs.
static AtlasGlyph *find_slot(Atlas *atlas, uint64_t key) {
    size_t index = (size_t)(key * FIBONACCI_MULTIPLIER >> 40) % ATLAS_SLOTS;
    while (atlas->slots[index].key != 0 && atlas->slots[index].key != key)
        index = (index + 1) % ATLAS_SLOTS;
    return &atlas->slots[index];
}

// Begins a new row if the glyph is too wide for the rest of this one. Returns whether it then fits.
static bool make_room(Atlas *atlas, const Glyph *glyph) {
    if (atlas->next_x + glyph->width > ATLAS_SIDE) {
        atlas->next_x = 0;
        atlas->next_y += atlas->row_height;
        atlas->row_height = 0;
    }
    return atlas->next_y + glyph->height <= ATLAS_SIDE && atlas->count < MOST_GLYPHS;
}

// Copies a glyph's pixels to the next place in the texture, and moves that place on.
static void append(Atlas *atlas, const Glyph *glyph) {
    glBindTexture(GL_TEXTURE_2D, atlas->texture);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (glyph->coverage)
        glTexSubImage2D(GL_TEXTURE_2D, 0, atlas->next_x, atlas->next_y, glyph->width, glyph->height,
                        GL_RED, GL_UNSIGNED_BYTE, glyph->coverage);

    atlas->next_x += glyph->width;
    atlas->row_height = MAX(atlas->row_height, glyph->height);
    atlas->count++;
}

// Returns a glyph, adding it if it is new. Returns NULL if there is no room. A slot whose key is 0
// is empty.
const AtlasGlyph *atlas_glyph(Atlas *atlas, Fonts *fonts, GlyphRequest request) {
    uint64_t key = key_of(request);
    AtlasGlyph *slot = find_slot(atlas, key);
    if (slot->key != 0)
        return slot;

    float shift = (float)request.subpixel / ATLAS_SUBPIXELS;
    Glyph glyph = font_glyph(fonts, request.face, request.character, request.pixels, shift);
    if (!make_room(atlas, &glyph))
        return NULL;

    *slot = (AtlasGlyph){
        .key = key,
        .x = atlas->next_x,
        .y = atlas->next_y,
        .left = glyph.left,
        .top = glyph.top,
        .width = glyph.width,
        .height = glyph.height,
    };
    append(atlas, &glyph);
    return slot;
}
