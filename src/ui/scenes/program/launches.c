// Tracks which of a program's launches is shown, and which the view is waiting to have captured.
#include "ui/scenes/program/program.h"

#include "ui/views/views.h"

// The next of the launches that a page holds, forwards or back, going round at the ends.
static int next_stored(const Capture *capture, int64_t now, int change) {
    int count = capture->stored.count;
    int at = 0;
    while (at + 1 < count && capture->stored.items[at] < now)
        at++;
    return capture->stored.items[(at + count + change) % count];
}

bool program_next_launch(SceneState *shown, int change, Error *error) {
    const Capture *capture = program_capture_of(&shown->settings);
    int *wanted = &shown->wanted_launch;
    int count = capture->launch_count;
    int64_t now = *wanted ? *wanted : capture->record.number;
    *wanted = capture->stored.count ? next_stored(capture, now, change)
                                    : (int)((now - 1 + count + change) % count + 1);
    shown->element = *wanted == now ? shown->element : (ElementRef){0};
    return *wanted != now || error_set(error, ERROR_NOT_APPLICABLE, "the %s has only this launch",
                                       count > 1 ? "page" : "program");
}

bool program_select_launch(SceneState *state, int launch, Error *error) {
    const Capture *capture = program_capture_of(&state->settings);
    if (!capture_can_show(capture, launch))
        return error_set(error, ERROR_NOT_APPLICABLE, "launch %d is not in this page", launch);
    state->wanted_launch = launch == capture->record.number ? 0 : launch;
    return true;
}

int program_view_needs(const SceneState *shown, bool *is_compared) {
    const Capture *capture = program_capture_of(&shown->settings);
    const ProgramState *own = program_shown(shown);
    *is_compared = capture && !shown->wanted_launch;
    if (!*is_compared)
        return capture ? shown->wanted_launch : 0;
    if (shown->view != &compare_view || own->compared)
        return 0;
    return own->against ? own->against : capture_default_compared(capture);
}

void program_view_take(SceneState *shown, const Capture *capture, bool is_compared) {
    ProgramState *own = program_state(shown);
    const Capture *old = program_capture_of(&shown->settings);
    own->compared = is_compared ? capture : NULL;
    if (is_compared)
        return;
    if (old && old->record.number != capture->record.number)
        shown->cursor = (StepCursor){.grain = shown->cursor.grain, .step = 1};
    if (old && strcmp(old->kernel, capture->kernel) != 0)
        shown->pointing = POINT_DEFAULT;
    shown->settings.capture = capture;
    if (shown->wanted_launch == capture->record.number ||
        shown->wanted_launch > capture->launch_count)
        shown->wanted_launch = 0;
    if (shown->view == &compare_view && capture->launch_count < 2)
        shown->view = &result_view;
    state_fit_to_launch(shown);
}

bool program_view_catch_up(SceneState *shown, CaptureCache *captures, Error *error) {
    bool is_compared;
    for (int launch; (launch = program_view_needs(shown, &is_compared));) {
        const Capture *capture =
            capture_cache_get(captures, &program_capture_of(&shown->settings)->spec, launch, error);
        if (!capture)
            return false;
        program_view_take(shown, capture, is_compared);
    }
    return true;
}
