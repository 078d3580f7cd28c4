// Prints the help from the tables of commands, scenes, options and keys.
#include "base/values.h"
#include "frontends/cli/commands.h"
#include "ui/app/scenes.h"
#include "ui/input/keys.h"
#include "ui/options/step_options.h"

static void print_scene(FILE *stream, const Scene *scene) {
    fprintf(stream, "  %-9s %s\n", scene->name, scene->summary);
    fprintf(stream, "            --size %s (%s)\n", scene->size_syntax,
            values_format_sides(scene->size, scene->fewest_sides).s);
    if (scene->underlying)
        fputs("            --kernel SCENE-KERNEL, such as matmul-tiled\n", stream);
    else if (scene->kernels[1])
        fprintf(stream, "            --kernel %s\n", values_format_choices(scene->kernels).s);
    if (scene->bugs)
        fprintf(stream, "            --break %s\n", bug_names(scene).s);
    if (scene->colors[1])
        fprintf(stream, "            --colors %s\n", values_format_choices(scene->colors).s);
}

void help_print(FILE *stream) {
    fputs("warpglass shows what a CUDA kernel does, on a GPU or in its own simulator.\n\n", stream);
    for (const Command *command = commands_table(); command->run; command++)
        fprintf(stream, "  warpglass %-30s %s\n", command->usage, command->summary);
    fprintf(stream, "  warpglass %-30s %s\n", "nvcc ARGS",
            "build for the simulator, in place of nvcc in a Makefile");
    fputs("\nScenes, of which the first is the default:\n", stream);
    for (int id = 0; id < app_scenes.named_count; id++)
        print_scene(stream, app_scenes.scenes[id]);
    fputs("\nOptions:\n", stream);
    for (const Option *option = options_table(); option->name; option++)
        fprintf(stream, "  %-27s %s\n",
                text_format("--%s %s", option->name, option->argument ? option->argument : "").s,
                option->help);
    fprintf(stream, "  %s\n\nKeys:\n", "--help, --version");
    for (const Binding *binding = keys_table(); binding->shown; binding++)
        fprintf(stream, "  %-21s %s\n", binding->shown, binding->meaning);
    fputs("\nExit status: 0 fine; 1 a test failed or an error was found; 2 bad arguments;\n"
          "3 it could not be done here; 130 it was interrupted. run ends with the program's own.\n",
          stream);
}
