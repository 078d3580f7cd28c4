// These options open a *view*, which is one way to look at a launch, and move the cursor in it. The
// *cursor* is where the user stands in a launch: a selected thread, and a step of its block's run.
// A *finding* is an error or a warning from the checks, such as a race. Each option_read_NAME
// stores the value of --NAME, and each option_write_NAME returns that value for a command line, or
// empty text to leave the option out.
//
// No block has been run yet when options are read, so nobody knows which step is the last, or where
// a line or a finding comes. An option that asks for one of those queues a move of the cursor, as a
// key does. The move is made when the first frame is drawn.
#include "ui/options/step_options.h"

#include "analysis/replay/replay.h"
#include "base/values.h"
#include "ui/options/launch_options.h"
#include "ui/state/cursor.h"
#include "ui/views/views.h"

#include <strings.h>

enum { MOST_VIEWS = 16, MOST_FINDINGS = 1000 };

// An option about steps opens the step view, unless another view was asked for.
static SceneState *open_for_stepping(State *state) {
    SceneState *shown = state_scene(state);
    if (shown->view == &result_view)
        shown->view = &step_view;
    return shown;
}

// Says whether a command must spell out the view and the step. It need not for the result view,
// which is the default, nor at a finding, since --finding implies both.
static bool must_name_view(const SceneState *shown) {
    return shown->view != &result_view && !shown->cursor.finding;
}

bool option_read_view(State *state, const char *value, Error *error) {
    const char *names[MOST_VIEWS + 1] = {0};
    for (int i = 0; i < MOST_VIEWS && views_at(state->table, i); i++)
        names[i] = views_at(state->table, i)->name;

    int index = 0;
    return values_choice(value, names, &index, error) &&
           views_open(state, views_at(state->table, index), error);
}

Text option_write_view(const State *state) {
    const SceneState *shown = state_shown(state);
    return must_name_view(shown) ? text_format("%s", shown->view->name) : (Text){0};
}

// --by sets the *grain*, which is the size of a step.
bool option_read_by(State *state, const char *value, Error *error) {
    int grain = 0;
    if (!values_choice(value, grain_names, &grain, error))
        return false;

    open_for_stepping(state)->cursor.grain = (Grain)grain;
    return true;
}

Text option_write_by(const State *state) {
    const SceneState *shown = state_shown(state);
    if (!must_name_view(shown) || !view_steps_a_block(shown->view) || !shown->cursor.grain)
        return (Text){0};
    return text_format("%s", grain_names[shown->cursor.grain]);
}

bool option_read_step(State *state, const char *value, Error *error) {
    SceneState *shown = open_for_stepping(state);
    if (!view_must_have_steps(shown->view, error))
        return false;
    if (strcasecmp(value, "last") == 0)
        return cursor_queue(shown, MOVE_TO_PLACE, PLACES, error); // the end of the timeline

    // A view that numbers its own steps counts them from 0.
    bool is_numbered = shown->view->steps == STEPS_NUMBERED;
    int first = is_numbered ? 0 : 1;
    int *step = is_numbered ? &shown->cursor.numbered_step : &shown->cursor.step;
    if (!values_whole(value, first, REPLAY_MOST_TICKS, step, error))
        return error_set(error, error->code, "%s, or last", error->message);
    return true;
}

Text option_write_step(const State *state) {
    const SceneState *shown = state_shown(state);
    if (!must_name_view(shown) || shown->view->steps == STEPS_NONE)
        return (Text){0};

    bool is_numbered = shown->view->steps == STEPS_NUMBERED;
    int step = is_numbered ? shown->cursor.numbered_step : shown->cursor.step;
    return step ? text_format("%d", step) : (Text){0};
}

bool option_read_line(State *state, const char *value, Error *error) {
    SceneState *shown = open_for_stepping(state);
    if (!view_steps_a_block(shown->view))
        return error_set(error, ERROR_NOT_APPLICABLE, "that needs the step view or the warp view");

    int line = 0;
    if (!values_whole(value, 1, INT_MAX, &line, error))
        return false;
    // With a negative line, the move may stay on the step that is shown, if that is on the line.
    return cursor_queue(shown, MOVE_TO_LINE, -line, error);
}

bool option_read_finding(State *state, const char *value, Error *error) {
    SceneState *shown = state_scene(state);
    shown->view = &step_view;
    return values_whole(value, 1, MOST_FINDINGS, &shown->cursor.finding, error) &&
           cursor_queue(shown, MOVE_TO_FINDING, shown->cursor.finding, error);
}

Text option_write_finding(const State *state) {
    int finding = state_shown(state)->cursor.finding;
    return finding ? text_format("%d", finding) : (Text){0};
}

// Fails unless there is something to play. The result view plays the change of the inputs with
// time, and any other view plays its steps.
static bool must_be_playable(const SceneState *shown, Error *error) {
    if (!view_must_have_steps(shown->view, error))
        return false;
    return shown->view != &result_view || launch_options_must_drift(shown->settings.scene, error);
}

bool option_read_play(State *state, const char *value, Error *error) {
    (void)value;
    state->is_playing = true;
    return must_be_playable(state_shown(state), error);
}

Text option_write_play(const State *state) {
    Error ignored;
    bool plays = state->is_playing && must_be_playable(state_shown(state), &ignored);
    return plays ? text_format("on") : (Text){0};
}
