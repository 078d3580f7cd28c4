#include "ui/views/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEGEND_TEXELS = 360, SMALLEST_MARK = 9 };

Axis axis_make(const Frame *frame, AxisId id, int count, double fit, float least, float room) {
    Axis axis = {.id = id,
                 .count = count,
                 .cell = MAX(MIN(fit * frame->shown->zoom, MAX(room, fit)),
                             (double)MIN(least, room) / count)};
    axis.room = room;
    axis.length = (float)MIN(count * axis.cell, room);
    axis.first = frame->shown->pan[id] * MAX(count - axis.length / axis.cell, 0);
    return axis;
}

void axis_visible(const Axis *axis, int *first, int *end) {
    *first = CLAMP((int)axis->first, 0, axis->count - 1);
    *end = CLAMP((int)ceil(axis->first + axis->length / axis->cell), *first + 1, axis->count);
}

Axis axis_shorten(Axis axis, int count) {
    axis.count = count;
    axis.length = (float)CLAMP((count - axis.first) * axis.cell, 0, axis.length);
    return axis;
}

// Returns the position of a cell's edge, clamped to near the view, because a float is too imprecise
// for an edge that is a million cells away.
static float edge_at(const Axis *axis, int cell) {
    double margin = 40 + 2 * axis->cell;
    double along = (cell - axis->first) * axis->cell;
    return axis->start + (float)CLAMP(along, -margin, axis->length + margin);
}

Box cells_span(const CellArea *area, int col, int row, int cols, int rows) {
    float x = edge_at(&area->x, col);
    float y = edge_at(&area->y, row);
    return (Box){x, y, edge_at(&area->x, col + cols) - x, edge_at(&area->y, row + rows) - y};
}

CellArea cells_layer(const CellArea *area, int nth) {
    CellArea layer = *area;
    int cols = MAX(area->layer_cols, 1);
    int row = nth / cols;
    layer.layer += nth;
    layer.more_layers = 0;
    layer.x.start += area->layer_step.x * (float)(nth % cols);
    layer.y.start += area->layer_step.y * (float)row;
    return layer;
}

Box cells_extent(const CellArea *area) {
    Box box = cells_box(area);
    int cols = MAX(area->layer_cols, 1);
    int more_rows = area->more_layers / cols;
    box.w += area->layer_step.x * (float)MIN(area->more_layers, cols - 1);
    box.h += area->layer_step.y * (float)more_rows;
    return box;
}

bool cells_find(const CellArea *area, Dim3 cell, Box *box) {
    if (cell.z < area->layer || cell.z > area->layer + area->more_layers)
        return false;
    CellArea layer = cells_layer(area, cell.z - area->layer);
    *box = cells_span(&layer, cell.x, cell.y, 1, 1);
    return box_has(cells_box(&layer), box_center(*box));
}

static int cell_along(const Axis *axis, float position) {
    return CLAMP((int)(axis->first + (position - axis->start) / axis->cell), 0, axis->count - 1);
}

Dim3 cells_at(const CellArea *area, Point point) {
    return (Dim3){cell_along(&area->x, point.x), cell_along(&area->y, point.y), area->layer};
}

int64_t cells_index(const CellArea *area, Dim3 cell) {
    const CellArray *array = &area->array;
    int64_t index = (array->first + dim3_linear(cell, array->size)) *
                    (array->shape.is_picture ? array->shape.dims[2] : 1);
    bool exists = cell.x < array->size.x && cell.y < array->size.y &&
                  index < ptx_shape_count(&array->shape) &&
                  !(array->nths && array->nths[cell.x] < 0);
    return exists ? index : -1;
}

void cells_register(Frame *frame, const CellArea *area) {
    for (int i = 0; i <= area->more_layers; i++)
        *ARRAY_PUSH(&frame->areas) = cells_layer(area, i);
}

// A block's turn is its number times `step`, plus `first`, modulo the number of blocks.
typedef struct {
    int64_t count, step, first;
} Turns;

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

