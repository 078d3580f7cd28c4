#include "ui/draw/widgets.h"

#include "base/text.h"

#include <limits.h>
#include <math.h>
#include <string.h>

Box widget_card(DrawList *list, Box box, const char *heading) {
    const Theme *theme = list->theme;
    draw_shape(list, box,
               (Shape){.fill = theme->card, .stroke = theme->edge, .line = 2, .radius = 14});
    Box inside = box_inset(box, 22, 0);
    cut_top(&inside, 12);
    draw_text(list, cut_top(&inside, CARD_HEADING - 12),
              (TextStyle){.face = FACE_STRONG, .size = 23, .color = theme->muted}, heading);
    cut_bottom(&inside, CARD_EXTRA - CARD_HEADING);
    return inside;
}

// Takes one line from the start of `*text`: as many words as fit in `width`, and at least one.
static Text take_line(const DrawList *list, float width, TextStyle type, const char **text) {
    Text line = {0};
    for (size_t length = 0; (*text)[length];) {
        length += strspn(*text + length, " ");
        length += strcspn(*text + length, " ");
        Text longer = text_format("%.*s", (int)length, *text);
        if (*line.s && draw_width(list, type, longer.s) > width)
            break;
        line = longer;
    }
    *text += strlen(line.s);
    *text += strspn(*text, " ");
    return line;
}

int widget_line_count(const DrawList *list, float width, TextStyle type, const char *text) {
    int count = 0;
    for (; *text; count++)
        take_line(list, width, type, &text);
    return count;
}

float widget_paragraph(DrawList *list, Box box, TextStyle type, const char *text) {
    float height = 1.25F * (type.size > 0 ? type.size : SIZE_BODY);
    float top = box.y;
    while (*text) {
        Box row = cut_top(&box, height);
        bool is_last = box.h < height - 0.5F;
        draw_text(list, row, type, is_last ? text : take_line(list, row.w, type, &text).s);
        if (is_last)
            break;
    }
    return box.y - top;
}

void widget_span(DrawList *list, Box *line, TextStyle type, const char *text) {
    cut_left(line, draw_text(list, *line, type, text).w);
}

static Box centred(Box box, float height) {
    return box_inset(box, 0, (box.h - height) / 2);
}

static void explain(DrawList *list, Box *line, const char *meaning) {
    cut_left(line, 10);
    widget_span(list, line, (TextStyle){.face = FACE_TEXT, .size = 22, .color = list->theme->muted},
                meaning);
    cut_left(line, 28);
}

static bool has_room(const DrawList *list, const Box *line, float width, const char *meaning) {
    return width + 10 + draw_width(list, (TextStyle){.face = FACE_TEXT, .size = 22}, meaning) <=
           line->w;
}

void widget_key(DrawList *list, Box *line, const char *key, const char *meaning) {
    TextStyle type = {.face = FACE_MONO, .size = 22, .align = ALIGN_CENTER};
    float width = draw_width(list, type, key) + 24;
    if (!has_room(list, line, width, meaning))
        return;
    Box cap = centred(cut_left(line, width), 38);
    draw_shape(
        list, cap,
        (Shape){.fill = list->theme->card, .stroke = list->theme->edge, .line = 2, .radius = 8});
    draw_text(list, cap, type, key);
    explain(list, line, meaning);
}

void widget_swatch(DrawList *list, Box *line, Shape shape, const char *meaning) {
    if (!has_room(list, line, 26, meaning))
        return;
    shape.radius = 4;
    draw_shape(list, centred(cut_left(line, 26), 26), shape);
    explain(list, line, meaning);
}

void widget_bars(DrawList *list, Box box, const Bar *bars, int count) {
    float row_height = box.h / (float)count;
    float size = row_height >= 48 ? SIZE_LARGE : SIZE_BODY;
    TextStyle label = {.face = FACE_TEXT, .size = size};
    TextStyle figure = {.face = FACE_MONO, .size = size};
    float label_width = 0;
    float figure_width = 0;
    double most = 0;
    for (int i = 0; i < count; i++) {
        label_width = MAX(label_width, draw_width(list, label, bars[i].label));
        figure_width = MAX(figure_width, draw_width(list, figure, bars[i].figure));
        most = MAX(most, bars[i].amount);
    }
    for (int i = 0; i < count; i++) {
        Box row = cut_top(&box, row_height);
        draw_text(list, cut_left(&row, label_width + 20), label, bars[i].label);
        float room = MAX(row.w - figure_width - 15, 3);
        float length = bars[i].amount > 0 ? MAX(room * (float)(bars[i].amount / most), 3) : 0;
        Shape shape = bars[i].shape;
        shape.radius = 4;
        draw_shape(list, centred(cut_left(&row, length), MIN(0.72F * row_height, 44)), shape);
        cut_left(&row, length > 0 ? 14 : 0);
        draw_text(list, row, figure, bars[i].figure);
    }
}

