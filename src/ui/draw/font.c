#include "ui/draw/font.h"

#include "base/embedded.h"
#include "base/memory.h"

#include <locale.h>
#include <stb_truetype.h>
#include <stdlib.h>

enum { ASCII = 128 };

struct Fonts {
    stbtt_fontinfo faces[FACE_COUNT];
    float advances[FACE_COUNT][ASCII]; // 0 until first asked for
    locale_t utf8;
    uint8_t *coverage; // of the last glyph
};

const Embedded *font_file(Face face) {
    static const char *const names[FACE_COUNT] = {
        "assets/fonts/Inter-Regular.otf", "assets/fonts/Inter-SemiBold.otf",
        "assets/fonts/JetBrainsMono-Regular.ttf", "assets/fonts/JetBrainsMono-Bold.ttf"};
    return embedded_find(names[face]);
}

Fonts *fonts_open(void) {
    Fonts *fonts = memory_alloc(1, sizeof *fonts);
    bool fine = (fonts->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
    for (Face face = 0; fine && face < FACE_COUNT; face++)
        fine = stbtt_InitFont(&fonts->faces[face], (const uint8_t *)font_file(face)->bytes, 0);
    if (!fine)
        abort(); // the fonts are embedded, so only a lack of memory can cause this
    return fonts;
}

void fonts_close(Fonts *fonts) {
    free(fonts->coverage);
    freelocale(fonts->utf8);
    free(fonts);
}

wchar_t font_next(const Fonts *fonts, const char **text) {
    if ((unsigned char)**text < ASCII)
        return **text ? (unsigned char)*(*text)++ : 0;
    wchar_t character;
    locale_t before = uselocale(fonts->utf8);
    size_t length = mbrtowc(&character, *text, 4, &(mbstate_t){0});
    uselocale(before);
    *text += length > 4 ? 1 : length;
    return length > 4 ? L'?' : character;
}

void font_find_missing(const Fonts *fonts, Face face, const char *text, Text *missing) {
    for (const char *start = text; *text; start = text) {
        wchar_t character = font_next(fonts, &text);
        if (character < ASCII || font_glyph_index(fonts, face, character))
            continue;
        size_t length = (size_t)(text - start);
        size_t used = strlen(missing->s);
        if (!memmem(missing->s, used, start, length) && used + length < sizeof missing->s)
            text_append(missing, "%.*s", (int)length, start);
    }
}

float font_advance(Fonts *fonts, Face face, wchar_t character) {
    float other = 0;
    float *known = character < ASCII ? &fonts->advances[face][character] : &other;
    if (*known == 0) {
        int units = 0;
        stbtt_GetCodepointHMetrics(&fonts->faces[face], (int)character, &units, NULL);
        *known = (float)units * stbtt_ScaleForMappingEmToPixels(&fonts->faces[face], 1);
    }
    return *known;
}

int font_glyph_index(const Fonts *fonts, Face face, wchar_t character) {
    return stbtt_FindGlyphIndex(&fonts->faces[face], (int)character);
}

float font_width(Fonts *fonts, Face face, float size, const char *text) {
    float width = 0;
    for (wchar_t character; (character = font_next(fonts, &text));)
        width += font_advance(fonts, face, character);
    return width * size;
}

Glyph font_glyph(Fonts *fonts, Face face, wchar_t character, float pixels, float shift) {
    float scale = stbtt_ScaleForMappingEmToPixels(&fonts->faces[face], MAX(pixels, 1));
    Glyph glyph = {0};
    free(fonts->coverage);
    glyph.coverage = fonts->coverage = stbtt_GetCodepointBitmapSubpixel(
        &fonts->faces[face], scale, scale, shift, 0, (int)character, &glyph.width, &glyph.height,
        &glyph.left, &glyph.top);
    glyph.top = -glyph.top;
    return glyph.coverage ? glyph : (Glyph){0};
}
