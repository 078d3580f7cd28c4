#include "ui/views/panel.h"

#include "ui/views/unset_cells.h"

#include <math.h>
#include <stdio.h>

enum { LENS_CELL = 42, LENS_MARGIN = 10, LEAST_LENS_CELLS = 3, CHANNEL_DIGITS = 3 };
enum { PIXEL_DIGITS = 3 * CHANNEL_DIGITS + 2 }; // three channels, with spaces between

#define DARK_INK_BIAS 0.1 // black reads better than white on a pixel of middling brightness

BufferPanel panel_of_region(const SimRegion *region, Stage stage, Color color, int digits) {
    const PtxShape *shape = &region->shape;
    int count = ptx_shape_count(shape);
    int last = shape->dim_count - 1;
    Dim3 size =
        shape->dim_count > 1
            ? (Dim3){shape->dims[last], shape->dims[last - 1], last > 1 ? shape->dims[0] : 1}
            : plan_vector("", count, count > 64 ? WARP_SIZE : WARP_SIZE / 2, PTX_REAL, 0).size;
    if (shape->is_picture)
        size = (Dim3){shape->dims[1] * shape->dims[2], shape->dims[0], 1};
    BufferPanel panel = {
        .area = {.buffer = -1,
                 .array = {.name = region->name,
                           .shape = *shape,
                           .space = region->space,
                           .size = size,
                           .nth = ELEMENT_LAST_VALUE}},
        .color = color,
        .stage = stage,
        .digits = digits,
    };
    panel.area.array.shape.is_picture = false;
    return panel;
}

Dim3 panel_cell_of(const BufferPanel *panel, int64_t index) {
    const CellArray *array = &panel->area.array;
    return dim3_at(index / (array->shape.is_picture ? array->shape.dims[2] : 1), array->size);
}

// Makes one axis of a lens, around the cells from `least` to `most` if they fit, with one to spare.
static Axis lens_axis(int count, int least, int most, float cell, float room, bool fills) {
    int fit = (int)(room / cell);
    int wanted = fills ? fit : MAX(most - least + 3, LEAST_LENS_CELLS + 2);
    int shown = MIN(MIN(wanted, fit), count);
    int first = most - least < shown ? (least + most + 1 - shown) / 2 : least;
    return (Axis){
        .id = AXIS_K,
        .count = count,
        .start = 0,
        .length = cell * (float)shown,
        .room = cell * (float)shown,
        .cell = cell,
        .first = CLAMP(first, 0, count - shown),
    };
}

void panel_focus(BufferPanel *panel, Dim3 least, Dim3 most, bool magnifies) {
    CellArea *area = &panel->area;
    Dim3 size = area->array.size;
    int layers = area->more_layers + 1;
    if (size.z > 1)
        area->layer = CLAMP((least.z + most.z + 1 - layers) / 2, 0, size.z - layers);
    bool is_picture = area->array.shape.is_picture;
    float width =
        MAX(label_width(is_picture ? PIXEL_DIGITS : MIN(panel->digits, 5)) + 8, LENS_CELL);
    bool has_numbers =
        area->x.cell >= label_width(MIN(panel->digits, 4)) && area->y.cell >= LABEL_HEIGHT;
    Box box = cells_extent(area);
    Box at;
    if (!magnifies || has_numbers || box_is_empty(box) || (!panel->digits && !is_picture))
        return;
    CellArea lens = cells_layer(area, 0);
    lens.layer = (least.z + most.z) / 2;
    bool is_strip = panel->has_lens_strip;
    most.x = is_strip && most.y > least.y ? size.x - 1 : most.x;
    lens.x = lens_axis(MIN(size.x, area->x.count), least.x, most.x, width,
                       (is_strip ? 1 : 0.56F) * box.w, is_strip);
    lens.y = lens_axis(size.y, least.y, is_strip ? least.y : most.y, LENS_CELL,
                       is_strip ? LENS_CELL : 0.56F * box.h, false);
    if (lens.x.length < (float)MIN(size.x, is_picture ? 1 : LEAST_LENS_CELLS) * width ||
        (!is_strip && lens.y.length < (float)MIN(size.y, LEAST_LENS_CELLS) * LENS_CELL))
        return;
    // It lies in the corner that is farthest from its cells.
    Point focus =
        cells_find(area, (Dim3){(least.x + most.x) / 2, (least.y + most.y) / 2, lens.layer}, &at)
            ? box_center(at)
            : (Point){box.x, box.y};
    Box inside = box_inset(box, LENS_MARGIN, LENS_MARGIN);
    lens.x.start = focus.x > box_center(box).x ? inside.x : box_right(inside) - lens.x.length;
    lens.y.start = focus.y > box_center(box).y ? inside.y : box_bottom(inside) - lens.y.length;
    if (is_strip) {
        lens.x.start = CLAMP(focus.x - lens.x.length / 2, box.x, box_right(box) - lens.x.length);
        lens.y.start = box_bottom(box) + PANEL_LENS_STRIP - LENS_CELL - 4;
    }
    if (box_has(box_inset(cells_box(&lens), -6, -6), focus))
        return;
    panel->lens = lens;
    area->hides_labels = true;
}

