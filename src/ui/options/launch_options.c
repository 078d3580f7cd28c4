// These options change the *settings*, which say what is launched, of the *scene* (a subject such
// as matmul) that is shown. Each reader checks only its own value. Whether the settings fit
// together is checked once, when all of them have been read. Each writer gives the shortest text
// that reads back as the same setting.
//
// Each option_read_NAME stores the value of --NAME, and each option_write_NAME returns that value
// for a command line, or empty text to leave the option out.
#include "ui/options/launch_options.h"

#include "base/values.h"

#include <math.h>

enum { MOST_BUGS = 8 };

// These are in the order of Values.
static const char *const value_names[] = {"whole", "real", NULL};

bool option_read_kernel(State *state, const char *value, Error *error) {
    Settings *settings = &state_scene(state)->settings;
    int kernel = 0;
    if (!values_choice(value, settings->scene->kernels, &kernel, error))
        return false;

    settings_choose_kernel(settings, kernel);
    return true;
}

Text option_write_kernel(const State *state) {
    const Settings *settings = &state_shown(state)->settings;
    const char *const *names = settings->scene->kernels;
    return values_count(names) > 1 ? text_format("%s", names[settings->kernel]) : (Text){0};
}

bool option_read_block(State *state, const char *value, Error *error) {
    Settings *settings = &state_scene(state)->settings;
    int sides = values_sides(value, &settings->block, error);
    if (sides == 0)
        return false;

    if (sides == 1 && scene_for_block(settings)->has_square_blocks)
        settings->block.y = settings->block.x;
    return settings_may_choose_block(settings, error) && sim_check_block(settings->block, error);
}

Text option_write_block(const State *state) {
    const Settings *settings = &state_shown(state)->settings;
    Dim3 block = settings->block;
    if (settings_have_own_block(settings))
        return (Text){0};
    if (block.z > 1)
        return values_format_sides(block, 3);

    int implied_y = scene_for_block(settings)->has_square_blocks ? block.x : 1;
    return values_format_sides(block, block.y == implied_y ? 1 : 2);
}

bool option_read_size(State *state, const char *value, Error *error) {
    Settings *settings = &state_scene(state)->settings;
    const Scene *scene = settings->scene;
    int sides = values_sides(value, &settings->size, error);
    if (sides == 0)
        return false;

    if (sides == 1)
        settings->size = scene_size_of(scene, settings->size.x);
    else if (sides < scene->fewest_sides || sides > scene->most_sides)
        return error_set(error, ERROR_BAD_VALUE, "%s takes %s%s", scene->name, scene->size_syntax,
                         scene->most_sides > 1 ? ", or one number for all sides" : ", one number");
    return true;
}

Text option_write_size(const State *state) {
    const Settings *settings = &state_shown(state)->settings;
    int sides = settings->size.z > 1 ? 3 : settings->scene->fewest_sides;
    return values_format_sides(settings->size, sides);
}

bool option_read_values(State *state, const char *value, Error *error) {
    Settings *settings = &state_scene(state)->settings;
    int index = 0;
    if (!scene_must_have_values(state->table, settings->scene, error) ||
        !values_choice(value, value_names, &index, error))
        return false;

    settings->values = (Values)index;
    return true;
}

Text option_write_values(const State *state) {
    Values values = state_shown(state)->settings.values;
    return values == VALUES_WHOLE ? (Text){0} : text_format("%s", value_names[values]);
}

// The names of a scene's bugs, in a list that ends with NULL.
typedef struct {
    const char *names[MOST_BUGS + 1];
} BugNames;

static BugNames bug_names_of(const Scene *scene) {
    BugNames list = {0};
    for (int i = 0; scene->bugs[i].name; i++)
        list.names[i] = scene->bugs[i].name;
    return list;
}

Text launch_options_list_bugs(const Scene *scene) {
    BugNames bugs = bug_names_of(scene);
    return values_format_choices(bugs.names);
}

// --break puts one of the scene's deliberate bugs in the kernel.
bool option_read_break(State *state, const char *value, Error *error) {
    Settings *settings = &state_scene(state)->settings;
    if (!scene_must_have_bugs(state->table, settings->scene, error))
        return false;

    BugNames bugs = bug_names_of(settings->scene);
    int index = 0;
    if (!values_choice(value, bugs.names, &index, error))
        return false;

    settings->bug = index + 1; // 0 is the correct kernel
    return true;
}

Text option_write_break(const State *state) {
    const Bug *bug = settings_bug(&state_shown(state)->settings);
    return bug ? text_format("%s", bug->name) : (Text){0};
}

// Fails unless the scene's inputs *drift*, which is to change with time.
bool launch_options_must_drift(const Scene *scene, Error *error) {
    if (!scene->drifts)
        return error_set(error, ERROR_NOT_APPLICABLE, "nothing moves in %s", scene->name);
    return true;
}

bool option_read_time(State *state, const char *value, Error *error) {
    Settings *settings = &state_scene(state)->settings;
    double seconds = 0;
    if (!launch_options_must_drift(settings->scene, error) ||
        !values_number(value, 0, LAST_MILLISECOND / 1000.0, &seconds, error))
        return false;

    settings->milliseconds = (int)lround(1000 * seconds);
    return true;
}

// While the time runs on it is left out, or the window's title would change with every frame.
Text option_write_time(const State *state) {
    const SceneState *shown = state_shown(state);
    bool is_running_on = state->is_playing && shown->view == &result_view;
    if (shown->settings.milliseconds == 0 || is_running_on)
        return (Text){0};
    return text_format("%.7g", shown->settings.milliseconds / 1000.0);
}
