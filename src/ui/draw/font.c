// stb_truetype reads the font files, which are embedded in the program. Text is measured many times
// in each frame, and is nearly all ASCII, so ASCII skips the UTF-8 decoder and its advances are
// cached. A character's *advance* is how far it moves the pen to the right.
#include "ui/draw/font.h"

#include "base/memory.h"

#include <locale.h>
#include <stb_truetype.h>
#include <stdlib.h>

enum { ASCII_COUNT = 128, LONGEST_UTF8_CHARACTER = 4 };

struct Fonts {
    stbtt_fontinfo faces[FACE_COUNT];
    float advances[FACE_COUNT][ASCII_COUNT]; // 0 until first asked for
    locale_t utf8;
    uint8_t *coverage; // the pixels of the last glyph that was rasterised
};

const Embedded *font_file(Face face) {
    static const char *const paths[FACE_COUNT] = {
        [FACE_TEXT] = "assets/fonts/Inter-Regular.otf",
        [FACE_STRONG] = "assets/fonts/Inter-SemiBold.otf",
        [FACE_MONO] = "assets/fonts/JetBrainsMono-Regular.ttf",
        [FACE_MONO_STRONG] = "assets/fonts/JetBrainsMono-Bold.ttf",
    };
    return embedded_find(paths[face]);
}

static bool load_faces(Fonts *fonts) {
    for (Face face = 0; face < FACE_COUNT; face++)
        if (!stbtt_InitFont(&fonts->faces[face], (const uint8_t *)font_file(face)->bytes, 0))
            return false;
    return true;
}

Fonts *fonts_open(void) {
    Fonts *fonts = memory_alloc(1, sizeof *fonts);
    fonts->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    // The fonts are embedded, so only a lack of memory can make this fail.
    if (!fonts->utf8 || !load_faces(fonts))
        abort();
    return fonts;
}

void fonts_close(Fonts *fonts) {
    free(fonts->coverage);
    freelocale(fonts->utf8);
    free(fonts);
}

// Decodes a character of several bytes, and moves `*text` past it. A byte that starts no valid
// character is read as a question mark.
static wchar_t next_multibyte(const Fonts *fonts, const char **text) {
    wchar_t character;
    locale_t previous = uselocale(fonts->utf8);
    size_t length = mbrtowc(&character, *text, LONGEST_UTF8_CHARACTER, &(mbstate_t){0});
    uselocale(previous);

    // mbrtowc reports an error as (size_t)-1 or (size_t)-2.
    if (length > LONGEST_UTF8_CHARACTER) {
        *text += 1;
        return L'?';
    }
    *text += length;
    return character;
}

// Decodes the next character of UTF-8 text, and moves `*text` past it. Returns 0 at the end.
wchar_t font_next(const Fonts *fonts, const char **text) {
    unsigned char byte = (unsigned char)**text;
    if (byte >= ASCII_COUNT)
        return next_multibyte(fonts, text);
    if (byte != 0)
        *text += 1;
    return byte;
}

// Returns the number of a character's glyph in the face's file, or 0 if it has none.
int font_glyph_index(const Fonts *fonts, Face face, wchar_t character) {
    return stbtt_FindGlyphIndex(&fonts->faces[face], (int)character);
}

// Adds to `missing` each character of the text that the face cannot draw, unless it is there
// already.
void font_find_missing(const Fonts *fonts, Face face, const char *text, Text *missing) {
    while (*text) {
        const char *start = text;
        wchar_t character = font_next(fonts, &text);
        if (character < ASCII_COUNT || font_glyph_index(fonts, face, character))
            continue;

        size_t length = (size_t)(text - start);
        size_t used = strlen(missing->s);
        bool is_listed = memmem(missing->s, used, start, length);
        if (!is_listed && used + length < sizeof missing->s)
            text_append(missing, "%.*s", (int)length, start);
    }
}

// Reads a character's advance from the font, for text of size 1.
static float read_advance(const stbtt_fontinfo *face, wchar_t character) {
    int font_units = 0;
    stbtt_GetCodepointHMetrics(face, (int)character, &font_units, NULL);
    return (float)font_units * stbtt_ScaleForMappingEmToPixels(face, 1);
}

float font_advance(Fonts *fonts, Face face, wchar_t character) {
    if (character >= ASCII_COUNT)
        return read_advance(&fonts->faces[face], character);
    float *cached = &fonts->advances[face][character];
    if (*cached == 0)
        *cached = read_advance(&fonts->faces[face], character);
    return *cached;
}

float font_width(Fonts *fonts, Face face, float size, const char *text) {
    float width = 0;
    while (*text)
        width += font_advance(fonts, face, font_next(fonts, &text));
    return width * size;
}

// Rasterises a character at a size in pixels, moved right by `shift`, a fraction of a pixel. The
// glyph's `coverage` has a byte for each pixel, and lasts until the next call.
Glyph font_glyph(Fonts *fonts, Face face, wchar_t character, float pixels, float shift) {
    const stbtt_fontinfo *info = &fonts->faces[face];
    float scale = stbtt_ScaleForMappingEmToPixels(info, MAX(pixels, 1));
    Glyph glyph = {0};
    free(fonts->coverage);
    fonts->coverage =
        stbtt_GetCodepointBitmapSubpixel(info, scale, scale, shift, 0, (int)character, &glyph.width,
                                         &glyph.height, &glyph.left, &glyph.top);
    if (!fonts->coverage)
        return (Glyph){0};

    glyph.coverage = fonts->coverage;
    glyph.top = -glyph.top; // stb_truetype counts downwards.
    return glyph;
}
