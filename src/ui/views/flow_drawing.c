// Works out where a flow chart's cells are, and which stand out. The chart has a row of an array's
// cells for each phase, and an *event* is a cell's getting a new value. The *path* is the selected
// event and all that it was made from. An event is *live* if its value goes on to be stored.
//
// Events are linked to the earlier events that they were made from. The path is found by following
// those links back from the selected event. Live events are found in the same way, but starting
// from every store to memory. The rest are shuffles whose results no lane goes on to store.
#include "ui/views/flow_drawing.h"

#include <stdlib.h>

// Fills in `is_live`. A link leads to an earlier event, so one pass from last to first is enough.
// Unless the chart hides idle cells, every event counts as live.
static void find_live_events(FlowDrawing *drawing) {
    const Flow *flow = drawing->flow;
    for (int event = flow->record.events.count - 1; event >= 0; event--) {
        const FlowEvent *own = flow_event(flow, event);
        bool is_in_memory = !own->variable;
        if (is_in_memory || !drawing->hides_idle)
            drawing->is_live[event] = true;
        if (!drawing->is_live[event])
            continue;
        for (int i = 0; i < own->link_count; i++)
            drawing->is_live[flow_links(flow, event)[i].event] = true;
    }
}

// Puts on the path the cell in which an event is made, and the cells that its values are read from.
static void add_to_path(FlowDrawing *drawing, int event, int row, int column) {
    const Flow *flow = drawing->flow;
    drawing->is_on_path[row * flow->width + column] = true;

    for (int i = 0; i < flow_event(flow, event)->link_count; i++) {
        EventLink link = flow_links(flow, event)[i];
        if (link.is_compared)
            continue;
        int source_row = flow_source_row(flow, row, link.event);
        if (source_row >= 0)
            drawing->is_on_path[source_row * flow->width + flow->spots[link.event].column] = true;
    }
}

// Allocates and fills in the drawing's `is_ancestor`, `is_live` and `is_on_path`.
void flow_drawing_find_path(FlowDrawing *drawing) {
    const Flow *flow = drawing->flow;
    size_t cells = (size_t)flow->rows.count * (size_t)flow->width;
    drawing->is_ancestor = flow_ancestors(flow, drawing->selected);
    drawing->is_live = memory_alloc((size_t)flow->record.events.count + 1, sizeof(bool));
    drawing->is_on_path = memory_alloc(cells + 1, sizeof(bool));

    find_live_events(drawing);
    for (int row = 0; row < flow->rows.count; row++)
        for (int column = 0; column < flow->width; column++) {
            int event = flow_row_new_event(flow, row, column);
            if (event >= 0 && drawing->is_ancestor[event])
                add_to_path(drawing, event, row, column);
        }
}

void flow_drawing_free(FlowDrawing *drawing) {
    free(drawing->is_ancestor);
    free(drawing->is_live);
    free(drawing->is_on_path);
}

// Returns where the cells of a *track*, one of the flow's one or two arrays, lie across the page.
Axis flow_drawing_columns(const FlowDrawing *drawing, const FlowTrack *track) {
    Axis all = drawing->columns;
    bool is_much_shorter = 2 * track->count <= drawing->flow->width;
    if (!is_much_shorter || all.cell >= FLOW_TALLEST_CELL)
        return axis_shorten(all, track->count);

    // An array that is much shorter than the flow's other one gets wider cells, up to a square.
    float cell = MIN(all.length / (float)track->count, FLOW_TALLEST_CELL);
    return (Axis){
        .id = AXIS_K,
        .count = track->count,
        .start = all.start,
        .length = cell * (float)track->count,
        .room = all.length,
        .cell = cell,
    };
}

CellArea flow_drawing_row_area(const FlowDrawing *drawing, int row) {
    const FlowTrack *track = &drawing->flow->tracks[drawing->flow->rows.items[row].track];
    Axis one_row = {
        .id = AXIS_K,
        .count = 1,
        .start = drawing->top + drawing->row_height * (float)(row - drawing->first_row),
        .length = drawing->cell_height,
        .room = drawing->cell_height,
        .cell = drawing->cell_height,
    };
    CellArray array = {
        .name = track->name,
        .shape = {.dims = {(int)track->first + track->count}, .dim_count = 1},
        .space = PTX_SPACE_SHARED,
        .size = {track->count, 1, 1},
        .first = track->first,
    };
    return (CellArea){
        .x = flow_drawing_columns(drawing, track),
        .y = one_row,
        .buffer = -1,
        .array = array,
    };
}