// Frames the lens and the cells that it shows, and joins their nearest corners.
static void draw_lens_frame(Frame *frame, const BufferPanel *panel) {
    const CellArea *lens = &panel->lens;
    Box box = box_inset(cells_box(lens), -4, -4);
    Box first;
    Box last;
    Dim3 corner = {(int)lens->x.first, (int)lens->y.first, lens->layer};
    Color ink = frame->theme->ink;
    if (cells_find(&panel->area, corner, &first) &&
        cells_find(&panel->area, cells_at(lens, (Point){box_right(box) - 8, box_bottom(box) - 8}),
                   &last)) {
        Box part = box_inset(
            (Box){first.x, first.y, box_right(last) - first.x, box_bottom(last) - first.y}, -2, -2);
        draw_shape(&frame->draw, part, (Shape){.stroke = ink, .line = 2});
        bool is_below = box_center(box).y > box_center(part).y;
        for (int side = 0; side < 2; side++)
            draw_line(
                &frame->draw,
                (Point){side ? box_right(part) : part.x, is_below ? box_bottom(part) : part.y},
                (Point){side ? box_right(box) : box.x, is_below ? box.y : box_bottom(box)}, 1.5F,
                color_fade(ink, 0.35F));
    }
    draw_shape(&frame->draw, box,
               (Shape){.fill = frame->theme->card, .stroke = ink, .line = 2, .radius = 4});
}

bool panel_pass(Frame *frame, const BufferPanel *panel, int pass, BufferPanel *part) {
    *part = *panel;
    if (pass != 1 || !panel->lens.x.count)
        return pass == 0 && !box_is_empty(cells_box(&panel->area));
    part->area = panel->lens;
    draw_lens_frame(frame, panel);
    return true;
}

bool panel_find(const BufferPanel *panel, Dim3 cell, Box *box) {
    return (panel->lens.x.count && cells_find(&panel->lens, cell, box)) ||
           cells_find(&panel->area, cell, box);
}

void panel_outline(Frame *frame, const BufferPanel *panel, const Patches *patches, int level,
                   Color color) {
    bool is_picture = panel->area.array.shape.is_picture || panel->is_gray;
    patches_outline(frame, patches, level, is_picture ? RGB(0xffffff) : color, is_picture ? 7 : 4);
    if (is_picture)
        patches_outline(frame, patches, level, RGB(0x000000), 1.5F);
}

// Returns what a pixel's channels are multiplied by to go up to 255. They are taken to do so
// already, unless they are real numbers that stay below 1.
static float channel_gain(const PlanBuffer *buffer) {
    return buffer->kind == PTX_REAL && buffer->known.range.most <= 1 ? UINT8_MAX : 1;
}

// Paints a buffer of pixels in their own colours, and a buffer of numbers by the panel's scale.
static void paint_values(Frame *frame, const BufferPanel *panel, Cells style) {
    const PlanBuffer *buffer = &frame->run->plan.buffers[panel->area.buffer];
    int type = painting_number_type(plan_buffer_element(buffer));
    if (buffer->channels) {
        PaintChannels how = {.type = type, .count = buffer->channels, .gain = channel_gain(buffer)};
        cells_paint(frame, &panel->area, "paint_channels", arg_struct(&how, sizeof how), style);
    } else {
        PaintNumbers how = {.type = type, .scale = panel->scale};
        cells_paint(frame, &panel->area, "paint_numbers", arg_struct(&how, sizeof how), style);
    }
}

