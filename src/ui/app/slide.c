#include "ui/app/slide.h"

#include "ui/app/quote.h"
#include "ui/views/cells.h"

#include <math.h>

#define LEADING 1.25F
enum { LARGEST_BODY = 50, WIDEST_BODY = 1500, BULLET = 56, PICTURE_GAP = 60 };
enum { LABEL_SIZE = 30, WIDEST_LABEL = 560, LABEL_PADDING = 14, LABEL_STEP = 30, LABEL_REACH = 14 };

static bool is_item(const char *paragraph) {
    return strncmp(paragraph, "- ", 2) == 0;
}

// Returns the height that the paragraphs take. It draws them too, unless the box has no height.
static float set_paragraphs(Frame *frame, Box box, const Text *paragraphs, float size) {
    float top = box.y;
    float gap = 0.7F * size;
    TextStyle type = {.face = FACE_TEXT, .size = size};
    bool draws = box.h > 0;
    for (int i = 0; i < frame->from.state->slide.paragraph_count; i++) {
        const char *text = paragraphs[i].s;
        Box row = box;
        Box bullet = cut_left(&row, is_item(text) ? BULLET : 0);
        text += is_item(text) ? 2 : 0;
        row.h = LEADING * size * (float)widget_line_count(&frame->draw, row.w, type, text);
        if (draws && bullet.w > 0)
            draw_shape(&frame->draw, (Box){bullet.x + 14, row.y + LEADING * size / 2 - 7, 14, 14},
                       (Shape){.fill = frame->theme->blue, .radius = 7});
        if (draws)
            widget_paragraph(&frame->draw, row, type, text);
        cut_top(&box, row.h + gap);
    }
    return box.y - top - gap;
}

void slide_draw_body(Frame *frame) {
    const Slide *slide = &frame->from.state->slide;
    Box box = box_inset(frame->content, 0, 10);
    if (slide->image)
        draw_image(&frame->draw, cut_right(&box, slide->paragraph_count ? box.w / 2 : box.w),
                   slide->image);
    box = slide->image ? (Box){box.x, box.y, box.w - PICTURE_GAP, box.h}
                       : box_inset(box, MAX(box.w - WIDEST_BODY, 0) / 2, 0);
    Text paragraphs[MOST_PARAGRAPHS];
    for (int i = 0; i < slide->paragraph_count; i++)
        paragraphs[i] = quote_fill(frame, slide->paragraphs[i], &frame->shown->settings);
    float size = LARGEST_BODY;
    float height;
    while ((height = set_paragraphs(frame, (Box){.x = box.x, .y = box.y, .w = box.w}, paragraphs,
                                    size)) > box.h &&
           size > SIZE_SMALL)
        size -= 2;
    cut_top(&box, MAX(box.h - height, 0) * 0.45F);
    set_paragraphs(frame, box, paragraphs, size);
}

static Box cells_region(const CellArea *area, const SlideLabel *label) {
    const CellArray *array = &area->array;
    int64_t from;
    int64_t to;
    if (!label->from.count)
        return cells_extent(area);
    if (!element_ref_index(&label->from, array->shape, &from, &(Error){0}) ||
        !element_ref_index(&label->to, array->shape, &to, &(Error){0}))
        return (Box){0};
    Dim3 first = dim3_at(MAX(from - array->first, 0), array->size);
    Dim3 last = dim3_at(MAX(to - array->first, 0), array->size);
    Dim3 least = dim3_least(first, last);
    Dim3 most = dim3_most(first, last);
    if (array->shape.dim_count == 1 && least.y < most.y) { // a vector that is folded into rows
        least.x = 0;
        most.x = array->size.x - 1;
    }
    return box_intersect(
        cells_span(area, least.x, least.y, most.x - least.x + 1, most.y - least.y + 1),
        cells_box(area));
}

static Box region_of(const Frame *frame, const SlideLabel *label) {
    Box region = {0};
    for (int i = 0; i < frame->rows.count; i++)
        if (frame->rows.items[i].line >= label->first_line &&
            frame->rows.items[i].line <= label->last_line)
            region = box_union(region, box_inset(frame->rows.items[i].box, -8, 3));
    for (int i = 0; !label->last_line && i < frame->areas.count; i++) {
        const CellArea *area = &frame->areas.items[i];
        if (area->array.name && strcmp(area->array.name, label->from.array) == 0)
            region = box_union(region, cells_region(area, label));
    }
    return region;
}

