// Marks the *unset* cells of a buffer: those in which no byte has been given a value. The *plan* is
// the description of the launch and its buffers.
//
// A plan may have a bit for each byte of a buffer, which says whether the byte was ever written.
// Most are set, so these functions skip from one clear bit to the next, and do not visit every
// cell.
#include "ui/views/unset_cells.h"

#include "base/bits.h"
#include "ui/views/patches.h"

enum { MARK_UNSET = 1, MARK_PADDING, MARK_LEVELS };

// Returns the record of which bytes of a buffer are set. Its `bits` are NULL if all are.
SetCells unset_cells_of(const Frame *frame, int buffer) {
    const PlanBuffer *planned = &frame->run->plan.buffers[buffer];
    return (SetCells){
        .bits = plan_buffer_contents(planned, frame->settings->inputs_only).set_bits,
        .cell_bytes = (uint32_t)plan_buffer_cell_bytes(planned),
        .size = plan_buffer_bytes(planned),
    };
}

// Whether the cell at `index` is unset.
bool unset_cells_has(SetCells cells, int64_t index) {
    uint64_t from = (uint64_t)index * cells.cell_bytes;
    uint64_t to = from + cells.cell_bytes;
    return cells.bits && to <= cells.size && bits_find(cells.bits, from, to, true) == to;
}

uint64_t unset_cells_count(SetCells cells) {
    if (!cells.bits)
        return 0;

    // Each run of unset bytes adds the cells that lie wholly inside it.
    uint64_t count = 0;
    uint64_t run_start = bits_find(cells.bits, 0, cells.size, false);
    while (run_start < cells.size) {
        uint64_t run_end = bits_find(cells.bits, run_start, cells.size, true);
        uint64_t first_cell = DIVIDE_UP(run_start, cells.cell_bytes);
        uint64_t end_cell = run_end / cells.cell_bytes;
        if (end_cell > first_cell)
            count += end_cell - first_cell;
        run_start = bits_find(cells.bits, run_end, cells.size, false);
    }
    return count;
}

// Marks the unset cells that are in view in one row of a layer.
static void mark_row(Patches *marks, const PlanBuffer *buffer, SetCells cells, int row) {
    const CellArea *layer = marks->area;
    int first_col;
    int end_col;
    axis_visible(&layer->x, &first_col, &end_col);
    uint64_t row_start = (uint64_t)dim3_linear((Dim3){0, row, layer->layer}, buffer->size);
    uint64_t end_cell = row_start + (uint64_t)MIN(end_col, buffer->size.x);
    uint64_t end_byte = MIN(end_cell * cells.cell_bytes, cells.size);

    uint64_t next_cell = row_start + (uint64_t)first_col;
    while (next_cell * cells.cell_bytes < end_byte) {
        uint64_t unset_byte = bits_find(cells.bits, next_cell * cells.cell_bytes, end_byte, false);
        if (unset_byte >= end_byte)
            return;

        uint64_t cell = unset_byte / cells.cell_bytes;
        next_cell = cell + 1;
        if (unset_cells_has(cells, (int64_t)cell)) {
            int col = (int)(cell - row_start);
            bool is_padding = col >= buffer->size.x - buffer->padding;
            patches_set(marks, (Dim3){col, row, layer->layer},
                        is_padding ? MARK_PADDING : MARK_UNSET);
            // One mark covers `col_step` tiny cells, so the others need not be looked at.
            next_cell = cell + (uint64_t)marks->col_step;
        }
    }
}

static void mark_layer(Frame *frame, const CellArea *layer, SetCells cells) {
    int first_row;
    int end_row;
    axis_visible(&layer->y, &first_row, &end_row);
    Patches marks = patches_open(layer);
    for (int row = first_row; row < end_row; row++)
        mark_row(&marks, &frame->run->plan.buffers[layer->buffer], cells, row);

    const Shape shapes[MARK_LEVELS] = {
        [MARK_UNSET] = {.fill = frame->theme->yellow},
        [MARK_PADDING] = {.fill = frame->theme->card, .is_hatched = true},
    };
    patches_fill(frame, &marks, shapes);
    patches_close(&marks);
}

// Colours a buffer's unset cells yellow, and hatches those that are only padding at a row's end.
void unset_cells_mark(Frame *frame, const CellArea *area) {
    SetCells cells = unset_cells_of(frame, area->buffer);
    if (!cells.bits)
        return;
    for (int i = 0; i < cells_layer_count(area); i++) {
        CellArea layer = cells_layer(area, i);
        mark_layer(frame, &layer, cells);
    }
}
