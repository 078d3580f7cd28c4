#include "scenes/step_keys.h"

#include "program/capture.h"
#include "scenes/cursor.h"
#include "scenes/keys.h"
#include "scenes/speeds.h"

#include <ctype.h>

bool step_check_view(View view, Error *error) {
    return view < VIEW_LADDER || error_set(error, ERROR_NOT_APPLICABLE, "this view has no steps");
}

static bool may_compare(const Settings *settings, Error *error) {
    const Scene *scene = scene_get(settings->scene);
    Settings pair[2];
    if (settings->capture)
        return settings->capture->launch_count > 1 ||
               error_set(error, ERROR_NOT_APPLICABLE,
                         "the program has no other launch to compare with");
    if (scene->plain == scene->better)
        return error_set(error, ERROR_NOT_APPLICABLE, "this scene has no two kernels to compare");
    if (settings->bug)
        return error_set(error, ERROR_NOT_APPLICABLE, "only sound kernels are compared");
    if (settings_have_own_block(settings))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "this kernel is compared in the ladder; V opens it");
    if (!compared_pair(settings, pair))
        return settings_check(&pair[1], error);
    return true;
}

bool step_open_view(State *state, View wanted, Error *error) {
    SceneState *view = state_scene(state);
    const Scene *scene = scene_get(state->scene);
    if (wanted >= VIEW_LADDER && (state->scene != SCENE_MATMUL || view->settings.bug))
        return error_set(error, ERROR_NOT_APPLICABLE, "that view is of matmul's sound kernels");
    if (wanted == VIEW_COMPARE && !may_compare(&view->settings, error))
        return false;
    if (wanted == VIEW_HOST && !scene->host_source)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "the host's part is shown in the vector scene");
    if (view->pointing == POINT_HOVERED && wanted != VIEW_RESULT)
        view->pointing = POINT_PINNED;
    state->is_playing &= wanted == view->view;
    view->view = wanted;
    return true;
}

bool step_keys_view(State *state, int key, Error *error) {
    View now = state_scene(state)->view, wanted = key == 's'   ? VIEW_STEP
                                                  : key == 'w' ? VIEW_WARP
                                                  : key == 'h' ? VIEW_HOST
                                                  : key == 'V' ? VIEW_LADDER
                                                  : key == 'W' ? VIEW_SWEEP
                                                               : VIEW_COMPARE;
    state_scene(state)->cursor.finding = 0;
    return step_open_view(state,
                          wanted != now      ? wanted
                          : now == VIEW_WARP ? VIEW_STEP
                                             : VIEW_RESULT,
                          error) &&
           (wanted != VIEW_WARP || cursor_queue(state_scene(state), MOVE_NOWHERE, 0, error));
}

bool step_keys_play(State *state, int key, Error *error) {
    (void)key;
    SceneState *view = state_scene(state);
    if (!step_check_view(view->view, error))
        return false;
    bool drifts = scene_get(state->scene)->drifts && !view->settings.bug;
    if (view->view == VIEW_RESULT && !drifts) {
        step_open_view(state, VIEW_STEP, error);
        state->is_playing = false;
    }
    state->is_playing = !state->is_playing;
    state->milliseconds_in_step = 0;
    return view->view == VIEW_RESULT || !state->is_playing ||
           cursor_queue(view, MOVE_REWIND, 0, error);
}

// In the ladder and the sweep, the arrows choose a rung or a tile.
static bool choose_launch(SceneState *view, int key, Error *error) {
    Settings *settings = &view->settings;
    bool is_ladder = view->view == VIEW_LADDER;
    int count = is_ladder ? SPEEDS_RUNGS : SPEEDS_TILES, now = speeds_place_of(settings, is_ladder);
    int change = key == KEY_RIGHT || key == KEY_DOWN ? 1 : -1;
    int place = key == KEY_HOME || now < 0 ? 0 : now + change;
    place = key == KEY_END ? count - 1 : place;
    if (place < 0 || place == count)
        return error_set(error, ERROR_NOT_APPLICABLE, "there are no more that way");
    Settings chosen =
        is_ladder ? speeds_rung(place, settings->size) : speeds_tile(place + 1, settings->size);
    settings->kernel = chosen.kernel;
    settings->block = chosen.block;
    return true;
}

