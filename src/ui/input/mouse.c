#include "ui/input/mouse.h"

#include "ui/state/cursor.h"
#include "ui/views/cells.h"
#include "ui/views/views.h"

static Point in_units(const Frame *frame, Point pixels) {
    return (Point){pixels.x / frame->draw.scale, pixels.y / frame->draw.scale};
}

// Returns the CellArea under a point. Returns NULL if there is none, or if a key has changed the
// launch since the frame was built.
static CellArea *view_at(State *state, const Frame *frame, Point at) {
    if (!settings_differ_only_in_time(&state_scene(state)->settings, &frame->asked))
        return NULL;
    for (int i = frame->areas.count - 1; i >= 0; i--) // a lens lies on top
        if (box_has(cells_box(&frame->areas.items[i]), in_units(frame, at)))
            return &frame->areas.items[i];
    return NULL;
}

// Finds the cell of the thread under a point. A buffer's cells stand for threads only if the buffer
// has the launch's x and y axes, and the launch's threads are not drawn apart.
static bool thread_at(State *state, const Frame *frame, Point at, Dim3 *cell) {
    const CellArea *area = view_at(state, frame, at);
    if (!area)
        return false;
    const Launch *launch = plan_main_launch(&frame->run->plan);
    *cell = cells_at(area, in_units(frame, at));
    if (area->shows == CELLS_BUFFER)
        return area->buffer >= 0 && area->x.id == AXIS_X && area->y.id == AXIS_Y &&
               !launch->is_apart &&
               (!area->array.name || area->buffer == plan_output(&frame->run->plan));
    LaunchThread thread = cursor_thread(state_scene(state));
    int64_t index = cells_index(area, *cell);
    *cell =
        launch_cell_of(launch, area->shows == CELLS_BLOCKS
                                   ? (LaunchThread){.block = index, .thread = thread.thread}
                                   : (LaunchThread){.block = thread.block, .thread = (int)index});
    return index >= 0;
}

// Finds the element under a point. It names nothing if there is none.
static ElementRef element_under(State *state, const Frame *frame, Point at) {
    const CellArea *area = view_at(state, frame, at);
    if (!area || area->shows != CELLS_BUFFER || !area->array.name ||
        (area->buffer >= 0 && frame->run->plan.buffers[area->buffer].kind == PTX_OPAQUE))
        return (ElementRef){0};
    Dim3 cell = cells_at(area, in_units(frame, at));
    int64_t index = cells_index(area, cell);
    return index < 0
               ? (ElementRef){0}
               : element_ref_of(area->array.name, area->array.shape, index,
                                area->array.nths ? area->array.nths[cell.x] : area->array.nth);
}

bool mouse_hover(State *state, const Frame *frame, Point at) {
    ElementRef before =
        state->is_hovering ? element_under(state, frame, state->pointer) : (ElementRef){0};
    ElementRef now = element_under(state, frame, at);
    state->pointer = at;
    state->is_hovering = now.count > 0;
    return !element_ref_equal(&before, &now);
}

// A click on one of the inputs that are marked goes on into the launch that wrote it.
static void explain(State *state, const Frame *frame, Point at, ElementRef element) {
    SceneState *shown = state_scene(state);
    const CellArea *cells = view_at(state, frame, at);
    Dim3 cell = cells_at(cells, in_units(frame, at));
    bool is_source = false;
    for (int i = 0; i < frame->sources.count; i++)
        is_source |= frame->sources.items[i].array == cells->array.name &&
                     frame->sources.items[i].index == cells_index(cells, cell);
    shown->element = element;
    shown->cursor.finding = 0;
    state->notice = (Text){0};
    if (!shown->view->follows_element)
        views_open(state, cells->array.nths ? &flow_view : &element_view, &(Error){0});
    if (is_source)
        cursor_queue(shown, MOVE_TO_SOURCE, 0, &(Error){0});
}

