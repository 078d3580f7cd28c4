// Reads the values behind an *area*, which is an array's cells on the page, and draws marks on it.
//
// A frame may be drawn while its launches are still running, block after block. The launch that
// fills a buffer is its *writer*, and cells are read only if the writer's block for them has run.
#include "ui/views/cells.h"

#include "ui/views/block_turns.h"

enum {
    SMALLEST_DOT = 9,
    MARK_OVERHANG = 3, // how far a mark may reach outside its area
};

// Whether a cell is shown as computed. A *capped* area shows only the work of the blocks that run
// before block `cap`, or of none if `cap` is -1. Any other area shows all its cells.
bool cells_are_done(const Frame *frame, const CellArea *area, Dim3 cell) {
    if (!area->is_capped)
        return true;
    if (area->cap < 0)
        return false;

    const Plan *plan = &frame->run->plan;
    const PlanBuffer *buffer = &plan->buffers[area->buffer];
    if (!plan_is_tiled_by_writer(plan, buffer))
        return false;

    const Launch *writer = &plan->launches[buffer->writer];
    BlockTurns turns = block_turns_make(frame->shown->block_order, writer);
    return block_turn(turns, launch_thread_at(writer, cell).block) < block_turn(turns, area->cap);
}

// Whether a cell lies in a buffer, and the writer has got as far as that cell.
static bool is_computed(const Run *run, int buffer, Dim3 cell) {
    const PlanBuffer *planned = &run->plan.buffers[buffer];
    if (cell.x >= planned->size.x || cell.y >= planned->size.y || cell.z >= planned->size.z)
        return false;

    int64_t blocks_done;
    const Launch *writer = run_writer(run, buffer, &blocks_done);
    if (!plan_is_tiled_by_writer(&run->plan, planned))
        return blocks_done >= dim3_volume(writer->grid);
    return launch_thread_at(writer, cell).block < blocks_done;
}

// Copies a rectangle of a buffer's cells from the device to `out`. `at` is its top left cell.
// Returns false if they have not all been computed, or if the copy fails, which sets the frame's
// error.
bool cells_read(Frame *frame, int buffer, Dim3 at, int cols, int rows, void *out) {
    const Run *run = frame->run;
    Dim3 last = {at.x + cols - 1, at.y + rows - 1, at.z};
    if (frame->error.code || !is_computed(run, buffer, last))
        return false;

    const PlanBuffer *planned = &run->plan.buffers[buffer];
    size_t cell_bytes = (size_t)plan_buffer_cell_bytes(planned);
    DeviceRange full_rows = {
        .start = run->buffers[buffer] + (size_t)dim3_linear(at, planned->size) * cell_bytes,
        .row_bytes = (size_t)cols * cell_bytes,
        .rows = (size_t)rows,
        .pitch = (size_t)planned->size.x * cell_bytes,
    };

    // A vector is folded into rows. If its last row is short, that row is copied separately.
    int64_t missing = dim3_linear(last, planned->size) + 1 - plan_buffer_cells(planned);
    if (missing > 0)
        full_rows.rows--;
    if (missing > 0 && missing < cols) {
        char *to = (char *)out + full_rows.rows * full_rows.row_bytes;
        DevicePtr from = full_rows.start + full_rows.rows * full_rows.pitch;
        size_t bytes = (size_t)(cols - missing) * cell_bytes;
        if (!device_download(run->device, to, from, bytes, &frame->error))
            return false;
    }
    return full_rows.rows == 0 || device_download_rows(run->device, out, full_rows, &frame->error);
}

// Draws a shape over `span`, clipped to the area. A span that is too small to see is enlarged.
void cells_mark(Frame *frame, const CellArea *area, Box span, Shape shape) {
    float least_side = 2 * shape.line + 1;
    Box box = box_centered(span, MAX(span.w, least_side), MAX(span.h, least_side));

    frame->draw.clip = box_inset(cells_extent(area), -MARK_OVERHANG, -MARK_OVERHANG);
    draw_shape(&frame->draw, box, shape);
    frame->draw.clip = frame->draw.page;
}

// Marks one cell at any zoom: with an outline if it may have a number, and otherwise with a dot.
void cells_mark_point(Frame *frame, const CellArea *area, int col, int row, Color color) {
    Box cell = cells_span(area, col, row, 1, 1);
    bool may_have_number = MIN(cell.w, cell.h) >= SIZE_SMALL;
    if (may_have_number) {
        cells_mark(frame, area, box_inset(cell, -2, -2), (Shape){.stroke = color, .line = 4});
        return;
    }

    Box dot = box_centered(cell, CLAMP(cell.w, SMALLEST_DOT, SIZE_SMALL),
                           CLAMP(cell.h, SMALLEST_DOT, SIZE_SMALL));
    cells_mark(frame, area, box_inset(dot, -2, -2),
               (Shape){.fill = color, .stroke = frame->theme->card, .line = 2});
}
