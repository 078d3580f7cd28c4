// Draws a flow: a row for each phase, with an arrow for each value that moves. The flow belongs to
// the scheduler that was asked for it.
#pragma once

#include "ui/queries/explain.h"
#include "ui/views/flow_rows.h"
#include "ui/views/frame.h"

typedef struct {
    const Flow *flow;
    int selected; // the event whose ancestors stand out, or -1
    int end_row;  // the rows from here on are left empty; 0 for none

    // If this is set, the chart is about divergence. Cells that a row leaves alone are hatched, and
    // each row says how many of its warps diverge.
    bool hides_idle;
    bool has_indices; // the columns have a header, and the status line says which rows are shown
} FlowChart;

// Draws as many rows as fit in the box: those up to `end_row`, or else up to the selected event.
void flow_chart_draw(Frame *frame, Box box, const FlowChart *chart);

// Asks for the flow of the block in focus, and returns NULL until it is known. The flow is of the
// array with this name if values move within that, and otherwise of the one in which most move.
const Flow *flow_chart_ask(const SceneState *shown, Scheduler *queries, const char *array,
                           const Error **failure);
