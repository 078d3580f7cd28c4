// A texture of the glyphs in use, each drawn at its exact size in pixels.
#pragma once

#include "frontends/gl/gl.h"
#include "ui/draw/font.h"

enum { ATLAS_SIDE = 2048, ATLAS_SLOTS = 8192 };

typedef struct {
    uint64_t key; // 0 in an empty slot
    int x, y;     // in the texture
    int left, top, width, height;
} AtlasGlyph;

typedef struct {
    GLuint texture;
    int x, y, row_height, count;
    AtlasGlyph slots[ATLAS_SLOTS];
} Atlas;

void atlas_open(Atlas *atlas);
void atlas_close(Atlas *atlas);

// NULL when it is full: draw what refers to it, then clear it and ask again.
const AtlasGlyph *atlas_glyph(Atlas *atlas, Fonts *fonts, Face face, wchar_t character,
                              float pixels, int quarter_pixels);
void atlas_clear(Atlas *atlas);