// Steps of the golden ratio put blocks that are neighbours far apart in time.
static Turns turns_of(const Frame *frame, const Launch *launch) {
    int64_t count = MAX(dim3_volume(launch->grid), 1);
    int64_t step = (int64_t)(0.382 * (double)count) + 1;
    while (common_divisor(step, count) != 1)
        step++;
    return frame->shown->block_order == BLOCKS_SCATTERED
               ? (Turns){.count = count, .step = step, .first = count / 3}
           : frame->shown->block_order == BLOCKS_DESCENDING
               ? (Turns){.count = count, .step = count - 1, .first = count - 1}
               : (Turns){.count = count, .step = 1, .first = 0};
}

static int64_t turn_of(Turns turns, int64_t block) {
    return block < 0 ? 0 : (block * turns.step + turns.first) % turns.count;
}

bool cells_are_done(const Frame *frame, const CellArea *area, Dim3 cell) {
    if (!area->is_capped || area->cap < 0)
        return !area->is_capped;
    const Plan *plan = &frame->run->plan;
    const PlanBuffer *buffer = &plan->buffers[area->buffer];
    if (!plan_is_tiled_by_writer(plan, buffer))
        return false;
    const Launch *writer = &plan->launches[buffer->writer];
    Turns turns = turns_of(frame, writer);
    return turn_of(turns, launch_thread_at(writer, cell).block) < turn_of(turns, area->cap);
}

static int add_painting(Frame *frame, const char *kernel, PaintWindow window, LaunchArg first,
                        LaunchArg second) {
    Dim3 block = {32, window.height >= 8 ? 8 : 1, 1};
    *ARRAY_PUSH(&frame->paintings.list) = (Painting){
        .launch =
            {
                .kernel = {.name = kernel, .file = "paint"},
                .grid = dim3_cover((Dim3){window.width, window.height, 1}, block),
                .block = block,
                .args = {arg_pointer(0), arg_struct(&window, sizeof window), first, second},
            },
        .width = window.width,
        .height = window.height,
        .version = first.size == sizeof(DevicePtr) ? frame->from.picture->version : 0,
    };
    return frame->paintings.list.count - 1;
}

// Chooses which cells of an axis to paint, so that there is at most one texel for each pixel.
static void sample_axis(const Frame *frame, const Axis *axis, int *first, int *step, int *texels) {
    int end;
    axis_visible(axis, first, &end);
    *step = MAX((int)ceil(1 / (axis->cell * frame->draw.scale) - 1e-6), 1);
    *first -= *first % *step; // so that panning doesn't change which cells are sampled
    *texels = DIVIDE_UP(end - *first, *step);
}

static void paint_layer(Frame *frame, const CellArea *area, const char *kernel, LaunchArg how,
                        Cells style) {
    const PlanBuffer *buffer = &frame->run->plan.buffers[area->buffer];
    int64_t done;
    const Launch *writer = run_writer(frame->run, area->buffer, &done);
    done = area->is_capped && area->cap < 0 ? 0 : done;
    Dim3 patch = launch_patch(writer);
    Dim3 grid = writer->grid;
    if (!plan_is_tiled_by_writer(&frame->run->plan, buffer)) {
        // Treat the buffer as if a single block wrote all of it.
        done = done == dim3_volume(grid) && !area->is_capped;
        patch = buffer->size;
        grid = (Dim3){1, 1, 1};
        style.block_line = 0;
    }
    int64_t before = dim3_linear((Dim3){0, 0, area->layer / patch.z}, grid);
    bool exists = area->layer < buffer->size.z;
    PaintWindow window = {.cols = exists ? buffer->size.x : 0,
                          .rows = buffer->size.y,
                          .block_cols = patch.x,
                          .block_rows = patch.y,
                          .grid_cols = grid.x,
                          .cells =
                              buffer->length ? buffer->length : buffer->size.x * buffer->size.y,
                          .blocks_done = (int)MAX(done - before, 0)};
    if (area->is_capped && done) {
        Turns turns = turns_of(frame, writer);
        window.turns = (int)turns.count;
        window.turn_step = (int)turns.step;
        window.first_turn = (int)turn_of(turns, before);
        window.turn_now = (int)turn_of(turns, area->cap);
    }
    sample_axis(frame, &area->x, &window.first_col, &window.col_step, &window.width);
    sample_axis(frame, &area->y, &window.first_row, &window.row_step, &window.height);
    DevicePtr cells = 0; // until a block is done, the buffer may not exist
    if (done > 0 && exists)
        cells = frame->run->buffers[area->buffer] +
                (uint64_t)(dim3_linear((Dim3){0, 0, area->layer}, buffer->size) *
                           plan_buffer_cell_bytes(buffer));

    style.painting = add_painting(frame, kernel, window, arg_pointer(cells), how);
    style.origin =
        (Point){axis_at(&area->x, window.first_col), axis_at(&area->y, window.first_row)};
    style.cell = (Point){(float)area->x.cell, (float)area->y.cell};
    style.col_step = window.col_step;
    style.row_step = window.row_step;
    style.block_cols = style.block_cols ? style.block_cols : patch.x;
    style.block_rows = style.block_rows ? style.block_rows : patch.y;
    style.block_col = window.first_col % style.block_cols;
    style.block_row = window.first_row % style.block_rows;
    style.first_thread = area->layer % writer->block.z * writer->block.x * writer->block.y;
    draw_cells(&frame->draw, cells_box(area), style);
    draw_shape(&frame->draw, box_inset(cells_box(area), -1, -1),
               (Shape){.stroke = style.block_line ? style.block_line : frame->theme->hatch,
                       .line = MAX(style.block_line_width, 1.5F)});
}