bool mouse_point(State *state, const Frame *frame, Point at) {
    SceneState *shown = state_scene(state);
    Dim3 cell;
    if (shown->pointing == POINT_PINNED || shown->view != &result_view ||
        !thread_at(state, frame, at, &cell) || view_at(state, frame, at)->shows == CELLS_BLOCKS ||
        (shown->pointing == POINT_HOVERED && dim3_equal(cell, shown->point)))
        return false;
    shown->point = cell;
    shown->pointing = POINT_HOVERED;
    return true;
}

// A drag that began on the timeline keeps moving along it, even if the pointer leaves the timeline.
static bool scrub(State *state, const Frame *frame, Point start, Point at) {
    Box line = frame->timeline;
    if (state_scene(state)->view == &result_view || !box_has(line, in_units(frame, start)))
        return false;
    double place = CLAMP((in_units(frame, at).x - line.x) / line.w, 0, 1);
    state->is_playing = false;
    return cursor_queue(state_scene(state), MOVE_TO_PLACE, (int)(place * PLACES), &(Error){0});
}

bool mouse_click(State *state, const Frame *frame, Point at) {
    SceneState *shown = state_scene(state);
    Dim3 cell;
    for (int id = 0; state->shows_picker && id < state->table->named_count; id++)
        if (box_has(frame->thumbnails[id], in_units(frame, at))) {
            state->scene = id;
            state->shows_picker = false;
            return true;
        }
    for (const Link *link = frame->links.items; link < frame->links.items + frame->links.count;
         link++)
        if (box_has(link->box, in_units(frame, at)) &&
            shown->settings.scene == frame->asked.scene) {
            Error error = {0};
            state->notice = link->follow(shown, link->value, &error)
                                ? (Text){0}
                                : text_format("No change: %s.", error.message);
            return true;
        }
    // While stepping, the output's cells stand for their threads.
    bool is_thread = thread_at(state, frame, at, &cell);
    ElementRef element = element_under(state, frame, at);
    if (element.count &&
        (!is_thread || shown->view == &result_view || shown->view->follows_element)) {
        explain(state, frame, at, element);
        return true;
    }
    if (!is_thread)
        return scrub(state, frame, at, at);
    bool again = shown->pointing == POINT_PINNED && dim3_equal(cell, shown->point) &&
                 shown->view == &result_view;
    shown->pointing = again ? POINT_HOVERED : POINT_PINNED;
    shown->cursor.finding = 0;
    shown->point = cell;
    shown->element = (ElementRef){0};
    return true;
}

static void show_from(SceneState *shown, Axis *axis, double first) {
    double hidden = axis->count - axis->length / axis->cell;
    axis->first = CLAMP(first, 0, MAX(hidden, 0));
    if (hidden > 1e-3)
        shown->pan[axis->id] = axis->first / hidden;
}

static void zoom_axis(SceneState *shown, Axis *axis, float position, double factor) {
    double under = axis->first + (position - axis->start) / axis->cell;
    axis->cell *= factor;
    float length = (float)MIN(axis->count * axis->cell, axis->room);
    axis->start -= (length - axis->length) / 2;
    axis->length = length;
    show_from(shown, axis, under - (position - axis->start) / axis->cell);
}

bool mouse_zoom(State *state, Frame *frame, Point at, double factor) {
    SceneState *shown = state_scene(state);
    CellArea *cells = view_at(state, frame, at);
    double zoom = CLAMP(shown->zoom * factor, 1, settings_most_zoom(&shown->settings));
    if (!cells || cells->shows != CELLS_BUFFER || zoom == shown->zoom)
        return false;
    at = in_units(frame, at);
    zoom_axis(shown, &cells->x, at.x, zoom / shown->zoom);
    zoom_axis(shown, &cells->y, at.y, zoom / shown->zoom);
    shown->zoom = zoom;
    return true;
}

bool mouse_drag(State *state, Frame *frame, Point start, Point at, Point moved) {
    CellArea *cells = view_at(state, frame, start);
    if (!cells || cells->shows != CELLS_BUFFER)
        return scrub(state, frame, start, at);
    moved = in_units(frame, moved);
    show_from(state_scene(state), &cells->x, cells->x.first - moved.x / cells->x.cell);
    show_from(state_scene(state), &cells->y, cells->y.first - moved.y / cells->y.cell);
    return true;
}