void panel_paint(Frame *frame, const BufferPanel *panel) {
    if (box_is_empty(cells_box(&panel->area)))
        return;
    if (panel->area.buffer < 0) {
        layout_blank(frame, &panel->area, frame->theme->card);
        cells_register(frame, &panel->area);
        Dim3 size = panel->area.array.size;
        int spare = (int)(dim3_volume(size) - ptx_shape_count(&panel->area.array.shape));
        if (spare > 0) // the last row is short
            cells_mark(frame, &panel->area,
                       cells_span(&panel->area, size.x - spare, size.y - 1, spare, 1),
                       (Shape){.fill = frame->theme->card, .is_hatched = true});
        return;
    }
    Cells style = cells_style(frame, &panel->area);
    style.cell_line = style.cell_line >> 24 ? color_fade(frame->theme->hatch, 0.4F) : 0;
    if (panel->area.buffer != plan_output(&frame->run->plan)) {
        style.block_cols = style.block_rows = panel->tile;
        style.block_line =
            panel->tile && style.block_line ? color_fade(frame->theme->ink, 0.35F) : 0;
        style.block_line_width = 1;
    } else if (panel->area.is_capped && style.block_line) {
        // Fainter block borders let the block in focus stand out.
        style.block_line = color_fade(frame->theme->ink, 0.55F);
        style.block_line_width = 1.5F;
    }
    if (panel->painter)
        cells_paint(frame, &panel->area, panel->painter, panel->how, style);
    else
        paint_values(frame, panel, style);
    unset_cells_mark(frame, &panel->area);
}

static void draw_index(Frame *frame, Box box, Align align, const char *text) {
    TextStyle type = {
        .face = FACE_MONO, .size = SIZE_SMALL, .color = frame->theme->muted, .align = align};
    if (draw_width(&frame->draw, type, text) <= box.w)
        draw_text(&frame->draw, box, type, text);
}

// Layers are named. A vector has the index of each cell above it, or that of each row beside it.
static void draw_indices(Frame *frame, const BufferPanel *panel) {
    const CellArea *area = &panel->area;
    Box box = cells_box(area);
    int first;
    int end;
    for (int i = 0; area->array.size.z > 1 && panel->top > 0 && i <= area->more_layers; i++) {
        CellArea layer = cells_layer(area, i);
        Box label = {layer.x.start, layer.y.start - PANEL_INDICES, area->layer_step.x - 4,
                     PANEL_INDICES};
        if (box_is_empty(box_intersect(label, cells_box(&panel->lens))))
            draw_index(frame, label, ALIGN_LEFT, text_format("z=%d", layer.layer).s);
    }
    axis_visible(&area->x, &first, &end);
    for (int i = first; area->array.size.z == 1 && panel->top > 0 && i < end; i++) {
        Box cell = box_intersect(cells_span(area, i, 0, 1, 1), (Box){box.x, -1e6F, box.w, 2e6F});
        draw_index(frame, (Box){cell.x, box.y - PANEL_INDICES, cell.w, PANEL_INDICES}, ALIGN_CENTER,
                   text_value(i).s);
    }
    axis_visible(&area->y, &first, &end);
    for (int i = first; panel->gutter > 0 && area->array.shape.dim_count == 1 && i < end; i++) {
        Box cell = box_intersect(cells_span(area, 0, i, 1, 1), (Box){-1e6F, box.y, 2e6F, box.h});
        if (cell.h >= LABEL_HEIGHT)
            draw_index(frame, (Box){box.x - panel->gutter, cell.y, panel->gutter - 8, cell.h},
                       ALIGN_RIGHT, text_value(i * area->array.size.x).s);
    }
}

TextStyle panel_name_type(const BufferPanel *panel) {
    return panel->stage == STAGE_LAUNCH ? (TextStyle){.face = FACE_STRONG, .size = 26}
           : panel->stage == STAGE_SHARED
               ? (TextStyle){.face = FACE_MONO_STRONG, .size = 28, .color = panel->color}
               : (TextStyle){.face = FACE_STRONG, .size = 32, .color = panel->color};
}

void panel_name(Frame *frame, const BufferPanel *panel, const char *note) {
    Box cells = cells_extent(&panel->area);
    if (panel->is_hidden)
        return;
    Box line = {cells.x - panel->gutter, cells.y - panel->top - PANEL_HEADING,
                MAX(MAX(cells.w, panel->heading_width), 30), PANEL_HEADING - 4};
    widget_span(&frame->draw, &line, panel_name_type(panel), panel->area.array.name);
    cut_left(&line, 16);
    TextStyle type = {.face = FACE_TEXT, .size = 22, .color = frame->theme->muted};
    note = note && (!*note || draw_width(&frame->draw, type, note) > line.w) ? panel->note.s : note;
    if (note && draw_width(&frame->draw, type, note) <= line.w)
        draw_text(&frame->draw, line, type, note);
    Word low = text_value(panel->scale.low);
    Word high = text_value(panel->scale.high);
    float labels = 22 * FONT_MONO_ADVANCE * (float)(strlen(low.s) + strlen(high.s));
    if (!note && !panel_has_own_colors(panel) && line.w >= labels + 70)
        cells_legend(frame, &line, labels + 160, panel->scale, low.s, high.s);
    draw_indices(frame, panel);
}

