// Marks the cells of a buffer that nothing has given a value, so that they are not taken for zeros.
#pragma once

#include "ui/views/cells.h"

// Which cells of a buffer have been given a value.
typedef struct {
    const uint64_t *bits; // one for each byte; NULL if all cells have
    uint32_t cell_bytes;
    uint64_t size; // of the buffer, in bytes
} SetCells;

// Returns the set cells of one of the frame's buffers.
SetCells unset_cells_of(const Frame *frame, int buffer);

// Whether no byte of a cell is set. `index` counts cells from the buffer's start.
bool unset_cells_has(SetCells cells, int64_t index);

uint64_t unset_cells_count(SetCells cells);

void unset_cells_mark(Frame *frame, const CellArea *area);
