#include "ui/options/program_options.h"

#include "analysis/timing/occupancy.h"
#include "base/values.h"
#include "programs/capture/given_shapes.h"
#include "ui/scenes/program/program.h"

#include <ctype.h>
#include <strings.h>

bool option_read_profile(Request *request, const char *value, Error *error) {
    request->has_profile = strcasecmp(value, "auto") != 0;
    if (request->has_profile &&
        !values_choice(value, occupancy_profile_names, &request->program.profile, error))
        return false;
    state_scene(&request->state)->profile = request->has_profile ? 1 + request->program.profile : 0;
    return true;
}

bool option_read_nvcc(Request *request, const char *value, Error *error) {
    request->program.nvcc = text_format("%s", value);
    return text_fits(value, "path", error);
}

bool option_read_max_steps(Request *request, const char *value, Error *error) {
    double steps = 0;
    bool fine = values_number(value, 1e4, 1e18, &steps, error);
    request->program.step_budget = (uint64_t)steps;
    return fine;
}

bool option_read_assignment(Request *request, const char *value, Error *error) {
    request->program.assignment = text_format("%s", value);
    return text_fits(value, "path", error);
}

bool option_read_case(Request *request, const char *value, Error *error) {
    return values_whole(value, 1, INT_MAX, &request->program.case_number, error);
}

bool option_read_launch(Request *request, const char *value, Error *error) {
    request->launch_kernel = isalpha((unsigned char)*value) || *value == '_' ? value : NULL;
    return request->launch_kernel || values_whole(value, 1, INT_MAX, &request->launch, error);
}

bool option_read_shape(Request *request, const char *value, Error *error) {
    request->program.shapes = text_format("%s", value);
    return text_fits(value, "list of shapes", error) && given_shapes_check(value, error);
}

bool option_read_strict(Request *request, const char *value, Error *error) {
    (void)value, (void)error;
    request->is_strict = true;
    return true;
}

bool option_read_report(Request *request, const char *value, Error *error) {
    (void)error;
    request->report = value;
    return true;
}

bool option_read_max_sectors(Request *request, const char *value, Error *error) {
    return values_number(value, 0, 1e18, &request->most_sectors, error);
}

bool option_read_max_conflicts(Request *request, const char *value, Error *error) {
    return values_number(value, 0, 1e18, &request->most_conflicts, error);
}

bool option_read_timeout(Request *request, const char *value, Error *error) {
    return values_number(value, 0.01, 1e7, &request->timeout, error);
}

const ProgramSpec *program_options_spec(const State *state) {
    static const ProgramSpec usual = {.profile = SPEC_USUAL_PROFILE,
                                      .step_budget = SPEC_USUAL_STEPS};
    const Capture *capture = program_capture_of(&state_shown(state)->settings);
    return capture ? &capture->spec : &usual;
}

static Text number_unless(int64_t number, int64_t usual) {
    return number == usual ? (Text){0} : text_format("%lld", (long long)number);
}

Text option_write_profile(const State *state) {
    const SceneState *shown = state_shown(state);
    if (!shown->settings.capture)
        return text_format("%s", shown->profile ? occupancy_profile_names[shown->profile - 1] : "");
    int profile = program_options_spec(state)->profile;
    return text_format("%s", profile == SPEC_USUAL_PROFILE ? "" : occupancy_profile_names[profile]);
}

Text option_write_sample(const State *state) {
    return number_unless(program_options_spec(state)->sample, 0);
}

Text option_write_max_steps(const State *state) {
    return number_unless((int64_t)program_options_spec(state)->step_budget, SPEC_USUAL_STEPS);
}

Text option_write_assignment(const State *state) {
    return program_options_spec(state)->assignment;
}

Text option_write_case(const State *state) {
    return number_unless(program_options_spec(state)->case_number, 0);
}

Text option_write_launch(const State *state) {
    const Capture *capture = program_capture_of(&state_shown(state)->settings);
    return number_unless(capture ? capture->record.number : 0, 0);
}

Text option_write_shape(const State *state) {
    return program_options_spec(state)->shapes;
}

// A template may be named without its arguments.
static bool is_kernel_named(const char *kernel, const char *name) {
    size_t length = strlen(name);
    return strncmp(kernel, name, length) == 0 && (!kernel[length] || kernel[length] == '<');
}

static const Capture *capture_of_kernel(Request *request, const Capture *first, Error *error) {
    const Words *kernels = &first->kernels;
    Text names = {0};
    for (int i = 0; i < kernels->count; i++) {
        if (is_kernel_named(kernels->items[i], request->launch_kernel) &&
            capture_can_show(first, i + 1))
            return capture_cache_get(request->context.captures, &first->spec, i + 1, error);
        int earlier = 0;
        while (strcmp(kernels->items[earlier], kernels->items[i]) != 0)
            earlier++;
        if (earlier == i)
            text_append(&names, "%s%s", i ? ", " : "", kernels->items[i]);
    }
    error_set(error, ERROR_UNKNOWN_NAME, "--launch %.80s: %s only %.300s", request->launch_kernel,
              kernels->count < first->launch_count ? "the program's first launches are of"
                                                   : "the program launches",
              names.s);
    return NULL;
}

bool program_options_show(Request *request, const ProgramSpec *spec, Error *error) {
    const Capture *capture =
        capture_cache_get(request->context.captures, spec, MAX(request->launch, 1), error);
    if (capture && request->launch_kernel)
        capture = capture_of_kernel(request, capture, error);
    else if (capture && !request->launch && capture_output_launch(capture))
        capture = capture_cache_get(request->context.captures, spec, capture_output_launch(capture),
                                    error);
    state_scene(&request->state)->settings.capture = capture;
    if (!capture || !*capture->unknown_shapes.s)
        return capture;
    Text names = {0};
    for (int i = 0; i < capture->buffer_count; i++)
        text_list(&names, i, capture->buffer_count, "and",
                  capture->buffers[i].captured->region.name);
    request->state.notice =
        text_format("--shape names %.100s, but this launch has %.300s.", capture->unknown_shapes.s,
                    *names.s ? names.s : "no buffers");
    return capture->launch_count > 1 ||
           error_set(error, ERROR_UNKNOWN_NAME, "%s", request->state.notice.s);
}

bool program_options_catch_up(State *state, CaptureCache *captures, Error *error) {
    return program_view_catch_up(&state->scenes[state_program_index(state)], captures, error);
}
