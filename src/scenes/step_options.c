#include "scenes/step_options.h"

#include "analysis/replay.h"
#include "scenes/cursor.h"
#include "scenes/step_keys.h"
#include "scenes/values.h"

#include <strings.h>

enum { MOST_BUGS = 8, MOST_FINDINGS = 1000 };

const char *const grain_names[] = {"phase", "statement", "instruction", NULL};
static const char *const view_names[] = {"result", "step",   "warp",  "compare",
                                         "host",   "ladder", "sweep", NULL};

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
    const Scene *scene = scene_get(request->state.scene);
    const char *names[MOST_BUGS + 1] = {0};
    int index = 0;
    if (!scene->bugs)
        return error_set(error, ERROR_NOT_APPLICABLE, "only matmul can be broken");
    list_bugs(scene, names);
    bool known = values_choice(value, names, &index, error);
    state_scene(&request->state)->settings.bug = index + 1;
    return known;
}

bool option_read_view(Request *request, const char *value, Error *error) {
    int index = 0;
    return values_choice(value, view_names, &index, error) &&
           step_open_view(&request->state, (View)index, error);
}

// A step is of no use in the result.
static SceneState *stepped_view(Request *request) {
    SceneState *view = state_scene(&request->state);
    view->view = view->view == VIEW_RESULT ? VIEW_STEP : view->view;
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
    bool compares = view->view >= VIEW_COMPARE;
    if (!step_check_view(view->view, error))
        return false;
    if (strcasecmp(value, "last") == 0)
        return cursor_queue(view, MOVE_TO_PLACE, PLACES, error);
    return values_whole(value, !compares, REPLAY_MOST_TICKS,
                        compares ? &view->cursor.shared_step : &view->cursor.step, error) ||
           error_set(error, error->code, "%s, or last", error->message);
}

bool option_read_finding(Request *request, const char *value, Error *error) {
    SceneState *view = state_scene(&request->state);
    view->view = VIEW_STEP;
    return values_whole(value, 1, MOST_FINDINGS, &view->cursor.finding, error) &&
           cursor_queue(view, MOVE_TO_FINDING, view->cursor.finding, error);
}

// NULL where the finding says it all.
static const SceneState *stepping(const State *state) {
    const SceneState *view = &state->scenes[state->scene];
    return view->view == VIEW_RESULT || view->cursor.finding ? NULL : view;
}

Text option_write_break(const State *state) {
    const Bug *bug = settings_bug(&state->scenes[state->scene].settings);
    return text_format("%s", bug ? bug->name : "");
}

Text option_write_view(const State *state) {
    return text_format("%s", stepping(state) ? view_names[stepping(state)->view] : "");
}

Text option_write_by(const State *state) {
    const SceneState *view = stepping(state);
    return text_format("%s", view && view->view < VIEW_COMPARE && view->cursor.grain
                                 ? grain_names[view->cursor.grain]
                                 : "");
}

Text option_write_step(const State *state) {
    const SceneState *view = stepping(state);
    int step = !view || view->view >= VIEW_LADDER ? 0
               : view->view >= VIEW_COMPARE       ? view->cursor.shared_step
                                                  : view->cursor.step;
    return step ? text_format("%d", step) : (Text){0};
}

Text option_write_finding(const State *state) {
    int finding = state->scenes[state->scene].cursor.finding;
    return finding ? text_format("%d", finding) : (Text){0};
}
