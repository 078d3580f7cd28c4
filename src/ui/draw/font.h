// The embedded fonts: how wide text is, and what its glyphs look like. Widths are unhinted, so a
// layout is the same at every resolution.
#pragma once

#include "base/embedded.h"
#include "base/text.h"

#include <stdint.h>
#include <wchar.h>

typedef enum { FACE_TEXT, FACE_STRONG, FACE_MONO, FACE_MONO_STRONG, FACE_COUNT } Face;

// The width of every character of the monospaced faces, as a fraction of the text's size.
#define FONT_MONO_ADVANCE 0.6F

typedef struct Fonts Fonts;

// Loads the fonts, which the caller closes. Only one thread may use them at a time.
Fonts *fonts_open(void);
void fonts_close(Fonts *fonts);

// Decodes the next character of UTF-8 text and moves `*text` past it. Returns 0 at the end.
wchar_t font_next(const Fonts *fonts, const char **text);

// Adds to `missing` each character of the text that the face cannot draw, unless it is there
// already.
void font_find_missing(const Fonts *fonts, Face face, const char *text, Text *missing);

// Returns how far a character moves the pen to the right, in text of size 1.
float font_advance(Fonts *fonts, Face face, wchar_t character);

float font_width(Fonts *fonts, Face face, float size, const char *text);

// Returns the font file of a face, for formats that embed it.
const Embedded *font_file(Face face);

// Returns the number of a character's glyph in the face's file, or 0 if it has none.
int font_glyph_index(const Fonts *fonts, Face face, wchar_t character);

// A rasterised character.
typedef struct {
    int left, top; // from the pen to its first pixel; up is positive
    int width, height;
    const uint8_t *coverage; // a byte for each pixel; valid until the next call of font_glyph
} Glyph;

// Rasterises a character at a size in pixels. `shift` moves it right by a fraction of a pixel.
Glyph font_glyph(Fonts *fonts, Face face, wchar_t character, float pixels, float shift);
