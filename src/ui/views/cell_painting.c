// A buffer may be too large to copy from its device, so its colours are worked out there. A
// *painting* is a launch of a kernel of paint.cu, which fills a texture from the *window*: the part
// of the buffer that is in view. The frame only lists its paintings, and the renderer runs them.
//
// The launch that fills a buffer is its *writer*. The cells of blocks that the writer has not run
// yet are painted as pending.
//
// An *area* is an array's cells on the page, and a *layer* is those with one z. A *capped* area is
// shown as it was part of the way through the launch: only the blocks whose *turns*, or places in
// the order of running, come before that of block `cap` count as run. If `cap` is -1, none does.
#include "ui/views/cell_painting.h"

#include "ui/views/block_turns.h"

#include <math.h>

enum { PAINT_BLOCK_COLS = 32, PAINT_BLOCK_ROWS = 8 };
enum { MOST_LEGEND_TEXELS = 360, NARROWEST_LEGEND = 30, LEGEND_BAR_HEIGHT = 22 };

// Cells that are smaller than these have no lines between them.
enum { LEAST_PIXELS_FOR_LINES = 7, LEAST_BLANK_CELL_FOR_LINES = 8 };

#define CELL_LINE_OPACITY 0.45F
#define BORDER_WIDTH 1.5F

// How a buffer is divided among the blocks of its writer, and how many of them have run.
typedef struct {
    const Launch *writer;
    Dim3 patch; // the cells that one block writes
    Dim3 grid;
    int64_t blocks_done;
} WriterProgress;

// Adds a painting to the frame, and returns its index. The kernel's arguments are the texture,
// whose address is filled in later, the window, and then `first` and `second`.
static int add_painting(Frame *frame, const char *kernel, PaintWindow window, LaunchArg first,
                        LaunchArg second) {
    Dim3 block = {PAINT_BLOCK_COLS, window.height >= PAINT_BLOCK_ROWS ? PAINT_BLOCK_ROWS : 1, 1};
    Launch launch = {
        .kernel = {.name = kernel, .file = "paint"},
        .grid = dim3_cover((Dim3){window.width, window.height, 1}, block),
        .block = block,
        .args = {arg_pointer(0), arg_struct(&window, sizeof window), first, second},
    };

    // A painting that reads a buffer must be redone whenever the buffers are filled anew.
    bool reads_buffer = first.size == sizeof(DevicePtr);
    *ARRAY_PUSH(&frame->paintings.list) = (Painting){
        .launch = launch,
        .width = window.width,
        .height = window.height,
        .version = reads_buffer ? frame->from.picture->version : 0,
    };
    return frame->paintings.list.count - 1;
}

static WriterProgress writer_progress(const Frame *frame, const CellArea *area) {
    const Plan *plan = &frame->run->plan;
    const PlanBuffer *buffer = &plan->buffers[area->buffer];
    int64_t blocks_done;
    const Launch *writer = run_writer(frame->run, area->buffer, &blocks_done);

    if (!plan_is_tiled_by_writer(plan, buffer)) {
        // The buffer is treated as if a single block wrote all of it.
        bool is_finished = blocks_done == dim3_volume(writer->grid) && !area->is_capped;
        return (WriterProgress){
            .writer = writer,
            .patch = buffer->size,
            .grid = {1, 1, 1},
            .blocks_done = is_finished ? 1 : 0,
        };
    }
    bool shows_no_blocks = area->is_capped && area->cap < 0;
    return (WriterProgress){
        .writer = writer,
        .patch = launch_patch(writer),
        .grid = writer->grid,
        .blocks_done = shows_no_blocks ? 0 : blocks_done,
    };
}

// Chooses which cells of an axis to paint, so that there is at most one texel for each pixel.
static void sample_axis(const Frame *frame, const Axis *axis, int *first, int *step, int *texels) {
    int end;
    axis_visible(axis, first, &end);
    double cells_per_pixel = 1 / (axis->cell * frame->draw.scale);
    *step = MAX((int)ceil(cells_per_pixel - 1e-6), 1);
    // Starting at a multiple of the step keeps panning from changing which cells are sampled.
    *first -= *first % *step;
    *texels = DIVIDE_UP(end - *first, *step);
}

