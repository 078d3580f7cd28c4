#include "ui/options/apply.h"

#include "base/path.h"
#include "base/values.h"
#include "ui/options/command.h"
#include "ui/options/program_options.h"
#include "ui/settings/param.h"

#include <assert.h>
#include <stdlib.h>

static bool choose_named_scene(State *state, const char *name, Error *error) {
    const char *names[MOST_SCENES] = {0};
    for (int i = 0; i < state->table->named_count; i++)
        names[i] = state->table->scenes[i]->name;
    return values_choice(name, names, &state->scene, error) ||
           error_set(error, ERROR_UNKNOWN_NAME, "there is no scene '%.80s': %s", name,
                     error->message);
}

static bool choose_scene(State *state, const Arguments *arguments, const char *name, Error *error) {
    bool has_program = arguments->program.sources.count;
    if (name && has_program)
        return error_set(error, ERROR_BAD_VALUE,
                         "'%.80s' was not expected; a program's own arguments go after --", name);
    if (has_program)
        state->scene = state_program_index(state);
    else if (!name && arguments_value(arguments, "break"))
        state->scene = scene_index(state->table, scene_find(state->table, scene_has_bugs));
    return !name || choose_named_scene(state, name, error);
}

static Path find_file(OptionContext context, const char *name) {
    return files_find(context.files, context.beside, name);
}

static bool read_option(Request *request, const Option *option, const char *value, Error *error) {
    State *state = &request->state;
    Settings *settings = &state_scene(state)->settings;
    bool is_program = state->scene == state_program_index(state);
    if (is_program && option->group & OPTIONS_SCENE_ONLY)
        return error_set(error, ERROR_NOT_APPLICABLE, "a program chooses that for itself");
    if (!is_program &&
        !(option->group & ~(unsigned)(OPTIONS_PROGRAM | OPTIONS_CAPTURE | OPTIONS_ADDS_UP)))
        return error_set(error, ERROR_NOT_APPLICABLE, "that is an option of a program, a .cu file");
    int param = param_find(settings->scene, option->name);
    if (param >= 0)
        return param_read(settings, param, value, error);
    for (int i = 0; i <= state->table->named_count; i++) {
        const Scene *scene = state->table->scenes[i];
        if (!option->read && param_find(scene, option->name) >= 0)
            return error_set(error, ERROR_NOT_APPLICABLE,
                             "that is an option of the %s scene, not of %s", scene->name,
                             settings->scene->name);
        if (scene->option.name && strcmp(scene->option.name, option->name) == 0)
            return option->group & OPTIONS_NAMES_FILE
                       ? files_read_option(request->context.files, &state->scenes[i],
                                           find_file(request->context, value).s, error)
                       : scene->option.read(&state->scenes[i], value, error);
    }
    assert(option->read); // an option without it is a parameter of some scene
    return option->read(request, value, error);
}

static bool show_program(Request *request, Error *error) {
    ProgramArgs found = program_args_copy(request->program.args);
    for (int i = 0; i < found.sources.count; i++) {
        Path path = find_file(request->context, found.sources.items[i]);
        found.sources.items[i] = arena_string(&found.arena, path.s, strlen(path.s));
    }
    ProgramSpec spec = request->program;
    spec.args = &found;
    bool fine = program_options_show(request, &spec, error);
    program_args_free(&found);
    return fine;
}

static bool finish_launch(Request *request, Error *error) {
    return request->program.args && request->context.captures
               ? show_program(request, error)
               : settings_check(&state_scene(&request->state)->settings, error);
}

bool options_apply(Request *request, const Arguments *arguments, const char *scene,
                   OptionContext context, Error *error) {
    *request = (Request){
        .state = state_default(context.scenes),
        .context = context,
        .program =
            {
                .args = arguments->program.sources.count ? &arguments->program : NULL,
                .profile = SPEC_USUAL_PROFILE,
                .step_budget = SPEC_USUAL_STEPS,
            },
        .arguments = arguments,
        .most_sectors = -1,
        .most_conflicts = -1,
    };
    if (!choose_scene(&request->state, arguments, scene, error))
        return false;
    bool has_launch = false;
    for (const Option *option = options_table(); option->name; option++) {
        const char *value = arguments->values[option - options_table()];
        // View options are checked against the launch, so finish the launch before the first of
        // them. The table lists them after the options that define the launch.
        if (option->group & OPTIONS_VIEW && !has_launch &&
            !(has_launch = finish_launch(request, error)))
            return false;
        if (value && !read_option(request, option, value, error))
            return error_set(error, error->code, "--%s%s%.80s: %s", option->name,
                             option->argument ? " " : "", value, error->message);
    }
    return options_catch_up(&request->state, context, error);
}

static bool check_line(const Arguments *arguments, unsigned groups, OptionContext context,
                       Error *error) {
    bool has_program = arguments->program.sources.count;
    const Option *outside = arguments_outside(
        arguments, groups | (has_program ? OPTIONS_PROGRAM | OPTIONS_CAPTURE : 0));
    if (has_program && !context.captures)
        return error_set(error, ERROR_NOT_APPLICABLE, "a program cannot be shown here");
    if (outside || arguments->asks_help || arguments->asks_version)
        return error_set(error, ERROR_UNKNOWN_NAME,
                         "'--%s' is not an option that can be given here",
                         outside                ? outside->name
                         : arguments->asks_help ? "help"
                                                : "version");
    return arguments->operands.count < 2 ||
           error_set(error, ERROR_UNKNOWN_NAME, "'%.80s' was not expected",
                     arguments->operands.items[1]);
}

// Options on the second line, which may be empty, win over those on the first.
static bool read_lines(State *state, const char *first, const char *second, unsigned groups,
                       OptionContext context, Error *error) {
    Arguments arguments = {0};
    Request *request = memory_alloc(1, sizeof *request);
    bool fine = arguments_read_line(&arguments, first, error) &&
                arguments_read_line(&arguments, second, error) &&
                check_line(&arguments, groups, context, error) &&
                options_apply(request, &arguments,
                              arguments.operands.count ? arguments.operands.items[0] : NULL,
                              context, error);
    if (fine)
        *state = request->state;
    free(request);
    arguments_free(&arguments);
    return fine;
}

bool options_read_line(State *state, const char *line, unsigned groups, OptionContext context,
                       Error *error) {
    return read_lines(state, line, "", groups, context, error);
}

bool options_change_launch(Settings *settings, const char *line, OptionContext context,
                           Error *error) {
    if (!line[strspn(line, " ")])
        return true;
    State *state = memory_alloc(1, sizeof *state);
    *state = state_default(context.scenes);
    state->scene = scene_index(context.scenes, settings->scene);
    state_scene(state)->settings = *settings;
    char *command = options_command(state);
    context.beside = NULL; // the command has the path at which the program was found
    bool fine = read_lines(state, command, line, OPTIONS_LAUNCH, context, error);
    *settings = state_scene(state)->settings;
    free(command);
    free(state);
    return fine;
}

bool options_catch_up(State *state, OptionContext context, Error *error) {
    return program_options_catch_up(state, context.captures, error);
}

bool options_are_behind(const State *state) {
    const SceneState *shown = state_shown(state);
    return shown->wanted_launch;
}
