// Lists of the cells of global or constant memory that take part in an explanation. A list's owner
// frees its items.
#pragma once

#include "analysis/provenance/slice.h"

typedef struct {
    int array; // its index in the graph's `arrays`, which an explanation has a copy of
    int64_t index;
    double value;
    SliceRole role;
    NodeId node;
} RelatedCell;

typedef ARRAY(RelatedCell) RelatedCells; // sorted by array and index

// Describes the cell of an input's or a store's node.
RelatedCell related_cell_of(const ValueGraph *graph, NodeId id, SliceRole role);

// Sorts a list. Of several entries for one cell, it keeps the one with the latest node.
void related_cells_sort(RelatedCells *cells);

// Whether a sorted list has a cell.
bool related_cells_include(const RelatedCells *cells, int array, int64_t index);