typedef struct {
    const BufferPanel *panel;
    const PlanBuffer *buffer; // NULL if the panel has none
    Relabel change;
    const void *context;
    SetCells set;
} Labelling;

// Lists a pixel's red, green and blue, in an ink that can be read on it.
static CellLabel label_pixel(const PlanBuffer *buffer, const void *cell) {
    static const double brightness_of[] = {0.3, 0.6, 0.1};
    Text text = {0};
    double brightness = 0;
    for (int i = 0; i < COUNT_OF(brightness_of); i++) {
        double value =
            element_number(plan_buffer_element(buffer), plan_buffer_bits(buffer, cell, i));
        CellLabel channel = label_number(value, 0);
        label_shorten(&channel, CHANNEL_DIGITS);
        text_append(&text, "%s%s", i ? " " : "", channel.text.s);
        brightness += brightness_of[i] * CLAMP(channel_gain(buffer) * value, 0, UINT8_MAX);
    }

    CellLabel label = {.color = cells_ink_on(brightness / UINT8_MAX + DARK_INK_BIAS)};
    snprintf(label.text.s, sizeof label.text.s, "%.31s", text.s);
    return label;
}

static CellLabel label_value(const Labelling *labelling, const void *cell) {
    const BufferPanel *panel = labelling->panel;
    const PlanBuffer *buffer = labelling->buffer;
    if (buffer->channels)
        return label_pixel(buffer, cell);
    if (panel->painter)
        return (CellLabel){0};

    uint64_t bits = plan_buffer_bits(buffer, cell, 0);
    double value = element_number(plan_buffer_element(buffer), bits);
    CellLabel label = {0};
    if (panel->names)
        snprintf(label.text.s, sizeof label.text.s, "%s", panel->names[bits]);
    else
        label = label_element(plan_buffer_element(buffer), bits, 0);
    if (panel->scale.kind != SCALE_TINT || panel->is_gray)
        label.color =
            cells_ink_on((value - panel->scale.low) / (panel->scale.high - panel->scale.low));
    return label;
}

static CellLabel label_cell(const void *cell, Dim3 at, const void *context) {
    const Labelling *labelling = context;
    const PlanBuffer *buffer = labelling->buffer;
    CellLabel label = {0};
    if (buffer && at.x >= buffer->size.x - buffer->padding)
        cell = NULL;
    if (buffer && at.x < buffer->size.x - buffer->padding &&
        unset_cells_has(labelling->set, dim3_linear(at, buffer->size)))
        label = (CellLabel){.text = {"?"}, .color = RGB(0x000000)};
    else if (buffer && cell)
        label = label_value(labelling, cell);
    if (labelling->change)
        labelling->change(labelling->context, at, &label);
    return label;
}

void panel_label(Frame *frame, const BufferPanel *panel, Relabel change, const void *context) {
    int buffer = panel->area.buffer;
    cells_label(frame, &panel->area, label_cell,
                &(Labelling){
                    .panel = panel,
                    .buffer = buffer < 0 ? NULL : &frame->run->plan.buffers[buffer],
                    .change = change,
                    .context = context,
                    .set = buffer < 0 ? (SetCells){0} : unset_cells_of(frame, buffer),
                });
}

static void blank_layer(Frame *frame, const CellArea *area, Color fill) {
    Box box = cells_box(area);
    if (box_is_empty(box))
        return;
    draw_shape(&frame->draw, box_inset(box, -1.5F, -1.5F),
               (Shape){.fill = fill, .stroke = frame->theme->hatch, .line = 1.5F});
    for (int across = 0; across < 2 && MIN(area->x.cell, area->y.cell) >= 8; across++) {
        const Axis *axis = across ? &area->y : &area->x;
        int first;
        int end;
        axis_visible(axis, &first, &end);
        for (int i = first + 1; i < end; i++) {
            float at = axis_at(axis, i) - 0.5F;
            draw_shape(&frame->draw,
                       across ? (Box){box.x, at, box.w, 1} : (Box){at, box.y, 1, box.h},
                       (Shape){.fill = frame->theme->edge});
        }
    }
}

void layout_blank(Frame *frame, const CellArea *area, Color fill) {
    for (int i = 0; i <= area->more_layers; i++) {
        CellArea layer = cells_layer(area, i);
        blank_layer(frame, &layer, fill);
    }
}
