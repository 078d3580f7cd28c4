#include "ui/state/playing.h"

#include "ui/state/cursor.h"

int state_pace(const State *state) {
    static const int by_grain[GRAIN_COUNT] = {1100, 440, 80};
    const SceneState *shown = state_shown(state);
    return shown->view->milliseconds ? shown->view->milliseconds : by_grain[shown->cursor.grain];
}

static void play_steps(State *state, int milliseconds) {
    SceneState *shown = state_scene(state);
    state->milliseconds_in_step += shown->cursor.move_count ? 0 : milliseconds;
    if (state->milliseconds_in_step < state_pace(state))
        return;
    state->milliseconds_in_step = 0;
    cursor_queue(shown, MOVE_BY, 1, &(Error){0});
}

bool state_play(State *state, int milliseconds) {
    if (!state->is_playing || state->is_blank || state->shows_help || state->shows_picker ||
        state_scene(state)->view->steps == STEPS_NONE)
        return false;
    if (state_scene(state)->view->steps != STEPS_IN_TIME) {
        play_steps(state, milliseconds);
        return true;
    }
    if (!state_scene(state)->settings.scene->drifts || state_scene(state)->settings.bug)
        return false;
    int *time = &state_scene(state)->settings.milliseconds;
    *time = (*time + milliseconds) % (LAST_MILLISECOND + 1);
    return true;
}
