#include "ui/state/view.h"

const View result_view = {.name = "result", .steps = STEPS_IN_TIME, .milliseconds = 40};

bool view_must_have_steps(const View *view, Error *error) {
    return view->steps != STEPS_NONE ||
           error_set(error, ERROR_NOT_APPLICABLE, "this view has no steps");
}
