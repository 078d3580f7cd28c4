// Marks the cells of a buffer that nothing has given a value, so that they are not taken for zeros.
// A SetCells borrows its bits from the frame's plan.
#pragma once

#include "ui/views/cells.h"

// Which cells of a buffer have been given a value.
typedef struct {
    const uint64_t *bits; // a bit for each byte, 1 if it has a value; NULL if all have
    uint32_t cell_bytes;
    uint64_t size; // of the buffer, in bytes
} SetCells;

// Returns the set cells of one of the frame's buffers.
SetCells unset_cells_of(const Frame *frame, int buffer);

// Whether no byte of a cell is set. `index` counts cells from the buffer's start.
bool unset_cells_has(SetCells cells, int64_t index);

// Returns the number of cells in which no byte is set.
uint64_t unset_cells_count(SetCells cells);

// Colours the unset cells of a buffer's area yellow, and hatches those that are only padding.
void unset_cells_mark(Frame *frame, const CellArea *area);
