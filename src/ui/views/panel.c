// A *panel* is one array on the page. It is *capped* if it shows the launch only as far as the
// selected block.
//
// This file chooses the kernel of paint.cu that colours the cells, and the grid lines for a panel.
// The output has the borders of the blocks that write it. An input has only faint borders around
// its tiles, if the kernel has tiles.
#include "ui/views/panel.h"

#include "ui/views/unset_cells.h"

enum { OUTLINE_WIDTH = 4, PICTURE_OUTLINE_WIDTH = 7 };

#define CELL_LINE_OPACITY 0.4F
#define TILE_LINE_OPACITY 0.35F
#define CAPPED_BLOCK_LINE_OPACITY 0.55F

// Draws empty cells, and hatches those in the last row that lie beyond the array's end.
static void paint_empty_cells(Frame *frame, const CellArea *area) {
    layout_blank(frame, area, frame->theme->card);
    cells_register(frame, area);

    Dim3 size = area->array.size;
    int beyond = (int)(dim3_volume(size) - ptx_shape_count(&area->array.shape));
    if (beyond > 0)
        cells_mark(frame, area, cells_span(area, size.x - beyond, size.y - 1, beyond, 1),
                   (Shape){.fill = frame->theme->card, .is_hatched = true});
}

static Cells grid_lines_of(const Frame *frame, const BufferPanel *panel) {
    const Theme *theme = frame->theme;
    Cells style = cells_style(frame, &panel->area);
    bool has_cell_lines = color_alpha(style.cell_line) > 0;
    bool has_borders = style.block_line != 0;
    style.cell_line = has_cell_lines ? color_fade(theme->hatch, CELL_LINE_OPACITY) : 0;

    if (panel->area.buffer != plan_output(&frame->run->plan)) {
        style.block_cols = panel->tile;
        style.block_rows = panel->tile;
        style.block_line =
            panel->tile && has_borders ? color_fade(theme->ink, TILE_LINE_OPACITY) : 0;
        style.block_line_width = 1;
    } else if (panel->area.is_capped && has_borders) {
        // Fainter block borders let the block in focus stand out.
        style.block_line = color_fade(theme->ink, CAPPED_BLOCK_LINE_OPACITY);
        style.block_line_width = 1.5F;
    }
    return style;
}

// Paints a buffer of pixels in their own colours, and a buffer of numbers by the panel's scale.
static void paint_values(Frame *frame, const BufferPanel *panel, Cells style) {
    const PlanBuffer *buffer = &frame->run->plan.buffers[panel->area.buffer];
    int type = painting_number_type(plan_buffer_element(buffer));
    if (buffer->channels) {
        PaintChannels how = {
            .type = type, .count = buffer->channels, .gain = panel_channel_gain(buffer)};
        cells_paint(frame, &panel->area, "paint_channels", arg_struct(&how, sizeof how), style);
    } else {
        PaintNumbers how = {.type = type, .scale = panel->scale};
        cells_paint(frame, &panel->area, "paint_numbers", arg_struct(&how, sizeof how), style);
    }
}

// Paints a buffer's cells, and marks those that were never set. Any other array, whose `buffer` is
// -1, gets empty cells.
void panel_paint(Frame *frame, const BufferPanel *panel) {
    if (box_is_empty(cells_box(&panel->area)))
        return;
    if (panel->area.buffer < 0) {
        paint_empty_cells(frame, &panel->area);
        return;
    }

    Cells style = grid_lines_of(frame, panel);
    if (panel->painter)
        cells_paint(frame, &panel->area, panel->painter, panel->how, style);
    else
        paint_values(frame, panel, style);
    unset_cells_mark(frame, &panel->area);
}

// Outlines the cells that are marked with at least `level`. On a picture, which may have any
// colours, the line is black on white.
void panel_outline(Frame *frame, const BufferPanel *panel, const Patches *marks, int level,
                   Color color) {
    if (panel->area.array.shape.is_picture || panel->is_gray) {
        patches_outline(frame, marks, level, COLOR_WHITE, PICTURE_OUTLINE_WIDTH);
        patches_outline(frame, marks, level, COLOR_BLACK, 1.5F);
    } else {
        patches_outline(frame, marks, level, color, OUTLINE_WIDTH);
    }
}
