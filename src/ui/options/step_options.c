#include "ui/options/step_options.h"

#include "analysis/replay/replay.h"
#include "base/values.h"
#include "ui/state/cursor.h"
#include "ui/views/views.h"

#include <strings.h>

enum { MOST_BUGS = 8, MOST_VIEWS = 16, MOST_FINDINGS = 1000 };

static void list_bugs(const Scene *scene, const char **names) {
    for (int i = 0; scene->bugs[i].name; i++)
        names[i] = scene->bugs[i].name;
}

Text bug_names(const Scene *scene) {
    const char *names[MOST_BUGS + 1] = {0};
    list_bugs(scene, names);
    return values_format_choices(names);
}

bool option_read_break(Request *request, const char *value, Error *error) {
    const Scene *scene = state_scene(&request->state)->settings.scene;
    const char *names[MOST_BUGS + 1] = {0};
    int index = 0;
    if (!scene_must_have_bugs(request->state.table, scene, error))
        return false;
    list_bugs(scene, names);
    bool known = values_choice(value, names, &index, error);
    state_scene(&request->state)->settings.bug = index + 1;
    return known;
}

bool option_read_view(Request *request, const char *value, Error *error) {
    const SceneTable *table = request->state.table;
    const char *names[MOST_VIEWS + 1] = {0};
    for (int i = 0; i < MOST_VIEWS && views_at(table, i); i++)
        names[i] = views_at(table, i)->name;
    int index = 0;
    return values_choice(value, names, &index, error) &&
           views_open(&request->state, views_at(table, index), error);
}

// An option about steps opens the step view, unless another view was asked for.
static SceneState *stepped_view(Request *request) {
    SceneState *view = state_scene(&request->state);
    view->view = view->view == &result_view ? &step_view : view->view;
    return view;
}

bool option_read_by(Request *request, const char *value, Error *error) {
    int index = 0;
    bool known = values_choice(value, grain_names, &index, error);
    stepped_view(request)->cursor.grain = (Grain)index;
    return known;
}

bool option_read_step(Request *request, const char *value, Error *error) {
    SceneState *view = stepped_view(request);
    bool is_numbered = view->view->steps == STEPS_NUMBERED;
    if (!view_must_have_steps(view->view, error))
        return false;
    if (strcasecmp(value, "last") == 0)
        return cursor_queue(view, MOVE_TO_PLACE, PLACES, error);
    return values_whole(value, !is_numbered, REPLAY_MOST_TICKS,
                        is_numbered ? &view->cursor.numbered_step : &view->cursor.step, error) ||
           error_set(error, error->code, "%s, or last", error->message);
}

bool option_read_line(Request *request, const char *value, Error *error) {
    SceneState *view = stepped_view(request);
    int line;
    if (!view_steps_a_block(view->view))
        return error_set(error, ERROR_NOT_APPLICABLE, "that needs the step view or the warp view");
    return values_whole(value, 1, INT_MAX, &line, error) &&
           cursor_queue(view, MOVE_TO_LINE, -line, error);
}

static const char *const block_orders[] = {"ascending", "descending", "scattered", NULL};
static const char *const warp_orders[] = {"together", "apart", NULL};

bool option_read_block_order(Request *request, const char *value, Error *error) {
    int index = 0;
    bool known = values_choice(value, block_orders, &index, error);
    state_scene(&request->state)->block_order = (BlockOrder)index;
    return known;
}

bool option_read_warp_order(Request *request, const char *value, Error *error) {
    int index = 0;
    bool known = values_choice(value, warp_orders, &index, error);
    state_scene(&request->state)->warp_order = (WarpOrder)index;
    return known;
}

Text option_write_block_order(const State *state) {
    BlockOrder order = state_shown(state)->block_order;
    return text_format("%s", order ? block_orders[order] : "");
}

Text option_write_warp_order(const State *state) {
    WarpOrder order = state_shown(state)->warp_order;
    return text_format("%s", order ? warp_orders[order] : "");
}

bool option_read_finding(Request *request, const char *value, Error *error) {
    SceneState *view = state_scene(&request->state);
    view->view = &step_view;
    return values_whole(value, 1, MOST_FINDINGS, &view->cursor.finding, error) &&
           cursor_queue(view, MOVE_TO_FINDING, view->cursor.finding, error);
}

// Returns the scene's state if the command needs --view and --step. Returns NULL in the result
// view, and at a finding, because --finding implies both the view and the step.
static const SceneState *stepping(const State *state) {
    const SceneState *view = &state->scenes[state->scene];
    return view->view == &result_view || view->cursor.finding ? NULL : view;
}

Text option_write_break(const State *state) {
    const Bug *bug = settings_bug(&state->scenes[state->scene].settings);
    return text_format("%s", bug ? bug->name : "");
}

Text option_write_view(const State *state) {
    return text_format("%s", stepping(state) ? stepping(state)->view->name : "");
}

Text option_write_by(const State *state) {
    const SceneState *view = stepping(state);
    return text_format("%s", view && view_steps_a_block(view->view) && view->cursor.grain
                                 ? grain_names[view->cursor.grain]
                                 : "");
}

Text option_write_step(const State *state) {
    const SceneState *view = stepping(state);
    int step = !view || view->view->steps == STEPS_NONE ? 0
               : view->view->steps == STEPS_NUMBERED    ? view->cursor.numbered_step
                                                        : view->cursor.step;
    return step ? text_format("%d", step) : (Text){0};
}

Text option_write_finding(const State *state) {
    int finding = state->scenes[state->scene].cursor.finding;
    return finding ? text_format("%d", finding) : (Text){0};
}
