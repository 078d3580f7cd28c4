#include "ui/options/command.h"

#include "ui/options/arguments.h"
#include "ui/options/program_options.h"
#include "ui/settings/param.h"

static Text value_of(const State *state, const Option *option) {
    const SceneState *shown = state_shown(state);
    const Scene *scene = shown->settings.scene;
    int param = param_find(scene, option->name);
    if (param >= 0)
        return param_write(&shown->settings, param);
    if (scene->option.name && strcmp(scene->option.name, option->name) == 0)
        return scene->option.write(shown);
    bool applies = !(scene_shows_program(scene) && option->group & OPTIONS_SCENE_ONLY);
    return applies && option->write ? option->write(state) : (Text){0};
}

char *options_command(const State *state) {
    char *command;
    size_t size;
    FILE *stream = open_memstream(&command, &size);
    const ProgramArgs *program = program_options_spec(state)->args;
    fputs("warpglass", stream);
    if (program)
        arguments_write_program(stream, program, true);
    else
        arguments_write_word(stream, state_shown(state)->settings.scene->name);
    for (const Option *option = options_table(); option->name; option++) {
        Text value = value_of(state, option);
        if (*value.s)
            fprintf(stream, " --%s", option->name);
        if (*value.s && option->argument)
            arguments_write_word(stream, value.s);
    }
    if (program)
        arguments_write_program(stream, program, false);
    fclose(stream);
    return command;
}
