// The window and the web page both send their keys and pointer events here. Most events are passed
// straight on to ui/input. This file adds what takes more than one event to know: whether a press
// is a click or a drag, and how much time has passed between two frames.
//
// A user who changes the picture with the pointer is *exploring*: what is on the screen is then no
// longer the lesson's slide as it was written.
//
// A *presentation* is an open lesson. The pointer's functions take pixels, and return whether to
// draw again. That is always so while `shows_pointer` has a ring drawn round the pointer.
#include "frontends/controls.h"

#include "base/clock.h"
#include "ui/input/mouse.h"
#include "ui/options/arguments.h"
#include "ui/options/command.h"
#include "ui/state/playing.h"

#include <math.h>

// A press becomes a drag once it has moved this far. On a screen of over 1080 lines it is further.
enum { DRAG_PIXELS = 4 };

// However late a frame is, playing moves on by no more than this.
enum { LONGEST_FRAME_SECONDS = 1 };

// Applies a key to the lesson, or else to the state. Returns what is left for the front end to do.
KeyEffect controls_key(Controls *controls, int key) {
    controls->state->is_hovering = false;
    if (controls->presentation && presentation_key(controls->presentation, key, controls->state))
        return EFFECT_NONE;
    return keys_apply(controls->state, key);
}

// Notes that the user is exploring, if the pointer has changed the picture. Returns `has_changed`.
static bool explore_if(Controls *controls, bool has_changed) {
    if (has_changed)
        controls->state->is_exploring = true;
    return has_changed;
}

bool controls_hover(Controls *controls, const Frame *frame, Point at) {
    State *state = controls->state;
    bool has_new_tip = mouse_hover(state, frame, at);

    // A slide keeps its own selection while the presenter points at it.
    bool has_new_selection = !state_shows_slide(state) && mouse_point(state, frame, at);
    return has_new_tip || has_new_selection || state->shows_pointer;
}

void controls_press(Controls *controls, Point at) {
    controls->state->is_hovering = false;
    controls->is_pressed = true;
    controls->is_dragging = false;
    controls->pressed_at = at;
    controls->dragged_to = at;
}

bool controls_drag(Controls *controls, Frame *frame, Point at) {
    State *state = controls->state;
    state->pointer = at;

    Point moved = {at.x - controls->dragged_to.x, at.y - controls->dragged_to.y};
    bool is_far = hypotf(moved.x, moved.y) > DRAG_PIXELS * MAX(frame->draw.scale, 1);
    if (controls->is_pressed && is_far)
        controls->is_dragging = true;
    if (!controls->is_dragging)
        return state->shows_pointer;

    controls->dragged_to = at;
    bool has_changed = mouse_drag(state, frame, controls->pressed_at, at, moved);
    return explore_if(controls, has_changed) || state->shows_pointer;
}

bool controls_release(Controls *controls, const Frame *frame, Point at) {
    bool is_click = controls->is_pressed && !controls->is_dragging;
    controls->is_pressed = false;
    controls->is_dragging = false;
    return is_click && explore_if(controls, mouse_click(controls->state, frame, at));
}

bool controls_zoom(Controls *controls, Frame *frame, Point at, double factor) {
    return explore_if(controls, mouse_zoom(controls->state, frame, at, factor));
}

// Moves whatever is playing on to the present time. `played_to` is 0 while nothing plays.
void controls_play(Controls *controls) {
    double now = clock_seconds();
    double elapsed = controls_are_playing(controls) ? now - controls->played_to : 0;
    int milliseconds = (int)lround(1000 * MIN(elapsed, LONGEST_FRAME_SECONDS));
    controls->played_to = state_play(controls->state, milliseconds) ? now : 0;
}

// Returns the command that opens a lesson at its present page. The caller frees it.
static char *lesson_command(const Presentation *presentation) {
    char *command;
    size_t size;
    FILE *stream = open_memstream(&command, &size);
    fputs("warpglass lesson", stream);
    arguments_write_word(stream, presentation->name);
    fprintf(stream, " --page %d", presentation->page + 1);
    fclose(stream);
    return command;
}

// Returns the command that opens the present picture again, which the caller frees.
char *controls_title(const Controls *controls) {
    bool shows_slide = controls->presentation && !controls->state->is_exploring;
    char *command =
        shows_slide ? lesson_command(controls->presentation) : options_command(controls->state);
    return text_mend(command); // a file's name need not be valid UTF-8
}
