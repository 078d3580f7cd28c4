// A glyph atlas: one texture that holds every glyph in use, each drawn at its exact size in pixels.
// The atlas owns the texture and the glyphs that it returns, which last until it is cleared.
#pragma once

#include "frontends/gl/gl.h"
#include "ui/draw/font.h"

enum {
    ATLAS_SIDE = 2048,  // of the texture, in texels
    ATLAS_SLOTS = 8192, // in the hash table
    ATLAS_SUBPIXELS = 4 // the positions within a pixel at which a glyph may be drawn
};

// One way of drawing a character.
typedef struct {
    Face face;
    wchar_t character;
    float pixels; // the font's size
    int subpixel; // how far to the right of a whole pixel it is, from 0 to ATLAS_SUBPIXELS - 1
} GlyphRequest;

typedef struct {
    uint64_t key;  // the packed request; 0 in an empty slot
    int x, y;      // its corner in the texture
    int left, top; // how far that corner is to the right of the pen, and above the baseline
    int width, height;
} AtlasGlyph;

typedef struct {
    GLuint texture;
    int next_x, next_y; // where in the texture the next glyph goes
    int row_height;     // of the row that is being filled
    int count;
    AtlasGlyph slots[ATLAS_SLOTS];
} Atlas;

void atlas_open(Atlas *atlas);
void atlas_close(Atlas *atlas);

// Returns a glyph, adding it if it is new. Returns NULL if there is no room: the caller then draws
// all that refers to the atlas, clears it, and asks again.
const AtlasGlyph *atlas_glyph(Atlas *atlas, Fonts *fonts, GlyphRequest request);
void atlas_clear(Atlas *atlas);
