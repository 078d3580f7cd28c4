// A *command* is the command line that reproduces a *state*, which is all that decides what is on
// the screen. The command is made by asking each option in turn for its value in the state. It is
// the window's title, and what a new slide is saved as, so it must read back as the same state.
//
// The *scene* (a subject such as matmul) writes its own parameters and its own option. A *plain*
// option only stores a value, and so needs no function to write it.
#include "ui/options/command.h"

#include "ui/options/arguments.h"
#include "ui/options/program_options.h"
#include "ui/settings/param.h"

// Returns an option's value in a state, or empty text if the command should leave the option out.
static Text value_of(const Option *option, const State *state) {
    const SceneState *shown = state_shown(state);
    const Scene *scene = shown->settings.scene;
    int param = param_find(scene, option->name);
    if (param >= 0)
        return param_write(&shown->settings, param);
    if (scene->option.name && strcmp(scene->option.name, option->name) == 0)
        return scene->option.write(shown);

    bool shows_program = state->scene == state_program_index(state);
    if (shows_program && option->groups & OPTIONS_SCENE_ONLY)
        return (Text){0};
    if (option->plain.kind != PLAIN_NONE)
        return plain_write(&option->plain, state);
    return option->write ? option->write(state) : (Text){0};
}

static void write_options(FILE *stream, const State *state) {
    for (int i = 0; i < options_count(); i++) {
        const Option *option = &options_table()[i];
        Text value = value_of(option, state);
        if (!*value.s)
            continue;

        fprintf(stream, " --%s", option->name);
        if (option->argument)
            arguments_write_word(stream, value.s);
    }
}

// Returns a command such as "warpglass matmul --block 16", which the caller frees.
char *options_command(const State *state) {
    char *command;
    size_t size;
    FILE *stream = open_memstream(&command, &size);
    fputs("warpglass", stream);

    const ProgramArgs *program = program_options_spec(state)->args;
    if (program) {
        arguments_write_sources(stream, program);
        write_options(stream, state);
        arguments_write_own_arguments(stream, program);
    } else {
        arguments_write_word(stream, state_shown(state)->settings.scene->name);
        write_options(stream, state);
    }

    fclose(stream);
    return command;
}
