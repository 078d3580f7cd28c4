#include "scenes/views/board.h"

#include <math.h>

enum { THINNEST = 40, LARGEST_CELL = 100 };

Board board_open(Frame *frame, Box room, Point spare) {
    Board board = {0};
    scene_get(frame->settings->scene)->arrange(frame, &board, room, spare);
    return board;
}

void board_stack(Frame *frame, Board *board, Box room, Point spare) {
    const Color colors[] = {frame->theme->blue, frame->theme->vermilion, frame->theme->orange};
    const Plan *plan = &frame->run->plan;
    board->spare = cut_top(&room, spare.y);
    float height = room.h / (float)plan->buffer_count;
    for (int i = 0; i < plan->buffer_count; i++) {
        bool is_output = i == plan_output(plan);
        Dim3 size = is_output ? settings_extent(frame->settings) : plan->buffers[i].size;
        Box box = cut_top(&room, height);
        cut_top(&box, BOARD_HEADING);
        double fit = MIN(MIN(box.w / (float)size.x, box.h / (float)size.y), LARGEST_CELL);
        Sheet *sheet = &board->sheets[i];
        sheet->view = (CellView){axis_make(frame, AXIS_X, size.x, fit, THINNEST, box.w),
                                 axis_make(frame, AXIS_Y, size.y, fit, THINNEST, box.h), i};
        sheet->view.x.start = box.x + (box.w - sheet->view.x.length) / 2;
        sheet->view.y.start = box.y;
        sheet->heading_width = box_right(box) - sheet->view.x.start;
        sheet->color = is_output ? frame->theme->green : colors[i % COUNT_OF(colors)];
        sheet->scale = (PaintScale){SCALE_TINT, 0, 1, frame->theme->card,
                                    theme_tint(frame->theme, sheet->color, 0.3F)};
    }
}

void board_paint(Frame *frame, const Sheet *sheet) {
    if (box_is_empty(cells_box(&sheet->view)))
        return;
    Cells style = cells_style(frame, &sheet->view);
    style.cell_line = style.cell_line >> 24 ? color_fade(frame->theme->hatch, 0.4F) : 0;
    if (sheet->view.buffer != plan_output(&frame->run->plan)) {
        style.block_cols = style.block_rows = sheet->tile;
        style.block_line =
            sheet->tile && style.block_line ? color_fade(frame->theme->ink, 0.35F) : 0;
        style.block_line_width = 1;
    } else if (sheet->view.is_capped && style.block_line) { // so that the block in focus stands out
        style.block_line = color_fade(frame->theme->ink, 0.55F);
        style.block_line_width = 1.5F;
    }
    if (sheet->painter)
        cells_paint(frame, &sheet->view, sheet->painter, sheet->how, style);
    else
        cells_paint(frame, &sheet->view, "paint_values",
                    arg_struct(&sheet->scale, sizeof sheet->scale), style);
}

void board_name(Frame *frame, const Sheet *sheet, const char *note) {
    Box cells = cells_box(&sheet->view);
    Box line = {cells.x, cells.y - BOARD_HEADING, MAX(MAX(cells.w, sheet->heading_width), 30),
                BOARD_HEADING - 4};
    widget_span(&frame->draw, &line, (Type){FACE_STRONG, 32, sheet->color},
                frame->run->plan.buffers[sheet->view.buffer].name);
    cut_left(&line, 16);
    Type type = {FACE_TEXT, 22, frame->theme->muted};
    if (note && draw_width(&frame->draw, type, note) <= line.w)
        draw_text(&frame->draw, line, type, note);
    Word low = text_value(sheet->scale.low), high = text_value(sheet->scale.high);
    float labels = 22 * FONT_MONO_ADVANCE * (float)(strlen(low.s) + strlen(high.s));
    if (!note && !sheet->painter && line.w >= labels + 70)
        cells_legend(frame, &line, labels + 160, sheet->scale, low.s, high.s);
}

Word board_number(double value) {
    return text_value(value == floor(value) ? value : round(10 * value) / 10);
}

typedef struct {
    const Sheet *sheet;
    Relabel change;
    const void *context;
} Labelling;

static CellLabel label_cell(const void *cell, Dim3 at, const void *context) {
    const Labelling *labelling = context;
    const PaintScale *scale = &labelling->sheet->scale;
    CellLabel label = {0};
    if (cell && !labelling->sheet->painter) {
        float value;
        memcpy(&value, cell, sizeof value);
        label.text = board_number(value);
        if (scale->kind != SCALE_TINT)
            label.color = cells_ink_on((value - scale->low) / (scale->high - scale->low));
    }
    if (labelling->change)
        labelling->change(labelling->context, at, &label);
    return label;
}

void board_label(Frame *frame, const Sheet *sheet, Relabel change, const void *context) {
    if (!box_is_empty(cells_box(&sheet->view)))
        cells_label(frame, &sheet->view, label_cell, &(Labelling){sheet, change, context});
}

void board_blank(Frame *frame, const CellView *view, Color fill) {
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
