#include "scenes/state.h"

#include "scenes/cursor.h"
#include "scenes/scene.h"
#include "scenes/studies/check.h"

#include <string.h>

State state_default(void) {
    State state = {.width = 1920, .height = 1080};
    for (SceneId id = 0; id <= SCENE_PROGRAM; id++)
        state.scenes[id] = (SceneState){settings_default(id), .zoom = 1, .cursor.step = 1};
    return state;
}

Settings settings_default(SceneId id) {
    const Scene *scene = scene_get(id);
    Settings settings = {id, scene->kernel, scene->block, scene->size};
    for (int i = 0; i < MOST_SCENE_PARAMS; i++)
        settings.params[i] = scene->params[i].usual;
    return settings;
}

int state_pace(const State *state) {
    static const int by_grain[GRAIN_COUNT] = {1100, 440, 80};
    const SceneState *view = &state->scenes[state->scene];
    return view->view == VIEW_RESULT ? 40
           : view->view == VIEW_COMPARE
               ? 200
               : by_grain[view->view == VIEW_STEP ? view->cursor.grain : GRAIN_PHASE];
}

static void play_steps(State *state, int milliseconds) {
    SceneState *view = state_scene(state);
    state->milliseconds_in_step += view->cursor.move_count ? 0 : milliseconds;
    if (state->milliseconds_in_step < state_pace(state))
        return;
    state->milliseconds_in_step = 0;
    cursor_queue(view, MOVE_BY, 1, &(Error){0});
}

bool state_play(State *state, int milliseconds) {
    if (!state->is_playing || state->is_blank || state->shows_help || state->shows_picker ||
        state_scene(state)->view >= VIEW_LADDER)
        return false;
    if (state_scene(state)->view != VIEW_RESULT) {
        play_steps(state, milliseconds);
        return true;
    }
    if (!scene_get(state->scene)->drifts || state_scene(state)->settings.bug)
        return false;
    int *time = &state_scene(state)->settings.milliseconds;
    *time = (*time + milliseconds) % (LAST_MILLISECOND + 1);
    return true;
}

bool settings_equal(const Settings *a, const Settings *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

Settings settings_at_time_zero(const Settings *settings) {
    Settings at_zero = *settings;
    at_zero.milliseconds = 0;
    return at_zero;
}

Settings settings_without_bug(const Settings *settings) {
    Settings correct = *settings;
    correct.bug = 0;
    return correct;
}

Settings state_pictured(const State *state, bool is_gpu) {
    const SceneState *view = &state->scenes[state->scene];
    Settings pictured = settings_without_bug(&view->settings);
    pictured.inputs_only = view->view == VIEW_RESULT
                               ? scene_get(state->scene)->underlying != NULL
                               : view->view >= VIEW_LADDER || pictured.capture ||
                                     (!is_gpu && check_quick_sample(&pictured));
    return pictured;
}
