// Arrows for the selected thread's accesses, or for those of a finding.
#include "views/findings.h"
#include "views/stepping.h"

enum { MOST_ARROWS = 4 };

static bool centre_of(Spot spot, Point *centre, float *radius) {
    if (!spot.view || spot.cell.z != spot.view->layer)
        return false;
    Box cell = cells_span(spot.view, spot.cell.x, spot.cell.y, 1, 1);
    *centre = box_center(cell);
    *radius = MAX(MIN(cell.w, cell.h) * 0.46F, 5);
    return box_has(cells_box(spot.view), *centre);
}

static void connect(Frame *frame, Spot from, Spot to, Color color) {
    Point start, end;
    float start_gap, end_gap;
    if (centre_of(from, &start, &start_gap) && centre_of(to, &end, &end_gap))
        widget_arrow(&frame->draw, start, start_gap, end, end_gap, color);
}

// Draws the selected thread's accesses. The arrow for a copy goes from array to array. Any other
// arrow joins the array and the thread's own cell.
static void draw_arrows(const Stepping *stepping) {
    const Trace *trace = &stepping->trace;
    Spot thread = stepping_thread_spot(stepping, stepping->selected);
    int reads = 0, writes = 0;
    for (int i = trace->touches.count - 1; i >= 0; i--) {
        const Touch *touch = &trace->touches.items[i];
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

static const SimRegion *region_named(const Stepping *stepping, const Element *element) {
    const SimInstance *instance = stepping->focus->instance;
    for (int i = 0;
         element->array && i < stepping->shared_panel_count + instance->run.plan.buffer_count;
         i++) {
        const SimRegion *region = i < stepping->shared_panel_count
                                      ? stepping->shared_panels[i].region
                                      : instance->regions[i - stepping->shared_panel_count];
        if (region->space == element->space && strcmp(region->name, element->array) == 0)
            return region;
    }
    return NULL;
}

static void draw_parties(const Stepping *stepping) {
    Frame *frame = stepping->frame;
    const Finding *finding = stepping->finding;
    Spot element =
        stepping_spot(stepping, region_named(stepping, &finding->element), finding->element.offset);
    for (int i = 1; i >= 0; i--) {
        const Party *party = i ? &finding->other : &finding->party;
        if (!party->line ||
            (stepping->launch->is_apart && party->block != stepping->selected.block))
            continue;
        Color color = findings_party_color(frame->theme, i);
        Spot thread = stepping_thread_spot(stepping, (LaunchThread){party->block, party->thread});
        cells_mark_point(frame, thread.view, thread.cell.x, thread.cell.y, color);
        if (element.view)
            cells_mark_point(frame, element.view, element.cell.x, element.cell.y,
                             frame->theme->ink);
        connect(frame, party->access == SIM_LOAD ? element : thread,
                party->access == SIM_LOAD ? thread : element, color);
    }
}

void stepping_draw_arrows(const Stepping *stepping) {
    (stepping->finding ? draw_parties : draw_arrows)(stepping);
}
