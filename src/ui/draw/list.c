// A *draw list* is a picture as a list of items, back to front, which a renderer draws later. Its
// coordinates are in *units*, of `scale` pixels each. `page` is the box of the whole picture, and
// `clip` is the box that new items are confined to, which a caller may narrow for a while.
//
// Each function that draws appends at most one item. Text is measured and fitted to its box here,
// and not by the renderers, so that a window, a PDF and a web page all shorten it in the same
// places.
#include "ui/draw/list.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_PAGE_WIDTH = 1600, LEAST_PAGE_HEIGHT = 1080 };

// The height of both fonts' capital letters, roughly, as a fraction of the font size.
#define CAP_HEIGHT 0.73F

// Text may be this much wider than its box, so that a rounding error does not cut it short.
#define WIDTH_TOLERANCE 0.01F

// Empties the list for a picture of this many pixels. The scale is the largest at which the page
// has at least its least width and height in units.
void draw_begin(DrawList *list, Fonts *fonts, const Theme *theme, int width, int height) {
    arena_free(&list->arena);
    list->items.count = 0;

    list->fonts = fonts;
    list->theme = theme;
    list->pixel_width = width;
    list->pixel_height = height;
    list->scale = MIN((float)width / LEAST_PAGE_WIDTH, (float)height / LEAST_PAGE_HEIGHT);
    list->page = (Box){0, 0, (float)width / list->scale, (float)height / list->scale};
    list->clip = list->page;
}

void draw_free(DrawList *list) {
    arena_free(&list->arena);
    free(list->items.items);
    *list = (DrawList){0};
}

void draw_shape(DrawList *list, Box box, Shape shape) {
    if (box_is_empty(box_intersect(box, list->clip)))
        return;
    *ARRAY_PUSH(&list->items) =
        (DrawItem){.kind = DRAW_SHAPE, .box = box, .clip = list->clip, .shape = shape};
}

// Adds a line. The renderers do not clip lines, so it has the whole page as its clip. Its box goes
// from one end to the other, and may have a negative width or height.
void draw_line(DrawList *list, Point from, Point to, float width, Color color) {
    *ARRAY_PUSH(&list->items) = (DrawItem){
        .kind = DRAW_LINE,
        .box = {from.x, from.y, to.x - from.x, to.y - from.y},
        .clip = list->page,
        .shape = {.stroke = color, .line = width},
    };
}

// Adds a grid of an array's elements. `cells` names the texture that a kernel has painted with
// their colours, and says how to magnify it and where the borders of cells, warps and blocks go.
void draw_cells(DrawList *list, Box box, Cells cells) {
    *ARRAY_PUSH(&list->items) =
        (DrawItem){.kind = DRAW_CELLS, .box = box, .clip = list->clip, .cells = cells};
}

// Adds an image in the middle of the box, as large as fits.
void draw_image(DrawList *list, Box box, const Bitmap *image) {
    float scale = MIN(box.w / (float)image->width, box.h / (float)image->height);
    Box fitted = box_centered(box, scale * (float)image->width, scale * (float)image->height);
    *ARRAY_PUSH(&list->items) =
        (DrawItem){.kind = DRAW_IMAGE, .box = fitted, .clip = list->clip, .image = image};
}

// Returns the width that one line of text needs. It draws nothing.
float draw_width(const DrawList *list, TextStyle style, const char *text) {
    return font_width(list->fonts, style.face, text_style_size(style), text);
}

// Returns as much of the text's start as fits in `room` together with an ellipsis.
static Text cut_to_fit(const DrawList *list, TextStyle style, const char *text, float room) {
    room -= draw_width(list, style, "…");
    const char *end = text;
    const char *next = text;
    while (room > 0 && *next) {
        end = next;
        room -= style.size * font_advance(list->fonts, style.face, font_next(list->fonts, &next));
    }
    return text_format("%.*s…", (int)(end - text), text);
}

// Returns how much of a box's spare width lies to the left of its text.
static float space_before(Align align, float spare) {
    switch (align) {
    case ALIGN_CENTER: return spare / 2;
    case ALIGN_RIGHT: return spare;
    default: return 0;
    }
}

// Adds one line of text, centred vertically in the box. Text that is too wide first shrinks, down
// to SIZE_SMALL, and is then cut short. Returns the box that the text fills.
Box draw_text(DrawList *list, Box box, TextStyle style, const char *text) {
    style.size = text_style_size(style);
    if (!style.color)
        style.color = list->theme->ink;

    float width = draw_width(list, style, text);
    if (width > box.w && style.size > SIZE_SMALL) {
        // The size is rounded down to a whole number, so that cached glyphs can be used again.
        style.size = MAX((float)(int)(style.size * box.w / width), SIZE_SMALL);
        width = draw_width(list, style, text);
    }

    bool is_cut = width > box.w + WIDTH_TOLERANCE;
    Text shorter;
    if (is_cut) {
        shorter = cut_to_fit(list, style, text, box.w);
        text = shorter.s;
        width = draw_width(list, style, text);
    }

    float left = box.x + space_before(style.align, box.w - width);
    float middle = box_center(box).y;
    Box filled = {left, middle - style.size / 2, width, style.size};
    if (*text)
        *ARRAY_PUSH(&list->items) = (DrawItem){
            .kind = DRAW_TEXT,
            .box = filled,
            .clip = list->clip,
            .type = style,
            .text = arena_string(&list->arena, text, strlen(text)),
            .baseline = middle + style.size * CAP_HEIGHT / 2,
            .is_cut = is_cut,
        };
    return filled;
}
