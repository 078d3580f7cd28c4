// Arrows for the selected thread's accesses, or for those of a finding.
#include "ui/views/findings.h"
#include "ui/views/stepping.h"

enum { MOST_ARROWS = 4 };

static bool centre_of(Spot spot, Point *centre, float *radius) {
    Box cell;
    if (!spot.panel || !panel_find(spot.panel, spot.cell, &cell))
        return false;
    *centre = box_center(cell);
    *radius = MAX(MIN(cell.w, cell.h) * 0.46F, 5);
    return true;
}

static void mark_spot(Frame *frame, Spot spot, Color color) {
    const CellArea *area = spot.panel ? &spot.panel->area : NULL;
    if (!area || !cells_find(area, spot.cell, &(Box){0}))
        return;
    CellArea layer = cells_layer(area, spot.cell.z - area->layer);
    cells_mark_point(frame, &layer, spot.cell.x, spot.cell.y, color);
}

static void connect(Frame *frame, Spot from, Spot to, Color color) {
    Point start;
    Point end;
    float start_gap;
    float end_gap;
    if (centre_of(from, &start, &start_gap) && centre_of(to, &end, &end_gap))
        widget_arrow(&frame->draw, start, start_gap, end, end_gap, color);
}

// Draws the selected thread's accesses. The arrow for a copy goes from array to array. Any other
// arrow joins the array and the thread's own cell.
static void draw_arrows(const Stepping *stepping) {
    const Trace *trace = &stepping->trace;
    Spot thread = stepping_thread_spot(stepping, stepping->selected);
    int reads = 0;
    int writes = 0;
    for (int i = trace->accesses.count - 1; i >= 0; i--) {
        const TracedAccess *touch = &trace->accesses.items[i];
        if (touch->thread != stepping->selected.thread || touch->is_bad || touch->follows ||
            touch->is_copied)
            continue;
        Spot spot = stepping_spot(stepping, touch->region, touch->offset);
        if (touch->op->access != SIM_LOAD && writes++ >= MOST_ARROWS)
            continue;
        if (touch->origin.kind == ORIGIN_COPY) {
            Origin copied = touch->origin;
            connect(stepping->frame, stepping_spot(stepping, copied.region, copied.offset), spot,
                    spot.color);
        } else if (touch->op->access != SIM_LOAD) {
            connect(stepping->frame, touch->origin.kind == ORIGIN_ZERO_FILL ? (Spot){0} : thread,
                    spot, spot.color);
        } else if (reads++ < (trace->lines.count > 1 ? MOST_ARROWS / 2 : MOST_ARROWS)) {
            connect(stepping->frame, spot, thread, spot.color);
        }
    }
}

static Spot spot_of(const Stepping *stepping, const Element *element) {
    const SimInstance *instance = stepping->focus->instance;
    const SimRegion *region = NULL;
    int64_t offset = element->offset;
    int buffer = element->array ? plan_find_buffer(&instance->run.plan, element->array) : -1;
    if (element->space == PTX_SPACE_SHARED)
        trace_find_shared(stepping->focus->replay, element->array, &region, &offset);
    else if (buffer >= 0)
        region = instance->regions[buffer];
    return stepping_spot(stepping, region, offset);
}

static void draw_parties(const Stepping *stepping) {
    Frame *frame = stepping->frame;
    const Finding *finding = stepping->finding;
    Spot element = spot_of(stepping, &finding->element);
    for (int i = 1; i >= 0; i--) {
        const FindingLocation *location = i ? &finding->other : &finding->location;
        if (!location->line ||
            (stepping->launch->is_apart && location->block != stepping->selected.block))
            continue;
        Color color = findings_location_color(frame->theme, i);
        Spot thread = stepping_thread_spot(
            stepping, (LaunchThread){.block = location->block, .thread = location->thread});
        mark_spot(frame, thread, color);
        mark_spot(frame, element, frame->theme->ink);
        connect(frame, location->access == SIM_LOAD ? element : thread,
                location->access == SIM_LOAD ? thread : element, color);
    }
}

void stepping_draw_arrows(const Stepping *stepping) {
    (stepping->finding ? draw_parties : draw_arrows)(stepping);
}