static PaintWindow window_of(const Frame *frame, const CellArea *layer,
                             const WriterProgress *progress) {
    const PlanBuffer *buffer = &frame->run->plan.buffers[layer->buffer];
    int64_t first_block =
        dim3_linear((Dim3){0, 0, layer->layer / progress->patch.z}, progress->grid);
    PaintWindow window = {
        .cols = layer->layer < buffer->size.z ? buffer->size.x : 0,
        .rows = buffer->size.y,
        .block_cols = progress->patch.x,
        .block_rows = progress->patch.y,
        .grid_cols = progress->grid.x,
        .blocks_done = (int)MAX(progress->blocks_done - first_block, 0),
        .cells = buffer->length ? buffer->length : buffer->size.x * buffer->size.y,
    };

    if (layer->is_capped && progress->blocks_done) {
        BlockTurns turns = block_turns_make(frame->shown->block_order, progress->writer);
        window.turns = (int)turns.count;
        window.turn_step = (int)turns.step;
        window.first_turn = (int)block_turn(turns, first_block);
        window.turn_now = (int)block_turn(turns, layer->cap);
    }

    sample_axis(frame, &layer->x, &window.first_col, &window.col_step, &window.width);
    sample_axis(frame, &layer->y, &window.first_row, &window.row_step, &window.height);
    return window;
}

// Returns the address of a layer's first cell, or 0 if the layer lies beyond the buffer.
static DevicePtr layer_address(const Run *run, const CellArea *layer) {
    const PlanBuffer *buffer = &run->plan.buffers[layer->buffer];
    if (layer->layer >= buffer->size.z)
        return 0;
    int64_t cells_before = dim3_linear((Dim3){0, 0, layer->layer}, buffer->size);
    return run->buffers[layer->buffer] + (uint64_t)(cells_before * plan_buffer_cell_bytes(buffer));
}

// Says where a painted window goes on the page, and where its blocks and warps have their borders.
static void place_window(const CellArea *layer, const PaintWindow *window, Dim3 block,
                         Cells *cells) {
    cells->origin =
        (Point){axis_at(&layer->x, window->first_col), axis_at(&layer->y, window->first_row)};
    cells->cell = (Point){(float)layer->x.cell, (float)layer->y.cell};
    cells->col_step = window->col_step;
    cells->row_step = window->row_step;

    if (!cells->block_cols)
        cells->block_cols = window->block_cols;
    if (!cells->block_rows)
        cells->block_rows = window->block_rows;
    cells->block_col = window->first_col % cells->block_cols;
    cells->block_row = window->first_row % cells->block_rows;
    cells->first_thread = layer->layer % block.z * block.x * block.y;
}

static void paint_layer(Frame *frame, const CellArea *layer, const char *kernel, LaunchArg how,
                        Cells style) {
    const Plan *plan = &frame->run->plan;
    WriterProgress progress = writer_progress(frame, layer);
    PaintWindow window = window_of(frame, layer, &progress);
    // Until a block is done, the buffer may not have been allocated.
    DevicePtr address = progress.blocks_done > 0 ? layer_address(frame->run, layer) : 0;
    style.painting = add_painting(frame, kernel, window, arg_pointer(address), how);

    if (!plan_is_tiled_by_writer(plan, &plan->buffers[layer->buffer]))
        style.block_line = 0;
    place_window(layer, &window, progress.writer->block, &style);
    draw_cells(&frame->draw, cells_box(layer), style);

    Shape border = {
        .stroke = style.block_line ? style.block_line : frame->theme->hatch,
        .line = MAX(style.block_line_width, BORDER_WIDTH),
    };
    draw_shape(&frame->draw, box_inset(cells_box(layer), -1, -1), border);
}

// Paints a buffer's cells with a kernel of paint.cu, and lets the mouse find them. `how` is the
// kernel's last argument, and `style` gives the lines between cells and between blocks.
void cells_paint(Frame *frame, const CellArea *area, const char *kernel, LaunchArg how,
                 Cells style) {
    for (int i = 0; i < cells_layer_count(area); i++) {
        CellArea layer = cells_layer(area, i);
        paint_layer(frame, &layer, kernel, how, style);
    }
    cells_register(frame, area);
}

