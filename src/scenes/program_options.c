#include "scenes/program_options.h"

#include "device/occupancy.h"
#include "program/shapes.h"
#include "scenes/values.h"

#include <strings.h>

bool option_read_profile(Request *request, const char *value, Error *error) {
    request->has_profile = strcasecmp(value, "auto") != 0;
    return !request->has_profile ||
           values_choice(value, occupancy_profile_names, &request->program.profile, error);
}

bool option_read_nvcc(Request *request, const char *value, Error *error) {
    request->program.nvcc = text_format("%s", value);
    return strlen(value) < sizeof request->program.nvcc.s ||
           error_set(error, ERROR_OVER_LIMIT, "the path is too long");
}

bool option_read_max_steps(Request *request, const char *value, Error *error) {
    double steps = 0;
    bool fine = values_number(value, 1e4, 1e18, &steps, error);
    request->program.step_budget = (uint64_t)steps;
    return fine;
}

bool option_read_launch(Request *request, const char *value, Error *error) {
    return values_whole(value, 1, INT_MAX, &request->launch, error);
}

bool option_read_against(Request *request, const char *value, Error *error) {
    return values_whole(value, 1, INT_MAX, &state_scene(&request->state)->against, error);
}

bool option_read_shape(Request *request, const char *value, Error *error) {
    request->program.shapes = text_format("%s", value);
    return shapes_check_syntax(value, error);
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

// The usual one where no program is shown.
static const ProgramSpec *spec_of(const State *state) {
    static const ProgramSpec usual = {.profile = SPEC_USUAL_PROFILE,
                                      .step_budget = SPEC_USUAL_STEPS};
    const Capture *capture = state->scenes[state->scene].settings.capture;
    return capture ? &capture->spec : &usual;
}

static Text number_unless(int64_t number, int64_t usual) {
    return number == usual ? (Text){0} : text_format("%lld", (long long)number);
}

Text option_write_profile(const State *state) {
    int profile = spec_of(state)->profile;
    return text_format("%s", profile == SPEC_USUAL_PROFILE ? "" : occupancy_profile_names[profile]);
}

Text option_write_sample(const State *state) {
    return number_unless(spec_of(state)->sample, 0);
}

Text option_write_max_steps(const State *state) {
    return number_unless((int64_t)spec_of(state)->step_budget, SPEC_USUAL_STEPS);
}

Text option_write_launch(const State *state) {
    const Capture *capture = state->scenes[state->scene].settings.capture;
    return number_unless(capture ? capture->record.number : 0, 0);
}

Text option_write_against(const State *state) {
    return number_unless(state->scenes[state->scene].against, 0);
}

Text option_write_shape(const State *state) {
    return spec_of(state)->shapes;
}