bool step_keys_move(State *state, int key, Error *error) {
    SceneState *view = state_scene(state);
    if (view->view >= VIEW_LADDER)
        return choose_launch(view, key, error);
    bool opens = view->view == VIEW_RESULT;
    if (opens)
        step_open_view(state, VIEW_STEP, error);
    state->is_playing = false;
    if (key == KEY_HOME || key == KEY_END)
        return cursor_queue(view, MOVE_TO_PLACE, key == KEY_END ? PLACES : 0, error);
    return cursor_queue(view, opens ? MOVE_NOWHERE : MOVE_BY, key == KEY_RIGHT ? 1 : -1, error);
}

bool step_keys_grain(State *state, int key, Error *error) {
    SceneState *view = state_scene(state);
    if (view->view >= VIEW_LADDER)
        return choose_launch(view, key, error);
    if (view->view >= VIEW_COMPARE)
        return error_set(error, ERROR_NOT_APPLICABLE, "this view has one size of step");
    if (view->view == VIEW_RESULT)
        step_open_view(state, VIEW_STEP, error);
    return cursor_queue(view, MOVE_GRAIN, key == KEY_DOWN ? 1 : -1, error);
}

bool step_keys_select(State *state, int key, Error *error) {
    SceneState *view = state_scene(state);
    Settings correct = settings_without_bug(&view->settings);
    Plan plan = settings_plan(&correct);
    const Launch *launch = plan_main_launch(&plan);
    LaunchThread at = launch_thread_at(launch, cursor_cell(view));
    bool is_block = tolower(key) == 'j';
    int64_t count = is_block ? dim3_volume(launch->grid) : dim3_warps(launch->block);
    int64_t change = islower(key) ? 1 : count - 1;
    if (count == 1)
        return error_set(error, ERROR_NOT_APPLICABLE, "there is only one %s",
                         is_block ? "block" : "warp in a block");
    if (is_block)
        at.block = (at.block + change) % count;
    else
        at.thread = (int)MIN((at.thread + change * WARP_SIZE) % (count * WARP_SIZE),
                             dim3_volume(launch->block) - 1);
    view->point = launch_cell_of(launch, at);
    view->pointing = POINT_PINNED;
    view->cursor.finding = 0;
    return true;
}

// Goes round the faults that this kernel can have, and none.
bool step_keys_break(State *state, int key, Error *error) {
    Settings *settings = &state_scene(state)->settings;
    const Bug *bugs = scene_get(state->scene)->bugs;
    if (!bugs)
        return error_set(error, ERROR_NOT_APPLICABLE, "only matmul can be broken");
    if (settings_have_own_block(settings))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "this kernel has no faulty copies; t goes to one that has");
    int count = 1;
    while (bugs[count - 1].name)
        count++;
    do
        settings->bug = (settings->bug + (key == 'e' ? 1 : count - 1)) % count;
    while (settings->bug && !settings_check(settings, error));
    return step_open_view(state, VIEW_RESULT, error);
}

bool step_keys_offer(State *state, int key, Error *error) {
    (void)key;
    Settings *settings = &state_scene(state)->settings;
    if (!settings->bug)
        return error_set(error, ERROR_NOT_APPLICABLE, "the kernel is not broken; e breaks it");
    *settings = settings_harmful(settings);
    return true;
}

bool step_keys_finding(State *state, int key, Error *error) {
    (void)key;
    SceneState *view = state_scene(state);
    step_open_view(state, VIEW_STEP, error);
    state->is_playing = false;
    return cursor_queue(view, MOVE_TO_FINDING, ++view->cursor.finding, error);
}