// Returns the usual lines between an area's cells and blocks. A colour of 0 draws no line.
Cells cells_style(const Frame *frame, const CellArea *area) {
    bool is_tiny = cells_side(area) * frame->draw.scale < LEAST_PIXELS_FOR_LINES;
    return (Cells){
        .cell_line = color_fade(frame->theme->card, is_tiny ? 0 : CELL_LINE_OPACITY),
        .block_line = frame->shown->hides_grid ? 0 : frame->theme->ink,
        .block_line_width = 2,
    };
}

// Draws a line between each two columns, and between each two rows.
static void draw_grid_lines(Frame *frame, const CellArea *layer) {
    Box box = cells_box(layer);
    Shape line = {.fill = frame->theme->edge};
    int first;
    int end;

    axis_visible(&layer->x, &first, &end);
    for (int col = first + 1; col < end; col++)
        draw_shape(&frame->draw, (Box){axis_at(&layer->x, col) - 0.5F, box.y, 1, box.h}, line);

    axis_visible(&layer->y, &first, &end);
    for (int row = first + 1; row < end; row++)
        draw_shape(&frame->draw, (Box){box.x, axis_at(&layer->y, row) - 0.5F, box.w, 1}, line);
}

// Draws a grid of empty cells, for an area that no kernel paints.
void layout_blank(Frame *frame, const CellArea *area, Color fill) {
    if (box_is_empty(cells_box(area)))
        return;

    Shape background = {.fill = fill, .stroke = frame->theme->hatch, .line = BORDER_WIDTH};
    for (int i = 0; i < cells_layer_count(area); i++) {
        CellArea layer = cells_layer(area, i);
        draw_shape(&frame->draw, box_inset(cells_box(&layer), -BORDER_WIDTH, -BORDER_WIDTH),
                   background);
        if (cells_side(area) >= LEAST_BLANK_CELL_FOR_LINES)
            draw_grid_lines(frame, &layer);
    }
}

// Returns a window on one row of cells, all in one block that has run.
static PaintWindow single_row_window(int cols) {
    return (PaintWindow){
        .width = cols,
        .height = 1,
        .col_step = 1,
        .row_step = 1,
        .cols = cols,
        .rows = 1,
        .block_cols = cols,
        .block_rows = 1,
        .grid_cols = 1,
        .blocks_done = 1,
        .cells = cols,
    };
}

// Draws a bar with the whole of a colour scale, painted by the same code as the cells.
void cells_legend_bar(Frame *frame, Box box, PaintScale scale) {
    // The legend is the same for any range, but a change of range would have it painted again.
    scale.low = 0;
    scale.high = 0;
    int texels = CLAMP((int)(box.w * frame->draw.scale), 1, MOST_LEGEND_TEXELS);
    int painting = add_painting(frame, "paint_legend", single_row_window(texels),
                                arg_struct(&scale, sizeof scale), (LaunchArg){0});

    Cells bar = {
        .painting = painting,
        .origin = {box.x, box.y},
        .cell = {box.w / (float)texels, box.h},
        .col_step = 1,
        .row_step = 1,
        .block_cols = texels,
        .block_rows = 1,
    };
    draw_cells(&frame->draw, box, bar);
    draw_shape(&frame->draw, box_inset(box, -1, -1),
               (Shape){.stroke = frame->theme->hatch, .line = 1});
}

// Draws a colour bar between the labels `low` and `high`, and cuts `width` from the left of `line`
// for it.
void cells_legend(Frame *frame, Box *line, float width, PaintScale scale, const char *low,
                  const char *high) {
    Box box = cut_left(line, MIN(width, line->w));
    TextStyle style = {.face = FACE_MONO, .size = WIDGET_NOTE_SIZE, .color = frame->theme->muted};
    widget_span(&frame->draw, &box, style, low);

    style.align = ALIGN_RIGHT;
    Box high_label = draw_text(&frame->draw, box, style, high);
    cut_right(&box, high_label.w);

    if (box.w > NARROWEST_LEGEND)
        cells_legend_bar(frame, box_inset(box, 10, box.h / 2 - LEGEND_BAR_HEIGHT / 2.0F), scale);
}
