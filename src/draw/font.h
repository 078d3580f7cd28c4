// The embedded fonts: how wide text is, and what its glyphs look like. Widths are unhinted, so a
// layout is the same at every resolution.
#pragma once

#include <stdint.h>
#include <wchar.h>

typedef enum { FACE_TEXT, FACE_STRONG, FACE_MONO, FACE_MONO_STRONG, FACE_COUNT } Face;

#define FONT_MONO_ADVANCE 0.6F // of the size

typedef struct Fonts Fonts;

// The caller closes them. One thread uses them at a time.
Fonts *fonts_open(void);
void fonts_close(Fonts *fonts);

// Takes a character from UTF-8 text; 0 at its end.
wchar_t font_next(const Fonts *fonts, const char **text);

float font_advance(Fonts *fonts, Face face, wchar_t character); // at size 1
float font_width(Fonts *fonts, Face face, float size, const char *text);

// FreeType's face, which lasts as long as the fonts.
struct FT_FaceRec_ *font_outlines(const Fonts *fonts, Face face);

typedef struct {
    int left, top; // from the pen to its first pixel; up is positive
    int width, height, pitch;
    const uint8_t *coverage; // lasts until the next call
} Glyph;

// `shift` moves it right by part of a pixel.
Glyph font_glyph(Fonts *fonts, Face face, wchar_t character, float pixels, float shift);
