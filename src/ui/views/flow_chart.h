// Draws a flow: a row for each phase, with an arrow for each value that moves.
#pragma once

#include "ui/queries/explain.h"
#include "ui/views/frame.h"

typedef struct {
    const Flow *flow;
    int selected;    // the event whose ancestors stand out, or -1
    int end_row;     // the rows from here on are left empty; 0 for none
    bool hides_idle; // cells that a row leaves alone are hatched, and a row says how many warps
                     // diverge
    bool has_indices;
} FlowChart;

void flow_chart_draw(Frame *frame, Box box, const FlowChart *chart);

// Asks for the flow of the block in focus. `array` is as for flow_open.
const Flow *flow_chart_ask(const SceneState *shown, Scheduler *queries, const char *array,
                           const Error **failure);

// Counts a row's threads that work, and its warps in which only some do.
int flow_row_threads(const FlowRow *row);
int flow_row_divergent(const Flow *flow, const FlowRow *row);

// Whether a row has too many arrows to draw them all.
bool flow_row_is_dense(const Flow *flow, int row);
