#include "ui/draw/list.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

// The height of both fonts' capital letters, roughly, as a fraction of the font size.
#define CAP_HEIGHT 0.73F

void draw_begin(DrawList *list, Fonts *fonts, const Theme *theme, int width, int height) {
    arena_free(&list->arena);
    list->items.count = 0;
    list->fonts = fonts;
    list->theme = theme;
    list->pixel_width = width;
    list->pixel_height = height;
    list->scale = MIN((float)width / 1600, (float)height / 1080);
    list->page = list->clip = (Box){0, 0, (float)width / list->scale, (float)height / list->scale};
}

void draw_free(DrawList *list) {
    arena_free(&list->arena);
    free(list->items.items);
    *list = (DrawList){0};
}

void draw_shape(DrawList *list, Box box, Shape shape) {
    if (!box_is_empty(box_intersect(box, list->clip)))
        *ARRAY_PUSH(&list->items) =
            (DrawItem){.kind = DRAW_SHAPE, .box = box, .clip = list->clip, .shape = shape};
}

void draw_line(DrawList *list, Point from, Point to, float width, Color color) {
    *ARRAY_PUSH(&list->items) = (DrawItem){.kind = DRAW_LINE,
                                           .box = {from.x, from.y, to.x - from.x, to.y - from.y},
                                           .clip = list->page,
                                           .shape = {.stroke = color, .line = width}};
}

void draw_cells(DrawList *list, Box box, Cells cells) {
    *ARRAY_PUSH(&list->items) =
        (DrawItem){.kind = DRAW_CELLS, .box = box, .clip = list->clip, .cells = cells};
}

void draw_image(DrawList *list, Box box, const Bitmap *image) {
    float scale = MIN(box.w / (float)image->width, box.h / (float)image->height);
    box = box_inset(box, (box.w - scale * (float)image->width) / 2,
                    (box.h - scale * (float)image->height) / 2);
    *ARRAY_PUSH(&list->items) =
        (DrawItem){.kind = DRAW_IMAGE, .box = box, .clip = list->clip, .image = image};
}

static TextStyle with_defaults(const DrawList *list, TextStyle type) {
    type.size = type.size > 0 ? type.size : SIZE_BODY;
    type.color = type.color ? type.color : list->theme->ink;
    return type;
}

float draw_width(const DrawList *list, TextStyle type, const char *text) {
    return font_width(list->fonts, type.face, with_defaults(list, type).size, text);
}

static Text cut_to(const DrawList *list, TextStyle type, const char *text, float room) {
    room -= draw_width(list, type, "…");
    const char *end = text;
    for (const char *next = text; room > 0 && *next;) {
        end = next;
        room -= type.size * font_advance(list->fonts, type.face, font_next(list->fonts, &next));
    }
    return text_format("%.*s…", (int)(end - text), text);
}

Box draw_text(DrawList *list, Box box, TextStyle type, const char *text) {
    type = with_defaults(list, type);
    float width = draw_width(list, type, text);
    if (width > box.w && type.size > SIZE_SMALL) {
        // Whole sizes only, so that the glyphs already drawn can be used again.
        type.size = MAX((float)(int)(type.size * box.w / width), SIZE_SMALL);
        width = draw_width(list, type, text);
    }
    bool is_cut = width > box.w + 0.01F;
    Text shorter;
    if (is_cut) {
        shorter = cut_to(list, type, text, box.w);
        text = shorter.s;
        width = draw_width(list, type, text);
    }
    float middle = box_center(box).y;
    Box filled = {box.x + (box.w - width) * (float)type.align / 2, middle - type.size / 2, width,
                  type.size};
    if (*text)
        *ARRAY_PUSH(&list->items) =
            (DrawItem){.kind = DRAW_TEXT,
                       .box = filled,
                       .clip = list->clip,
                       .type = type,
                       .text = arena_string(&list->arena, text, strlen(text)),
                       .baseline = middle + type.size * CAP_HEIGHT / 2,
                       .is_cut = is_cut};
    return filled;
}
