#include "ui/views/labels.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ALWAYS_ENOUGH = 3
}; // characters: with this many, a number that does not fit gets an ellipsis

enum { FEW_CELLS = 8 }; // so few get more digits, if they have room

CellLabel label_number(double number, Color color) {
    CellLabel label = {
        .text = text_value(number == floor(number) ? number : round(10 * number) / 10),
        .color = color,
        .is_number = true,
        .number = number,
    };
    if (fabs(number) < 1 && number != 0)
        snprintf(label.text.s, sizeof label.text.s, "%.2g", number);
    if (isinf(number))
        label.text = number > 0 ? (Word){"∞"} : (Word){"-∞"};
    return label;
}

CellLabel label_element(PtxShape type, uint64_t bits, Color color) {
    CellLabel label = label_number(element_number(type, bits), color);
    if (type.kind == PTX_SIGNED || type.kind == PTX_UNSIGNED) {
        label.exact = element_value(type, bits);
        label.text = label.exact;
    }
    return label;
}

static int length_of(const char *text) {
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

// Tries shorter and shorter forms, such as 12.5k, 13k and 1e4.
static Word short_form(double number, int way) {
    Word word;
    double size = fabs(number);
    double unit = size >= 999.5e6 ? 1e9 : size >= 999.5e3 ? 1e6 : size >= 1e3 ? 1e3 : 1;
    const char *suffix = unit == 1 ? "" : unit == 1e3 ? "k" : unit == 1e6 ? "M" : "G";
    if (way == 2 || size >= 1e12 || size < 0.005) {
        int power = (int)floor(log10(size * 1.05));
        snprintf(word.s, sizeof word.s, "%.0fe%d", number / pow(10, power), power);
    } else if (size < 0.995) {
        snprintf(word.s, sizeof word.s, "%s.%02.0f", number < 0 ? "-" : "", 100 * size);
    } else {
        // One digit alone would pass for a whole number.
        int decimals = way == 0 || size < 9.5 * unit;
        snprintf(word.s, sizeof word.s, "%.*f%s", decimals, number / unit, suffix);
    }
    return word;
}

bool label_shorten(CellLabel *label, int characters) {
    bool may_round = label->is_number && isfinite(label->number) && label->number != 0;
    for (int way = 0; way < 3 && may_round && length_of(label->text.s) > characters; way++)
        if (way < 2 || fabs(label->number) >= 1e6)
            label->text = short_form(label->number, way);
    if (length_of(label->text.s) > characters && label->is_number && characters >= ALWAYS_ENOUGH)
        label->text = (Word){"…"};
    return length_of(label->text.s) <= characters;
}

static float size_for(const CellArea *area, int characters) {
    double across = 0.98 * area->x.cell / (FONT_MONO_ADVANCE * (float)characters);
    double roomy = MIN(0.8 * across, 0.5 * area->y.cell);
    return (float)floor(CLAMP(roomy, MIN(MIN(across, 0.9 * area->y.cell), SIZE_SMALL), 44));
}

// Makes the labels for a rectangle of cells, in row-major order.
static void gather_labels(Frame *frame, const CellArea *area, Dim3 at, Dim3 size, CellLabel *labels,
                          Labeller label, const void *context) {
    const Plan *plan = &frame->run->plan;
    PlanBuffer buffer = area->buffer < 0 ? (PlanBuffer){0} : plan->buffers[area->buffer];
    int cols = MIN(size.x, buffer.size.x - at.x);
    int rows = MIN(size.y, buffer.size.y - at.y);
    char *cells =
        memory_alloc((size_t)dim3_volume(size), (size_t)plan_buffer_cell_bytes(&buffer) + 1);
    bool is_read = cols > 0 && rows > 0 && cells_read(frame, area->buffer, at, cols, rows, cells);
    for (int i = 0; i < size.x * size.y; i++) {
        int col = i % size.x;
        int row = i / size.x;
        Dim3 cell = {at.x + col, at.y + row, at.z};
        bool is_known = is_read && col < cols && row < rows &&
                        dim3_linear(cell, buffer.size) < plan_buffer_cells(&buffer) &&
                        cells_are_done(frame, area, cell);
        labels[i] =
            label(is_known ? cells + (row * cols + col) * plan_buffer_cell_bytes(&buffer) : NULL,
                  cell, context);
    }
    free(cells);
}

static void make_tip(Frame *frame, const CellArea *area, Labeller labeller, const void *context) {
    const State *state = frame->from.state;
    Point at = {state->pointer.x / frame->draw.scale, state->pointer.y / frame->draw.scale};
    if (!state->is_hovering || !area->array.name || area->shows != CELLS_BUFFER ||
        !box_has(cells_box(area), at))
        return;
    Dim3 cell = cells_at(area, at);
    CellLabel label;
    gather_labels(frame, area, cell, (Dim3){1, 1, 1}, &label, labeller, context);
    int64_t index = cells_index(area, cell);
    Element element = {.array = area->array.name,
                       .space = area->array.space,
                       .shape = area->array.shape,
                       .size = UINT32_MAX,
                       .offset = index};
    element.shape.bytes = 1;
    if (element.shape.is_picture) // all of the pixel is named
        element = (Element){
            .array = element.array,
            .space = element.space,
            .shape = {.bytes = 1, .dims = {area->array.size.y, area->array.size.x}, .dim_count = 2},
            .size = UINT32_MAX,
            .offset = dim3_linear(cell, area->array.size),
        };
    frame->tip_cell = box_intersect(cells_span(area, cell.x, cell.y, 1, 1), cells_box(area));
    frame->tip = index < 0 ? (Text){0} : element_name(&element);
    if (index >= 0 && label.is_number && *label.exact.s)
        text_append(&frame->tip, " = %s", label.exact.s);
    else if (index >= 0 && *label.text.s)
        text_append(&frame->tip, " = %s",
                    label.is_number ? text_format(label.number == floor(label.number) &&
                                                          fabs(label.number) < 1e10
                                                      ? "%.0f"
                                                      : "%.7g",
                                                  label.number)
                                          .s
                                    : label.text.s);
}

static void label_layer(Frame *frame, const CellArea *area, Labeller label, const void *context) {
    Dim3 at = {.z = area->layer};
    int end_col;
    int end_row;
    int room = (int)(0.98 * area->x.cell / (FONT_MONO_ADVANCE * SIZE_SMALL));
    int longest = 1;
    axis_visible(&area->x, &at.x, &end_col);
    axis_visible(&area->y, &at.y, &end_row);
    if (area->hides_labels || size_for(area, 1) < SIZE_SMALL)
        return;
    int cols = end_col - at.x;
    int count = cols * (end_row - at.y);
    CellLabel *labels = memory_alloc((size_t)count, sizeof *labels);
    gather_labels(frame, area, at, (Dim3){cols, end_row - at.y, 1}, labels, label, context);
    bool all_fit = true;
    for (int i = 0; i < count; i++) {
        if (labels[i].is_number && !*labels[i].exact.s && count <= FEW_CELLS &&
            isfinite(labels[i].number) && (int)strlen(text_value(labels[i].number).s) < room)
            labels[i].text = text_value(labels[i].number);
        all_fit &= label_shorten(&labels[i], room);
        longest = MAX(longest, length_of(labels[i].text.s));
    }
    float size = size_for(area, longest);
    for (int i = 0; i < count && all_fit; i++) {
        // A cell that is partly out of view has its label in the part that is seen.
        Box seen = box_intersect(cells_span(area, at.x + i % cols, at.y + i / cols, 1, 1),
                                 cells_box(area));
        TextStyle type = {
            .face = FACE_MONO, .size = size, .color = labels[i].color, .align = ALIGN_CENTER};
        if (*labels[i].text.s && seen.h > size - 0.1F &&
            seen.w > FONT_MONO_ADVANCE * size * (float)length_of(labels[i].text.s) - 0.1F)
            draw_text(&frame->draw, seen, type, labels[i].text.s);
    }
    free(labels);
}

void cells_label(Frame *frame, const CellArea *area, Labeller label, const void *context) {
    for (int i = 0; i <= area->more_layers && !box_is_empty(cells_box(area)); i++) {
        CellArea layer = cells_layer(area, i);
        make_tip(frame, &layer, label, context);
        label_layer(frame, &layer, label, context);
    }
}