static Point toward(Point from, Point to, float distance) {
    float part = distance / hypotf(to.x - from.x, to.y - from.y);
    return (Point){from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
}

static Point between(Point from, Point to, float part) {
    return (Point){from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
}

enum { ARROW_PIECES = 28, MOST_OBSTACLES = 96 };

typedef struct {
    Box boxes[MOST_OBSTACLES];
    int count;
    Box page;
} Obstacles;

// Lists the headings and labels in a box. The numbers in cells are centred, and are not among them.
static Obstacles words_in(const DrawList *list, Box area) {
    Obstacles words = {.page = box_inset(list->page, 8, 8)};
    for (const DrawItem *item = list->items.items;
         item < list->items.items + list->items.count && words.count < MOST_OBSTACLES; item++)
        if (item->kind == DRAW_TEXT && item->type.align != ALIGN_CENTER &&
            !box_is_empty(box_intersect(item->box, area)))
            words.boxes[words.count++] = box_inset(item->box, -4, -1);
    return words;
}

static bool is_blocked(const Obstacles *words, Point from, Point to) {
    bool is = false;
    for (int i = 0; i < words->count; i++)
        is |= box_has(words->boxes[i], from) || box_has(words->boxes[i], to) ||
              box_has(words->boxes[i], between(from, to, 0.5F));
    return is;
}

static Point on_curve(Point from, Point bend, Point to, int piece) {
    float part = (float)piece / ARROW_PIECES;
    return between(between(from, bend, part), between(bend, to, part), part);
}

// Returns the control point of the gentlest curve that crosses the fewest words.
static Point bend_around(const Obstacles *words, Point from, Point to) {
    static const float bends[] = {0.16F, -0.16F, 0.3F, -0.3F, 0.45F, -0.45F};
    Point middle = between(from, to, 0.5F);
    Point best = middle;
    for (int i = 0, fewest = INT_MAX; i < COUNT_OF(bends) && fewest; i++) {
        Point bend = {middle.x - bends[i] * (to.y - from.y), middle.y + bends[i] * (to.x - from.x)};
        int count = 0;
        for (int piece = 0; piece < ARROW_PIECES; piece++)
            count += (box_has(words->page, on_curve(from, bend, to, piece)) ? 0 : ARROW_PIECES) +
                     is_blocked(words, on_curve(from, bend, to, piece),
                                on_curve(from, bend, to, piece + 1));
        best = count < fewest ? bend : best;
        fewest = MIN(count, fewest);
    }
    return best;
}

void widget_arrow_head(DrawList *list, Point from, Point to, float length, float width,
                       Color color) {
    Point back = toward(to, from, length);
    Point side = {0.42F * (back.y - to.y), 0.42F * (to.x - back.x)};
    // A thin head is open. A thick one is filled with a fan of lines.
    int gaps = width > 2 ? (int)ceilf(2 * length / width) : 1;
    for (int i = 0; i <= gaps; i++)
        draw_line(list, to,
                  between((Point){back.x - side.x, back.y - side.y},
                          (Point){back.x + side.x, back.y + side.y}, (float)i / (float)gaps),
                  width, color);
}

void widget_arrow(DrawList *list, Point from, float from_gap, Point to, float to_gap, Color color) {
    enum { HEAD = 17 };
    float length = hypotf(to.x - from.x, to.y - from.y);
    if (length < from_gap + to_gap + HEAD)
        return;
    Point middle = between(from, to, 0.5F);
    Obstacles words = words_in(
        list, box_inset((Box){.x = middle.x, .y = middle.y}, -0.6F * length, -0.6F * length));
    Point bend = bend_around(&words, from, to);
    from = toward(from, bend, from_gap);
    to = toward(to, bend, to_gap);
    for (int piece = 0; piece < ARROW_PIECES; piece++) {
        Point start = on_curve(from, bend, to, piece);
        Point end = on_curve(from, bend, to, piece + 1);
        if (!is_blocked(&words, start, end))
            draw_line(list, start, end, 3, color);
    }
    widget_arrow_head(list, bend, to, HEAD, 3.5F, color);
}

Shape widget_hatch(const Theme *theme) {
    return (Shape){.fill = theme->card, .stroke = theme->edge, .line = 1.5F, .is_hatched = true};
}
