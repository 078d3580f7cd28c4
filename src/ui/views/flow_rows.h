// Facts about the rows of a flow, for its chart and its captions. A row is one phase of the block's
// work on an array, and an *event* is a cell's getting a new value.
#pragma once

#include "analysis/provenance/flow.h"

// Returns the number of threads that work in a row.
int flow_row_threads(const FlowRow *row);

// Whether a warp diverges in a row: some of its lanes work, but not all.
bool flow_row_warp_diverges(const Flow *flow, const FlowRow *row, int warp);

// Returns the number of warps that diverge in a row.
int flow_row_divergent(const Flow *flow, const FlowRow *row);

// Returns the event that gives a cell a new value in this row. Returns -1 if the cell has no value,
// or only keeps one from a row above.
int flow_row_new_event(const Flow *flow, int row, int column);

// Whether a row has too many arrows to draw them all.
bool flow_row_is_dense(const Flow *flow, int row);