static float overlap(Box a, Box b) {
    Box both = box_intersect(a, b);
    return box_is_empty(both) ? 0 : both.w * both.h;
}

static Point nearest_in(Box box, Point to) {
    return (Point){CLAMP(to.x, box.x, box_right(box)), CLAMP(to.y, box.y, box_bottom(box))};
}

// A label is best close by, with no text under it or under its line, and no cells under it.
static float cost_of(const Frame *frame, Box box, Box region) {
    Point to = nearest_in(region, box_center(box));
    Point from = nearest_in(box, to);
    Box clear = box_inset(box, -6, -6);
    Box line = {MIN(from.x, to.x) - 2, MIN(from.y, to.y) - 2, fabsf(to.x - from.x) + 4,
                fabsf(to.y - from.y) + 4};
    float cost = 12 * hypotf(to.x - from.x, to.y - from.y) +
                 fabsf(box_center(box).x - box_center(region).x) +
                 100 * (overlap(box_inset(region, -20, -20), box) + box.w * box.h -
                        overlap(box, frame->content));
    for (int i = 0; i < frame->draw.items.count; i++) {
        const DrawItem *item = &frame->draw.items.items[i];
        if (item->kind == DRAW_TEXT)
            cost += 60 * overlap(item->box, clear) + 30 * overlap(item->box, line);
    }
    for (int i = 0; i < frame->areas.count; i++)
        cost += overlap(cells_extent(&frame->areas.items[i]), clear);
    return cost;
}

static Box place_near(const Frame *frame, Point size, Box region) {
    Box best = {0};
    float least = INFINITY;
    for (int row = -LABEL_REACH; row <= LABEL_REACH; row++)
        for (int col = -LABEL_REACH; col <= LABEL_REACH; col++) {
            Point middle = box_center(region);
            Point step = {LABEL_STEP + (region.w + size.x) / 2 / LABEL_REACH, LABEL_STEP};
            Box box = {middle.x - size.x / 2 + step.x * (float)col,
                       middle.y - size.y / 2 + step.y * (float)row, size.x, size.y};
            float cost = cost_of(frame, box, region);
            best = cost < least ? box : best;
            least = MIN(cost, least);
        }
    return best;
}

static void draw_label(Frame *frame, const SlideLabel *label) {
    DrawList *draw = &frame->draw;
    const Theme *theme = frame->theme;
    Box region = region_of(frame, label);
    if (box_is_empty(region) && scheduler_is_busy(frame->from.queries))
        return;
    Text words = quote_fill(frame, label->words, &frame->shown->settings);
    if (box_is_empty(region))
        words = text_format("Not in view: %s", words.s);
    TextStyle type = {.face = FACE_STRONG, .size = LABEL_SIZE, .align = ALIGN_CENTER};
    float width = MIN(draw_width(draw, type, words.s) + 1, WIDEST_LABEL);
    Point size = {width + 2 * LABEL_PADDING,
                  LEADING * LABEL_SIZE * (float)widget_line_count(draw, width, type, words.s) +
                      LABEL_PADDING};
    bool is_there = !box_is_empty(region);
    region =
        is_there ? box_inset(region, -5, -5) : (Box){.x = frame->content.x, .y = frame->content.y};
    Box box = place_near(frame, size, region);
    Point to = nearest_in(region, box_center(box));
    if (is_there) {
        draw_shape(draw, region, (Shape){.stroke = theme->orange, .line = 5, .radius = 8});
        draw_line(draw, nearest_in(box, to), to, 4, theme->orange);
    }
    draw_shape(draw, box,
               (Shape){.fill = theme_tint(theme, theme->orange, 0.2F),
                       .stroke = theme->orange,
                       .line = 3,
                       .radius = 10});
    widget_paragraph(draw, box_inset(box, LABEL_PADDING, LABEL_PADDING / 2.0F), type, words.s);
}

void slide_draw_labels(Frame *frame) {
    const Slide *slide = &frame->from.state->slide;
    for (int i = 0; i < slide->label_count; i++)
        draw_label(frame, &slide->labels[i]);
}
