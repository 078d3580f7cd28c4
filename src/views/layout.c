#include "views/layout.h"

#include "analysis/element.h"
#include "state/cursor.h"
#include "views/unset_cells.h"

#include <math.h>
#include <stdio.h>

BufferLayout layout_open(Frame *frame, Box room, Point spare) {
    BufferLayout layout = {0};
    frame->settings->scene->arrange(frame, &layout, room, spare);
    return layout;
}

BufferLayout layout_open_with_launch(Frame *frame, Box room, Point spare, bool wants_threads) {
    bool is_apart = plan_main_launch(&frame->run->plan)->is_apart;
    BufferLayout layout = {.wants_blocks = is_apart, .wants_threads = is_apart && wants_threads};
    frame->settings->scene->arrange(frame, &layout, room, spare);
    return layout;
}

static void draw_launch_view(Frame *frame, const CellView *view, const char *name,
                             const char *note) {
    Box box = cells_box(view),
        line = {box.x, box.y - PANEL_HEADING, view->x.room, PANEL_HEADING - 4};
    widget_span(&frame->draw, &line, (Type){FACE_STRONG, 26}, name);
    cut_left(&line, 16);
    Type type = {FACE_TEXT, 22, frame->theme->muted};
    if (draw_width(&frame->draw, type, note) <= line.w)
        draw_text(&frame->draw, line, type, note);
    layout_blank(frame, view, frame->theme->card);
    *ARRAY_PUSH(&frame->views) = *view;
}

static CellLabel label_block(const void *cell, Dim3 at, const void *context) {
    (void)cell, (void)context;
    return (CellLabel){text_value(at.x)};
}

void layout_draw_launch(Frame *frame, const BufferLayout *layout, const char *threads_note) {
    const Launch *launch = plan_main_launch(&frame->run->plan);
    int64_t block = cursor_thread(frame->view).block;
    if (layout->wants_blocks) {
        draw_launch_view(frame, &layout->blocks,
                         text_plural((uint64_t)dim3_volume(launch->grid), "block").s,
                         text_format("%s is in focus", finding_index(block, launch->grid).s).s);
        cells_mark(
            frame, &layout->blocks, cells_span(&layout->blocks, (int)block, 0, 1, 1),
            (Shape){theme_tint(frame->theme, frame->theme->green, 0.35F), frame->theme->green, 3});
        cells_label(frame, &layout->blocks, label_block, NULL);
    }
    if (layout->wants_threads)
        draw_launch_view(frame, &layout->threads, "Its threads", threads_note);
}

void panel_paint(Frame *frame, const BufferPanel *panel) {
    if (box_is_empty(cells_box(&panel->view)))
        return;
    const PlanBuffer *buffer = &frame->run->plan.buffers[panel->view.buffer];
    Cells style = cells_style(frame, &panel->view);
    style.cell_line = style.cell_line >> 24 ? color_fade(frame->theme->hatch, 0.4F) : 0;
    if (panel->view.buffer != plan_output(&frame->run->plan)) {
        style.block_cols = style.block_rows = panel->tile;
        style.block_line =
            panel->tile && style.block_line ? color_fade(frame->theme->ink, 0.35F) : 0;
        style.block_line_width = 1;
    } else if (panel->view.is_capped && style.block_line) {
        // Fainter block borders let the block in focus stand out.
        style.block_line = color_fade(frame->theme->ink, 0.55F);
        style.block_line_width = 1.5F;
    }
    if (panel->painter)
        cells_paint(frame, &panel->view, panel->painter, panel->how, style);
    else
        cells_paint(frame, &panel->view,
                    buffer->cell_bytes == 2    ? "paint_halves"
                    : buffer->kind == PTX_REAL ? "paint_values"
                    : buffer->cell_bytes == 1  ? "paint_bytes"
                                               : "paint_counts",
                    arg_struct(&panel->scale, sizeof panel->scale), style);
    unset_cells_mark(frame, &panel->view);
}

void panel_name(Frame *frame, const BufferPanel *panel, const char *note) {
    Box cells = cells_box(&panel->view);
    Box line = {cells.x, cells.y - PANEL_HEADING, MAX(MAX(cells.w, panel->heading_width), 30),
                PANEL_HEADING - 4};
    widget_span(&frame->draw, &line, (Type){FACE_STRONG, 32, panel->color},
                frame->run->plan.buffers[panel->view.buffer].name);
    cut_left(&line, 16);
    Type type = {FACE_TEXT, 22, frame->theme->muted};
    note = note && !*note ? panel->note.s : note;
    if (note && draw_width(&frame->draw, type, note) <= line.w)
        draw_text(&frame->draw, line, type, note);
    Word low = text_value(panel->scale.low), high = text_value(panel->scale.high);
    float labels = 22 * FONT_MONO_ADVANCE * (float)(strlen(low.s) + strlen(high.s));
    if (!note && !panel->painter && line.w >= labels + 70)
        cells_legend(frame, &line, labels + 160, panel->scale, low.s, high.s);
}

Word panel_number(double value) {
    return text_value(value == floor(value) ? value : round(10 * value) / 10);
}

typedef struct {
    const BufferPanel *panel;
    const PlanBuffer *buffer;
    Relabel change;
    const void *context;
    SetCells set;
} Labelling;

static CellLabel label_cell(const void *cell, Dim3 at, const void *context) {
    const Labelling *labelling = context;
    const PaintScale *scale = &labelling->panel->scale;
    CellLabel label = {0};
    if (at.x < labelling->buffer->size.x &&
        unset_cells_has(labelling->set, dim3_linear(at, labelling->buffer->size))) {
        label = (CellLabel){{"?"}, RGB(0x000000)};
    } else if (cell && !labelling->panel->painter) {
        uint64_t bits = 0;
        memcpy(&bits, cell, (size_t)labelling->buffer->cell_bytes);
        double value = element_number(
            (PtxShape){labelling->buffer->kind, labelling->buffer->cell_bytes}, bits);
        label.text = panel_number(value);
        if (labelling->panel->names)
            snprintf(label.text.s, sizeof label.text.s, "%s", labelling->panel->names[bits]);
        if (scale->kind != SCALE_TINT)
            label.color = cells_ink_on((value - scale->low) / (scale->high - scale->low));
    }
    if (labelling->change)
        labelling->change(labelling->context, at, &label);
    return label;
}

void panel_label(Frame *frame, const BufferPanel *panel, Relabel change, const void *context) {
    if (!box_is_empty(cells_box(&panel->view)))
        cells_label(frame, &panel->view, label_cell,
                    &(Labelling){panel, &frame->run->plan.buffers[panel->view.buffer], change,
                                 context, unset_cells_of(frame, panel->view.buffer)});
}

void layout_blank(Frame *frame, const CellView *view, Color fill) {
    Box box = cells_box(view);
    if (box_is_empty(box))
        return;
    draw_shape(&frame->draw, box_inset(box, -1.5F, -1.5F),
               (Shape){fill, frame->theme->hatch, 1.5F});
    for (int across = 0; across < 2 && MIN(view->x.cell, view->y.cell) >= 8; across++) {
        const Axis *axis = across ? &view->y : &view->x;
        int first, end;
        axis_visible(axis, &first, &end);
        for (int i = first + 1; i < end; i++) {
            float at = axis_at(axis, i) - 0.5F;
            draw_shape(&frame->draw,
                       across ? (Box){box.x, at, box.w, 1} : (Box){at, box.y, 1, box.h},
                       (Shape){frame->theme->edge});
        }
    }
}
