#include "draw/font.h"

#include "base/embedded.h"
#include "base/memory.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_ADVANCES_H

#include <locale.h>
#include <stdlib.h>

enum { ASCII = 128 };

struct Fonts {
    FT_Library library;
    FT_Face faces[FACE_COUNT];
    float advances[FACE_COUNT][ASCII]; // 0 until first asked for
    locale_t utf8;
};

Fonts *fonts_open(void) {
    static const char *const names[FACE_COUNT] = {
        "assets/fonts/Inter-Regular.otf", "assets/fonts/Inter-SemiBold.otf",
        "assets/fonts/JetBrainsMono-Regular.ttf", "assets/fonts/JetBrainsMono-Bold.ttf"};
    Fonts *fonts = memory_alloc(1, sizeof *fonts);
    fonts->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    FT_Error failed = FT_Init_FreeType(&fonts->library);
    for (int i = 0; i < FACE_COUNT && !failed; i++) {
        const Embedded *file = embedded_find(names[i]);
        failed = FT_New_Memory_Face(fonts->library, (const FT_Byte *)file->bytes,
                                    (FT_Long)embedded_size(file), 0, &fonts->faces[i]);
    }
    if (failed || !fonts->utf8)
        abort(); // the fonts are embedded, so only a lack of memory can cause this
    return fonts;
}

void fonts_close(Fonts *fonts) {
    FT_Done_FreeType(fonts->library);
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
        if (character < ASCII || FT_Get_Char_Index(fonts->faces[face], (FT_ULong)character))
            continue;
        size_t length = (size_t)(text - start), used = strlen(missing->s);
        if (!memmem(missing->s, used, start, length) && used + length < sizeof missing->s)
            text_append(missing, "%.*s", (int)length, start);
    }
}

float font_advance(Fonts *fonts, Face face, wchar_t character) {
    float other = 0, *known = character < ASCII ? &fonts->advances[face][character] : &other;
    if (*known == 0) {
        FT_Face outlines = fonts->faces[face];
        FT_Fixed units = 0;
        FT_Get_Advance(outlines, FT_Get_Char_Index(outlines, (FT_ULong)character), FT_LOAD_NO_SCALE,
                       &units);
        *known = (float)units / (float)outlines->units_per_EM;
    }
    return *known;
}

FT_Face font_outlines(const Fonts *fonts, Face face) {
    return fonts->faces[face];
}

float font_width(Fonts *fonts, Face face, float size, const char *text) {
    float width = 0;
    for (wchar_t character; (character = font_next(fonts, &text));)
        width += font_advance(fonts, face, character);
    return width * size;
}

Glyph font_glyph(Fonts *fonts, Face face, wchar_t character, float pixels, float shift) {
    FT_Face outlines = fonts->faces[face];
    FT_F26Dot6 size = (FT_F26Dot6)(64 * MAX(pixels, 1));
    FT_Set_Transform(outlines, NULL, &(FT_Vector){(FT_Pos)(64 * shift), 0});
    if (FT_Set_Char_Size(outlines, 0, size, 72, 72) ||
        FT_Load_Char(outlines, (FT_ULong)character, FT_LOAD_RENDER | FT_LOAD_NO_HINTING))
        return (Glyph){0};
    FT_GlyphSlot slot = outlines->glyph;
    return (Glyph){slot->bitmap_left,      slot->bitmap_top,   (int)slot->bitmap.width,
                   (int)slot->bitmap.rows, slot->bitmap.pitch, slot->bitmap.buffer};
}
