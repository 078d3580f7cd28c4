// Reads the command line, runs the command, and turns its error into a message and a status.
#include "app/scenes.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "options/apply.h"
#include "program/capturing.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <strings.h>

const Command *commands_table(void) {
    enum {
        DRAWING = OPTIONS_SCREEN | OPTIONS_DEVICE | OPTIONS_ROUTE,
        SHOWING = OPTIONS_LAUNCH | OPTIONS_VIEW | DRAWING | OPTIONS_CAPTURE,
        RUNNING = OPTIONS_PROGRAM | OPTIONS_DEVICE | OPTIONS_TIMEOUT,
    };
    static const Command table[] = {
        {"the window", "[SCENE|FILE.cu] [OPTIONS]", "open the window", TAKES_SCENE, SHOWING,
         command_window},
        {"render", "render [SCENE|FILE.cu] -o FILE",
         "the same as a picture or a video, with no display", TAKES_SCENE,
         SHOWING | OPTIONS_OUTPUT | OPTIONS_PLAYED, command_render},
        {"lesson", "lesson [NAME|FILE] [-o FILE]", "list the lessons, present one, or write it out",
         TAKES_NAME, DRAWING | OPTIONS_LOOK | OPTIONS_OUTPUT | OPTIONS_PAGE, command_lesson},
        {"run", "run FILE.cu [-- ARGS]", "compile a CUDA program and run it, with or without a GPU",
         TAKES_PROGRAM, RUNNING, command_run},
        {"check", "check FILE.cu [-- ARGS]", "run it in the simulator, and find its hazards",
         TAKES_PROGRAM, RUNNING | OPTIONS_GRADE | OPTIONS_JUNIT, command_check},
        {"stats", "stats [SCENE] [--json]", "the scene's counts and hazards", TAKES_SCENE,
         OPTIONS_LAUNCH | OPTIONS_VIEW | OPTIONS_DEVICE | OPTIONS_JSON | OPTIONS_SAMPLE,
         command_stats},
        {"test", "test [--json] [--junit FILE]", "check every kernel; needs no display and no GL",
         TAKES_NOTHING, OPTIONS_DEVICE | OPTIONS_JSON | OPTIONS_JUNIT, command_test},
        {"devices", "devices [--json]", "the GPUs, and the route to the screen", TAKES_NOTHING,
         OPTIONS_DEVICE | OPTIONS_ROUTE | OPTIONS_JSON, command_devices},
        {"bench", "bench [PART] [--json]", "times frames, matmul, bandwidth or the simulator",
         TAKES_NAME, DRAWING | OPTIONS_JSON | OPTIONS_SIZE, command_bench, "matmul"},
        {0},
    };
    return table;
}

static bool check_usage(const Command *command, const Arguments *arguments, const char *extra,
                        Error *error) {
    bool has_program = arguments->program.sources.count, shows = command->options & OPTIONS_CAPTURE;
    if (has_program && !shows && command->takes != TAKES_PROGRAM)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "%s takes no program; run, check and render do", command->name);
    if (!has_program && command->takes == TAKES_PROGRAM)
        return error_set(error, ERROR_BAD_VALUE, "%s needs a CUDA program, whose name ends in .cu",
                         command->name);
    if (extra)
        return error_set(error, ERROR_BAD_VALUE, "'%.80s' was not expected; %s", extra,
                         has_program ? "a program's own arguments go after --"
                                     : "see warpglass --help");
    const Option *outside =
        arguments_outside(arguments, command->options | (has_program ? OPTIONS_PROGRAM : 0));
    return !outside ||
           error_set(error, ERROR_NOT_APPLICABLE, "--%s does not apply to %s; see warpglass --help",
                     outside->name, command->name);
}

// NULL after the last.
static const char *operand_at(const Arguments *arguments, int index) {
    return index < arguments->operands.count ? arguments->operands.items[index] : NULL;
}

static const Command *command_named(const char *name) {
    for (const Command *command = commands_table() + 1; name && command->run; command++)
        if (strcasecmp(name, command->name) == 0)
            return command;
    return commands_table();
}

static bool run(const Arguments *arguments, CaptureCache *captures, Error *error) {
    if (arguments->asks_help)
        help_print(stdout);
    else if (arguments->asks_version)
        puts("warpglass " WARPGLASS_VERSION);
    if (arguments->asks_help || arguments->asks_version)
        return true;

    const Command *command = command_named(operand_at(arguments, 0));
    int next = command != commands_table();
    const char *scene =
        command->takes == TAKES_SCENE ? operand_at(arguments, next++) : command->scene;
    const char *operand = command->takes == TAKES_NAME ? operand_at(arguments, next++) : NULL;
    if (!check_usage(command, arguments, operand_at(arguments, next), error))
        return false;
    if (arguments->program.sources.count)
        progress_hold_interruptions(true);
    Request request;
    OptionContext context = {&app_scenes, command->takes == TAKES_PROGRAM ? NULL : captures};
    if (!options_apply(&request, arguments, scene, context, error))
        return false;
    request.operand = operand;
    if (*request.state.notice.s)
        fprintf(stderr, "warpglass: %s%s\n",
                *request.state.notice.s == '-' ? "" : "--keys: ", request.state.notice.s);
    return command->run(&request, error);
}

int main(int argc, char **argv) {
    (void)argc;
    signal(SIGXFSZ, SIG_IGN); // so that a file too large is an error like any other
    Error error = {0};
    Arguments arguments = {0};
    Progress progress = progress_start();
    CaptureCache captures = {program_capture, progress_listener(&progress)};
    bool fine = arguments_read(&arguments, (const char *const *)argv + 1, &error) &&
                run(&arguments, &captures, &error);
    capture_cache_free(&captures);
    arguments_free(&arguments);
    if (fine && (fflush(stdout) != 0 || ferror(stdout)))
        fine = error_set(&error, ERROR_WRITE, "cannot write the output: %s", strerror(errno));
    if (!fine && *error.message) // the compiler has said what is wrong
        fprintf(stderr, "warpglass: %s\n",
                error.code == ERROR_COMPILE ? "the program does not compile" : error.message);
    return fine ? 0 : error_exit_status(&error);
}