void cells_paint(Frame *frame, const CellArea *area, const char *kernel, LaunchArg how,
                 Cells style) {
    for (int i = 0; i <= area->more_layers; i++) {
        CellArea layer = cells_layer(area, i);
        paint_layer(frame, &layer, kernel, how, style);
    }
    cells_register(frame, area);
}

Cells cells_style(const Frame *frame, const CellArea *area) {
    double pixels = MIN(area->x.cell, area->y.cell) * frame->draw.scale;
    return (Cells){.cell_line = color_fade(frame->theme->card, pixels < 7 ? 0 : 0.45F),
                   .block_line = frame->shown->hides_grid ? 0 : frame->theme->ink,
                   .block_line_width = 2};
}

bool cells_read(Frame *frame, int buffer, Dim3 at, int cols, int rows, void *out) {
    const Run *run = frame->run;
    const PlanBuffer *planned = &run->plan.buffers[buffer];
    int64_t blocks_done;
    const Launch *writer = run_writer(run, buffer, &blocks_done);
    Dim3 last = {at.x + cols - 1, at.y + rows - 1, at.z};
    Dim3 size = planned->size;

    int64_t block = plan_is_tiled_by_writer(&run->plan, planned)
                        ? launch_thread_at(writer, last).block
                        : dim3_volume(writer->grid) - 1;
    if (frame->error.code || last.x >= size.x || last.y >= size.y || last.z >= size.z ||
        block >= blocks_done)
        return false;
    size_t bytes = (size_t)plan_buffer_cell_bytes(planned);
    DeviceRange range = {
        .start = run->buffers[buffer] + (size_t)dim3_linear(at, size) * bytes,
        .row_bytes = (size_t)cols * bytes,
        .rows = (size_t)rows,
        .pitch = (size_t)size.x * bytes,
    };
    // A vector's last row may be short.
    int64_t missing = MIN(dim3_linear(last, size) + 1 - plan_buffer_cells(planned), cols);
    range.rows -= missing > 0;
    if (missing > 0 && missing < cols &&
        !device_download(run->device, (char *)out + range.rows * range.row_bytes,
                         range.start + range.rows * range.pitch, (size_t)(cols - missing) * bytes,
                         &frame->error))
        return false;
    return !range.rows || device_download_rows(run->device, out, range, &frame->error);
}

void cells_mark(Frame *frame, const CellArea *area, Box span, Shape shape) {
    float least = 2 * shape.line + 1;
    frame->draw.clip = box_inset(cells_extent(area), -3, -3);
    draw_shape(&frame->draw,
               box_inset(span, MIN(span.w - least, 0) / 2, MIN(span.h - least, 0) / 2), shape);
    frame->draw.clip = frame->draw.page;
}

void cells_mark_point(Frame *frame, const CellArea *area, int col, int row, Color color) {
    Box cell = cells_span(area, col, row, 1, 1);
    if (MIN(cell.w, cell.h) >= SIZE_SMALL) {
        cells_mark(frame, area, box_inset(cell, -2, -2), (Shape){.stroke = color, .line = 4});
        return;
    }
    cell = box_inset(cell, (cell.w - CLAMP(cell.w, SMALLEST_MARK, SIZE_SMALL)) / 2,
                     (cell.h - CLAMP(cell.h, SMALLEST_MARK, SIZE_SMALL)) / 2);
    cells_mark(frame, area, box_inset(cell, -2, -2),
               (Shape){.fill = color, .stroke = frame->theme->card, .line = 2});
}

