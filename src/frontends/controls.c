#include "frontends/controls.h"

#include "base/clock.h"
#include "ui/input/mouse.h"
#include "ui/options/arguments.h"
#include "ui/options/command.h"
#include "ui/state/playing.h"

#include <math.h>

enum { DRAG_PIXELS = 4 }; // at 1080 lines or fewer

KeyEffect controls_key(Controls *controls, int key) {
    controls->state->is_hovering = false;
    bool is_lessons =
        controls->presentation && presentation_key(controls->presentation, key, controls->state);
    return is_lessons ? EFFECT_NONE : keys_apply(controls->state, key);
}

static bool explore_if(Controls *controls, bool has_changed) {
    controls->state->is_exploring |= has_changed;
    return has_changed;
}

// Pointing at a slide leaves it as it is.
bool controls_hover(Controls *controls, const Frame *frame, Point at) {
    State *state = controls->state;
    bool is_on_new_cell = mouse_hover(state, frame, at);
    return (!state_shows_slide(state) && mouse_point(state, frame, at)) || is_on_new_cell ||
           state->shows_pointer;
}

void controls_press(Controls *controls, Point at) {
    controls->state->is_hovering = false;
    controls->is_pressed = true;
    controls->is_dragging = false;
    controls->pressed_at = controls->dragged_to = at;
}

bool controls_drag(Controls *controls, Frame *frame, Point at) {
    State *state = controls->state;
    Point moved = {at.x - controls->dragged_to.x, at.y - controls->dragged_to.y};
    state->pointer = at;
    controls->is_dragging |=
        controls->is_pressed && hypotf(moved.x, moved.y) > DRAG_PIXELS * MAX(frame->draw.scale, 1);
    if (!controls->is_dragging)
        return state->shows_pointer;
    controls->dragged_to = at;
    return explore_if(controls, mouse_drag(state, frame, controls->pressed_at, at, moved)) ||
           state->shows_pointer;
}

bool controls_release(Controls *controls, const Frame *frame, Point at) {
    bool is_click = controls->is_pressed && !controls->is_dragging;
    controls->is_pressed = controls->is_dragging = false;
    return is_click && explore_if(controls, mouse_click(controls->state, frame, at));
}

bool controls_zoom(Controls *controls, Frame *frame, Point at, double factor) {
    return explore_if(controls, mouse_zoom(controls->state, frame, at, factor));
}

void controls_play(Controls *controls) {
    double now = clock_seconds();
    int elapsed =
        controls->played_to > 0 ? (int)lround(1000 * MIN(now - controls->played_to, 1)) : 0;
    controls->played_to = state_play(controls->state, elapsed) ? now : 0;
}

char *controls_title(const Controls *controls) {
    const Presentation *presentation = controls->presentation;
    if (!presentation || controls->state->is_exploring)
        return text_mend(options_command(controls->state));
    char *title;
    size_t size;
    FILE *stream = open_memstream(&title, &size);
    fputs("warpglass lesson", stream);
    arguments_write_word(stream, presentation->name);
    fprintf(stream, " --page %d", presentation->page + 1);
    fclose(stream);
    return text_mend(title);
}
