#include "ui/options/focus_options.h"

#include "base/values.h"
#include "ui/state/cursor.h"
#include "ui/views/views.h"

#include <ctype.h>
#include <math.h>

// The first are in the order of CardKind.
static const char *const panel_names[] = {"source",  "thread", "counts", "timeline",
                                          "picture", "all",    NULL};

// A name that is not a buffer's may be a shared array's, which only a run can tell.
bool option_read_element(Request *request, const char *value, Error *error) {
    SceneState *view = state_scene(&request->state);
    if (!element_ref_read(&view->element, value, error))
        return false;
    Plan plan = settings_plan(&view->settings);
    int buffer = plan_find_buffer(&plan, view->element.array);
    view->view = view->view == &result_view ? &element_view : view->view;
    return buffer < 0 || element_ref_index(&view->element, plan_buffer_shape(&plan.buffers[buffer]),
                                           &(int64_t){0}, error);
}

Text option_write_element(const State *state) {
    const SceneState *view = state_shown(state);
    return view->view->follows_element ? element_ref_write(&view->element) : (Text){0};
}

// index = "x=" number ("," letter "=" number)* | number ("," number)*
static bool read_index(const char *value, Dim3 size, int64_t *number, Error *error) {
    const int ends[] = {size.x, size.y, size.z};
    double at[3] = {0};
    Text named = {0};
    for (int i = 0; isdigit((unsigned char)*value) && i < 3; i++) {
        int length = (int)strcspn(value, ",");
        text_append(&named, "%s%c=%.*s", i ? "," : "", "xyz"[i], length, value);
        value += length + (value[length] && value[length + 1]);
    }
    text_append(&named, "%s%s", *named.s && *value ? "," : "", value);
    if (!values_named(named.s, "xyz", at, error))
        return false;
    for (int i = 0; i < 3; i++)
        if (at[i] < 0 || at[i] >= ends[i] || at[i] != floor(at[i]))
            return error_set(error, ERROR_BAD_VALUE, "%c must be a whole number from 0 to %d",
                             "xyz"[i], ends[i] - 1);
    *number = dim3_linear((Dim3){(int)at[0], (int)at[1], (int)at[2]}, size);
    return true;
}

static bool select_by_index(Request *request, const char *value, bool is_block, Error *error) {
    SceneState *view = state_scene(&request->state);
    Plan plan = settings_plan(&view->settings);
    const Launch *launch = plan_main_launch(&plan);
    LaunchThread at = cursor_thread(view);
    int64_t number = 0;
    if (!read_index(value, is_block ? launch->grid : launch->block, &number, error))
        return false;
    cursor_select(view, is_block
                            ? (LaunchThread){.block = number, .thread = at.thread}
                            : (LaunchThread){.block = MAX(at.block, 0), .thread = (int)number});
    return true;
}

bool option_read_block_idx(Request *request, const char *value, Error *error) {
    return select_by_index(request, value, true, error);
}

bool option_read_thread_idx(Request *request, const char *value, Error *error) {
    return select_by_index(request, value, false, error);
}

bool option_read_lines(Request *request, const char *value, Error *error) {
    SceneState *view = state_scene(&request->state);
    int count = 0;
    for (const char *line = source_kernel(&view->settings).text; *line; line = text_next_line(line))
        count++;
    return values_range(value, count, &view->first_line, &view->last_line, error);
}

Text option_write_lines(const State *state) {
    const SceneState *view = state_shown(state);
    return view->last_line ? text_format("%d-%d", view->first_line, view->last_line) : (Text){0};
}

bool option_read_panels(Request *request, const char *value, Error *error) {
    unsigned shown = 0;
    do {
        value += strspn(value, " ");
        int length = (int)strcspn(value, ", ");
        int index;
        if (!values_choice(text_format("%.*s", length, value).s, panel_names, &index, error))
            return false;
        shown |= index > CARD_KINDS ? ALL_CARDS : 1U << index;
        value += length + strspn(value + length, ", ");
    } while (*value);
    request->state.hidden_cards = ALL_CARDS & ~shown;
    return true;
}

Text option_write_panels(const State *state) {
    Text text = text_format("%s", state->hidden_cards ? panel_names[CARD_KINDS] : "");
    for (int i = 0; state->hidden_cards && i < CARD_KINDS; i++)
        if (!(state->hidden_cards >> i & 1))
            text_append(&text, ",%s", panel_names[i]);
    return text;
}
