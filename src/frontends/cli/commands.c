// Each command names the groups of options that it takes, so that one check serves them all. The
// window comes first in the table. It is what runs when no other is named, and its own name serves
// only for messages. `warpglass nvcc` is not here, since it has nvcc's options and not ours.
#include "frontends/cli/commands.h"

#include <strings.h>

enum {
    DRAWING = OPTIONS_SCREEN | OPTIONS_DEVICE | OPTIONS_ROUTE,
    SHOWING = OPTIONS_LAUNCH | OPTIONS_VIEW | DRAWING | OPTIONS_CAPTURE,
    RUNNING = OPTIONS_PROGRAM | OPTIONS_DEVICE | OPTIONS_TIMEOUT,
};

static const Command table[] = {
    {
        .name = "the window",
        .usage = "[SCENE|FILE.cu] [OPTIONS]",
        .summary = "open the window",
        .takes = TAKES_SCENE,
        .options = SHOWING,
        .run = command_window,
    },
    {
        .name = "render",
        .usage = "render [SCENE|FILE.cu] -o FILE",
        .summary = "the same as a web page, a picture or a video, with no display",
        .takes = TAKES_SCENE,
        .options = SHOWING | OPTIONS_OUTPUT | OPTIONS_VIDEO,
        .run = command_render,
    },
    {
        .name = "lesson",
        .usage = "lesson [NAME|FILE] [-o FILE]",
        .summary = "list the lessons, present one, or write it out",
        .takes = TAKES_NAME,
        .options = DRAWING | OPTIONS_LOOK | OPTIONS_OUTPUT | OPTIONS_PAGE,
        .run = command_lesson,
    },
    {
        .name = "run",
        .usage = "run FILE.cu [-- ARGS]",
        .summary = "compile a CUDA program and run it, with or without a GPU",
        .takes = TAKES_PROGRAM,
        .options = RUNNING,
        .run = command_run,
    },
    {
        .name = "check",
        .usage = "check FILE.cu [-- ARGS]",
        .summary = "run it in the simulator, and find its hazards",
        .takes = TAKES_PROGRAM,
        .options = RUNNING | OPTIONS_CHECK | OPTIONS_JUNIT | OPTIONS_MODEL,
        .run = command_check,
    },
    {
        .name = "exercise",
        .usage = "exercise [NAME|FILE] [--json]",
        .summary = "list the exercises, or write a starter or an autograder",
        .takes = TAKES_NAME,
        .options = OPTIONS_JSON | OPTIONS_EXERCISE,
        .run = command_exercise,
    },
    {
        .name = "grade",
        .usage = "grade NAME|FILE SUBMISSION...",
        .summary = "mark answers to an exercise or an assignment; -o FOLDER keeps the results",
        .takes = TAKES_NAMES,
        .options = OPTIONS_GRADE,
        .run = command_grade,
    },
    {
        .name = "stats",
        .usage = "stats [SCENE] [--json]",
        .summary = "the scene's counts and hazards",
        .takes = TAKES_SCENE,
        .options = OPTIONS_LAUNCH | OPTIONS_VIEW | OPTIONS_DEVICE | OPTIONS_JSON | OPTIONS_SAMPLE |
                   OPTIONS_MODEL,
        .run = command_stats,
    },
    {
        .name = "explain",
        .usage = "explain [SCENE|FILE.cu] --element CELL",
        .summary = "what a cell was made from, or what it fed",
        .takes = TAKES_SCENE,
        .options = OPTIONS_LAUNCH | OPTIONS_VIEW | OPTIONS_DEVICE | OPTIONS_JSON | OPTIONS_CAPTURE,
        .run = command_explain,
    },
    {
        .name = "test",
        .usage = "test [--json] [--junit FILE]",
        .summary = "check every kernel; needs no display and no GL",
        .takes = TAKES_NOTHING,
        .options = OPTIONS_DEVICE | OPTIONS_JSON | OPTIONS_JUNIT,
        .run = command_test,
    },
    {
        .name = "devices",
        .usage = "devices [--json]",
        .summary = "the GPUs, and the route to the screen",
        .takes = TAKES_NOTHING,
        .options = OPTIONS_DEVICE | OPTIONS_ROUTE | OPTIONS_JSON,
        .run = command_devices,
    },
    {
        .name = "bench",
        .usage = "bench [PART] [--json]",
        .summary = "times frames, matmul, bandwidth, simulator or rates",
        .takes = TAKES_NAME,
        .options = DRAWING | OPTIONS_JSON | OPTIONS_SIZE,
        .run = command_bench,
        .scene = "matmul",
    },
    {0},
};

const Command *commands_table(void) {
    return table;
}

// Returns NULL if the name is NULL, or is no command's.
static const Command *command_named(const char *name) {
    for (int i = 1; name && table[i].name; i++)
        if (strcasecmp(name, table[i].name) == 0)
            return &table[i];
    return NULL;
}

CommandChoice commands_choose(const Arguments *arguments) {
    const Command *named = command_named(arguments_operand(arguments, 0));
    const Command *command = named ? named : &table[0];
    int next = named ? 1 : 0;

    CommandChoice choice = {.command = command, .scene = command->scene};
    if (command->takes == TAKES_SCENE)
        choice.scene = arguments_operand(arguments, next++);
    if (command->takes == TAKES_NAME || command->takes == TAKES_NAMES)
        choice.name = arguments_operand(arguments, next++);
    if (command->takes != TAKES_NAMES)
        choice.surplus = arguments_operand(arguments, next);
    return choice;
}

static bool check_operands(CommandChoice choice, bool has_program, Error *error) {
    const Command *command = choice.command;
    bool needs_program = command->takes == TAKES_PROGRAM;
    bool can_show_program = command->options & OPTIONS_CAPTURE;

    if (has_program && !needs_program && !can_show_program)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "%s takes no program; run, check and render do", command->name);
    if (!has_program && needs_program)
        return error_set(
            error, ERROR_BAD_VALUE,
            "%s needs a CUDA program, whose name ends in .cu, or a built one as ./NAME",
            command->name);
    if (choice.surplus)
        return error_set(error, ERROR_BAD_VALUE, "'%.80s' was not expected; %s", choice.surplus,
                         has_program ? "a program's own arguments go after --"
                                     : "see warpglass --help");
    return true;
}

static bool check_options(const Command *command, const Arguments *arguments, Error *error) {
    bool runs_program = command->takes == TAKES_PROGRAM;
    unsigned groups = command->options;
    if (arguments_have_program(arguments))
        groups |= OPTIONS_PROGRAM;
    if (runs_program)
        groups |= OPTIONS_OUTPUT; // a line that was written for nvcc may have -o, which is ignored

    const Option *outside = arguments_outside(arguments, groups);
    if (outside)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "--%s does not apply to %s; see warpglass --help", outside->name,
                         command->name);

    bool has_result = runs_program || arguments_value(arguments, "output");
    if (arguments_value(arguments, "watch") && !has_result)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "--watch needs a file to write; the window follows each save without it");
    return true;
}

bool commands_check_usage(CommandChoice choice, const Arguments *arguments, Error *error) {
    return check_operands(choice, arguments_have_program(arguments), error) &&
           check_options(choice.command, arguments, error);
}
