#include "ui/input/step_keys.h"

#include "ui/input/keys.h"
#include "ui/state/cursor.h"
#include "ui/views/views.h"

#include <assert.h>
#include <ctype.h>

bool step_keys_view(State *state, int key, Error *error) {
    SceneState *shown = state_scene(state);
    const View *view = NULL;
    // Two scenes may each have a view on one key.
    for (int i = 0; views_at(state->table, i); i++) {
        const View *other = views_at(state->table, i);
        if (other->key == key && (!view || (other->check && other->check(shown, &(Error){0}))))
            view = other;
    }
    assert(view);
    const View *closed = view->parent ? view->parent : &result_view;
    shown->cursor.finding = 0;
    return views_open(state, view == shown->view ? closed : view, error) &&
           (view->steps != STEPS_OF_ACCESSES || cursor_queue(shown, MOVE_NOWHERE, 0, error));
}

bool step_keys_play(State *state, int key, Error *error) {
    (void)key;
    SceneState *shown = state_scene(state);
    if (!view_must_have_steps(shown->view, error))
        return false;
    bool drifts = shown->settings.scene->drifts && !shown->settings.bug;
    if (shown->view == &result_view && !drifts) {
        views_open(state, &step_view, error);
        state->is_playing = false;
    }
    state->is_playing = !state->is_playing;
    state->milliseconds_in_step = 0;
    return shown->view == &result_view || !state->is_playing ||
           cursor_queue(shown, MOVE_REWIND, 0, error);
}

static Choice choice_of(int key) {
    return key == KEY_HOME                       ? CHOOSE_FIRST
           : key == KEY_END                      ? CHOOSE_LAST
           : key == KEY_RIGHT || key == KEY_DOWN ? CHOOSE_NEXT
                                                 : CHOOSE_PREVIOUS;
}

bool step_keys_move(State *state, int key, Error *error) {
    SceneState *shown = state_scene(state);
    if (shown->view->choose)
        return shown->view->choose(shown, choice_of(key), error);
    bool opens = shown->view == &result_view || shown->view == &element_view;
    if (opens)
        views_open(state, &step_view, error);
    state->is_playing = false;
    if (key == KEY_HOME || key == KEY_END)
        return cursor_queue(shown, MOVE_TO_PLACE, key == KEY_END ? PLACES : 0, error);
    return cursor_queue(shown, opens ? MOVE_NOWHERE : MOVE_BY, key == KEY_RIGHT ? 1 : -1, error);
}

bool step_keys_grain(State *state, int key, Error *error) {
    SceneState *shown = state_scene(state);
    if (shown->view->choose)
        return shown->view->choose(shown, choice_of(key), error);
    if (shown->view->steps == STEPS_NUMBERED)
        return error_set(error, ERROR_NOT_APPLICABLE, "this view has one size of step");
    if (shown->view == &result_view || shown->view == &element_view)
        views_open(state, &step_view, error);
    return cursor_queue(shown, MOVE_GRAIN, key == KEY_DOWN ? 1 : -1, error);
}

bool step_keys_select(State *state, int key, Error *error) {
    SceneState *shown = state_scene(state);
    Settings correct = settings_without_bug(&shown->settings);
    Plan plan = settings_plan(&correct);
    const Launch *launch = plan_main_launch(&plan);
    LaunchThread at = launch_thread_at(launch, cursor_cell(shown));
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
    shown->point = launch_cell_of(launch, at);
    shown->pointing = POINT_PINNED;
    shown->cursor.finding = 0;
    if (cursor_element_is_global(shown)) // it would keep the focus on its writer
        shown->element = (ElementRef){0};
    return true;
}

bool step_keys_order(State *state, int key, Error *error) {
    SceneState *shown = state_scene(state);
    Plan plan = settings_plan(&shown->settings);
    if (key == 'B' &&
        (plan_main_launch(&plan)->is_apart || dim3_volume(plan_main_launch(&plan)->grid) == 1))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "this launch is stepped with no other block's results");
    if (!view_steps_a_block(shown->view))
        views_open(state, &step_view, error);
    if (key == 'B') {
        shown->block_order = (shown->block_order + 1) % BLOCK_ORDERS;
    } else {
        shown->warp_order = shown->warp_order == WARPS_APART ? WARPS_TOGETHER : WARPS_APART;
        shown->cursor = (StepCursor){.grain = shown->cursor.grain, .step = 1};
    }
    return true;
}

// Goes through the bugs that this kernel can have, and then back to the correct kernel.
bool step_keys_break(State *state, int key, Error *error) {
    Settings *settings = &state_scene(state)->settings;
    const Bug *bugs = settings->scene->bugs;
    if (!scene_must_have_bugs(state->table, settings->scene, error))
        return false;
    if (settings_have_own_block(settings))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "this kernel has no copies with bugs; t goes to one that has");
    int count = 1;
    while (bugs[count - 1].name)
        count++;
    do
        settings->bug = (settings->bug + (key == 'e' ? 1 : count - 1)) % count;
    while (settings->bug && !settings_check(settings, error));
    return views_open(state, &result_view, error);
}

bool step_keys_offer(State *state, int key, Error *error) {
    (void)key;
    SceneState *shown = state_scene(state);
    Settings *settings = &shown->settings;
    if (shown->view->follows_element) {
        bool fine = cursor_queue(shown, MOVE_TO_WRITER, 0, error);
        shown->cursor.moves[shown->cursor.move_count - 1].view = fine ? &step_view : shown->view;
        return fine;
    }
    if (!settings->bug)
        return error_set(error, ERROR_NOT_APPLICABLE, "the kernel is not broken; e breaks it");
    *settings = settings_harmful(settings);
    return true;
}

bool step_keys_finding(State *state, int key, Error *error) {
    (void)key;
    SceneState *shown = state_scene(state);
    views_open(state, &step_view, error);
    state->is_playing = false;
    return cursor_queue(shown, MOVE_TO_FINDING, ++shown->cursor.finding, error);
}