static TextStyle block_label_type(const Frame *frame) {
    return (TextStyle){
        .face = FACE_MONO, .size = SIZE_BODY, .color = frame->theme->muted, .align = ALIGN_CENTER};
}

float cells_block_label_width(const Frame *frame, int blocks) {
    return draw_width(&frame->draw, block_label_type(frame), text_format("y=%d", blocks - 1).s) +
           16;
}

// Labels every block along an axis if there is room, and otherwise every 2nd, 5th, 10th and so on.
static void name_axis(Frame *frame, const Axis *axis, int block, Box strip, bool across) {
    int first;
    int end;
    int every = 1;
    axis_visible(axis, &first, &end);
    float need = across ? cells_block_label_width(frame, DIVIDE_UP(end, block)) : SIZE_BODY + 8;
    for (int turn = 0; (double)every * block * axis->cell < need; turn++)
        every = turn % 3 == 1 ? every / 2 * 5 : 2 * every;
    float stop = axis->start + axis->length;
    float free_from = -INFINITY;
    for (int64_t i = ROUND_UP(first / block, every); i * block < end; i += every) {
        float from = MAX(axis_at(axis, (double)(i * block)), axis->start);
        float to = MIN(axis_at(axis, (double)((i + 1) * block)), stop);
        float start = (from + to - need) / 2;
        if (start < free_from || (to - from < need / 2 && to - from < 0.99 * block * axis->cell))
            continue;
        free_from = start + need - 8;
        Box box =
            across ? (Box){start, strip.y, need, strip.h} : (Box){strip.x, start, strip.w, need};
        draw_text(&frame->draw, box, block_label_type(frame),
                  text_format("%c=%d", across ? 'x' : 'y', (int)i).s);
    }
}

void cells_name_blocks(Frame *frame, const CellArea *area, Dim3 block) {
    Box box = cells_box(area);
    float width = cells_block_label_width(frame, DIVIDE_UP(area->y.count, block.y));
    name_axis(frame, &area->x, block.x,
              (Box){0, box.y - BLOCK_LABEL_HEIGHT - 4, 0, BLOCK_LABEL_HEIGHT}, true);
    name_axis(frame, &area->y, block.y, (Box){box.x - width, 0, width - 8, 0}, false);
}

void cells_legend_bar(Frame *frame, Box box, PaintScale scale) {
    int texels = CLAMP((int)(box.w * frame->draw.scale), 1, LEGEND_TEXELS);
    PaintWindow window = {
        .width = texels,
        .height = 1,
        .first_col = 0,
        .first_row = 0,
        .col_step = 1,
        .row_step = 1,
        .cols = texels,
        .rows = 1,
        .block_cols = texels,
        .block_rows = 1,
        .grid_cols = 1,
        .blocks_done = 1,
        .cells = texels,
    };
    scale.low = scale.high = 0; // the legend ignores these, and a change would cause a repaint
    int painting = add_painting(frame, "paint_legend", window, arg_struct(&scale, sizeof scale),
                                (LaunchArg){0});
    draw_cells(&frame->draw, box,
               (Cells){
                   .painting = painting,
                   .origin = {box.x, box.y},
                   .cell = {box.w / (float)texels, box.h},
                   .col_step = 1,
                   .row_step = 1,
                   .block_cols = texels,
                   .block_rows = 1,
               });
    draw_shape(&frame->draw, box_inset(box, -1, -1),
               (Shape){.stroke = frame->theme->hatch, .line = 1});
}

void cells_legend(Frame *frame, Box *line, float width, PaintScale scale, const char *low,
                  const char *high) {
    TextStyle type = {.face = FACE_MONO, .size = 22, .color = frame->theme->muted};
    Box box = cut_left(line, MIN(width, line->w));
    widget_span(&frame->draw, &box, type, low);
    type.align = ALIGN_RIGHT;
    cut_right(&box, draw_text(&frame->draw, box, type, high).w);
    if (box.w > 30)
        cells_legend_bar(frame, box_inset(box, 10, box.h / 2 - 11), scale);
}
