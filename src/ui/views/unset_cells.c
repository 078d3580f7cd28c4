#include "ui/views/unset_cells.h"

#include "base/bits.h"
#include "ui/views/patches.h"

SetCells unset_cells_of(const Frame *frame, int buffer) {
    const PlanBuffer *planned = &frame->run->plan.buffers[buffer];
    return (SetCells){
        .bits = plan_buffer_contents(planned, frame->settings->inputs_only).set_bits,
        .cell_bytes = (uint32_t)plan_buffer_cell_bytes(planned),
        .size = plan_buffer_bytes(planned),
    };
}

bool unset_cells_has(SetCells cells, int64_t index) {
    uint64_t from = (uint64_t)index * cells.cell_bytes;
    uint64_t to = from + cells.cell_bytes;
    return cells.bits && to <= cells.size && bits_find(cells.bits, from, to, true) == to;
}

uint64_t unset_cells_count(SetCells cells) {
    uint64_t count = 0;
    for (uint64_t from = 0;
         cells.bits && (from = bits_find(cells.bits, from, cells.size, false)) < cells.size;) {
        uint64_t to = bits_find(cells.bits, from, cells.size, true);
        uint64_t first = DIVIDE_UP(from, cells.cell_bytes);
        count += MAX(to / cells.cell_bytes, first) - first;
        from = to;
    }
    return count;
}

static void mark_layer(Frame *frame, const CellArea *area, SetCells cells) {
    Dim3 size = frame->run->plan.buffers[area->buffer].size;
    int used = size.x - frame->run->plan.buffers[area->buffer].padding;
    Patches patches = patches_open(area);
    int first_col;
    int end_col;
    int row;
    int end_row;
    axis_visible(&area->x, &first_col, &end_col);
    for (axis_visible(&area->y, &row, &end_row); row < end_row; row++) {
        uint64_t start = (uint64_t)dim3_linear((Dim3){0, row, area->layer}, size);
        uint64_t end = MIN((start + (uint64_t)MIN(end_col, size.x)) * cells.cell_bytes, cells.size);
        for (uint64_t at = (start + (uint64_t)first_col) * cells.cell_bytes;
             at < end && (at = bits_find(cells.bits, at, end, false)) < end;) {
            uint64_t index = at / cells.cell_bytes;
            bool is_unset = unset_cells_has(cells, (int64_t)index);
            patches_set(&patches, (Dim3){(int)(index - start), row, area->layer},
                        is_unset * (1 + ((int)(index - start) >= used)));
            at = (index + (is_unset ? (uint64_t)patches.col_step : 1)) * cells.cell_bytes;
        }
    }
    patches_fill(frame, &patches,
                 (Shape[]){{0},
                           {.fill = frame->theme->yellow},
                           {.fill = frame->theme->card, .is_hatched = true}});
    patches_close(&patches);
}

void unset_cells_mark(Frame *frame, const CellArea *area) {
    SetCells cells = unset_cells_of(frame, area->buffer);
    for (int i = 0; cells.bits && i <= area->more_layers; i++) {
        CellArea layer = cells_layer(area, i);
        mark_layer(frame, &layer, cells);
    }
}
