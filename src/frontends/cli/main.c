// Reads the command line, runs the command, and turns its error into a message and a status.
#include "base/input.h"
#include "course/captures.h"
#include "course/grading/trial.h"
#include "frontends/cli/commands.h"
#include "frontends/cli/progress.h"
#include "ui/app/scenes.h"
#include "ui/options/apply.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { WATCH_NANOSECONDS = 150000000 };

const Command *commands_table(void) {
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
            .options = SHOWING | OPTIONS_OUTPUT | OPTIONS_PLAYED,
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
            .options = RUNNING | OPTIONS_GRADE | OPTIONS_JUNIT | OPTIONS_MODEL,
            .run = command_check,
        },
        {
            .name = "exercise",
            .usage = "exercise [NAME] [--json]",
            .summary = "list the exercises, or write one to start from",
            .takes = TAKES_NAME,
            .options = OPTIONS_JSON,
            .run = command_exercise,
        },
        {
            .name = "grade",
            .usage = "grade NAME|FILE SUBMISSION...",
            .summary = "mark answers to an exercise or an assignment; -o FOLDER keeps the results",
            .takes = TAKES_NAMES,
            .options = OPTIONS_CLASS,
            .run = command_grade,
        },
        {
            .name = "stats",
            .usage = "stats [SCENE] [--json]",
            .summary = "the scene's counts and hazards",
            .takes = TAKES_SCENE,
            .options = OPTIONS_LAUNCH | OPTIONS_VIEW | OPTIONS_DEVICE | OPTIONS_JSON |
                       OPTIONS_SAMPLE | OPTIONS_MODEL,
            .run = command_stats,
        },
        {
            .name = "explain",
            .usage = "explain [SCENE|FILE.cu] --element CELL",
            .summary = "what a cell was made from, or what it fed",
            .takes = TAKES_SCENE,
            .options =
                OPTIONS_LAUNCH | OPTIONS_VIEW | OPTIONS_DEVICE | OPTIONS_JSON | OPTIONS_CAPTURE,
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
    return table;
}

static bool check_usage(const Command *command, const Arguments *arguments, const char *extra,
                        Error *error) {
    bool has_program = arguments->program.sources.count, shows = command->options & OPTIONS_CAPTURE;
    if (has_program && !shows && command->takes != TAKES_PROGRAM)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "%s takes no program; run, check and render do", command->name);
    if (!has_program && command->takes == TAKES_PROGRAM)
        return error_set(
            error, ERROR_BAD_VALUE,
            "%s needs a CUDA program, whose name ends in .cu, or a built one as ./NAME",
            command->name);
    if (extra)
        return error_set(error, ERROR_BAD_VALUE, "'%.80s' was not expected; %s", extra,
                         has_program ? "a program's own arguments go after --"
                                     : "see warpglass --help");
    // A line that was written for nvcc may have -o, which run and check have no use for.
    const Option *outside =
        arguments_outside(arguments, command->options | (has_program ? OPTIONS_PROGRAM : 0) |
                                         (command->takes == TAKES_PROGRAM ? OPTIONS_OUTPUT : 0));
    if (!outside && arguments_value(arguments, "watch") && command->takes != TAKES_PROGRAM &&
        !arguments_value(arguments, "output"))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "--watch needs a file to write; the window follows each save without it");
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

static bool run(const Arguments *arguments, CaptureCache *captures, NamedFiles *files,
                Error *error) {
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
    const char *operand = command->takes == TAKES_NAME || command->takes == TAKES_NAMES
                              ? operand_at(arguments, next++)
                              : NULL;
    next = command->takes == TAKES_NAMES ? arguments->operands.count : next;
    if (!check_usage(command, arguments, operand_at(arguments, next), error))
        return false;
    if (arguments->program.sources.count)
        progress_hold_interruptions(true);
    for (int i = 0; i < arguments->program.sources.count; i++)
        files_note(files, arguments->program.sources.items[i]);
    Request request;
    OptionContext context = {.scenes = &app_scenes,
                             .captures = command->takes == TAKES_PROGRAM ? NULL : captures,
                             .files = files};
    if (!options_apply(&request, arguments, scene, context, error))
        return false;
    request.operand = operand;
    if (*request.state.notice.s)
        fprintf(stderr, "warpglass: %s%s\n",
                *request.state.notice.s == '-' ? "" : "--keys: ", request.state.notice.s);
    return command->run(&request, error);
}

static void print_error(const Error *error) {
    if (*error->message) // after a compile error, the compiler has said what is wrong
        fprintf(stderr, "warpglass: %s\n",
                error->code == ERROR_COMPILE ? "the program does not compile" : error->message);
}

// Runs the command, and adds all that it has read to the files' paths.
static bool run_once(const Arguments *arguments, NamedFiles *files, Error *error) {
    Progress progress = progress_start();
    CaptureCache captures = {
        .make = course_capture,
        .listener = progress_listener(&progress),
        .is_quiet = command_named(operand_at(arguments, 0))->run == command_explain,
    };
    *error = (Error){0};
    bool fine = run(arguments, &captures, files, error);
    for (int i = 0; i < captures.list.count; i++)
        for (int j = 0; j < captures.list.items[i]->files.count; j++)
            files_note(files, captures.list.items[i]->files.items[j]);
    capture_cache_free(&captures);
    return fine;
}

// Waits until one of the files is saved. `known` of them had that stamp before the last run, so a
// save during the run counts too. False if it is interrupted.
static bool wait_for_save(const Words *paths, int known, uint64_t stamp) {
    Progress progress = progress_start();
    uint64_t of_all = input_stamp(paths);
    bool is_saved = known && input_stamp(&(Words){.items = paths->items, .count = known}) != stamp;
    while (!is_saved && progress_tell(&progress, NULL, -1)) {
        is_saved = input_stamp(paths) != of_all;
        nanosleep(&(struct timespec){.tv_nsec = WATCH_NANOSECONDS},
                  NULL); // which lets an editor finish, too
    }
    return is_saved;
}

// A mistake in a source does not end the watch, since the next save may mend it.
static bool run_and_watch(const Arguments *arguments, NamedFiles *files, Error *error) {
    progress_hold_interruptions(true);
    for (bool is_first = true;; is_first = false) {
        int known = files->paths.count;
        uint64_t stamp = input_stamp(&files->paths);
        bool fine = run_once(arguments, files, error);
        if (!files->paths.count)
            return fine && error_set(error, ERROR_NOT_APPLICABLE,
                                     "the file is written, but there is no source to watch");
        if (!fine &&
            (error->code == ERROR_CANCELLED || (is_first && error->code == ERROR_BAD_PATH)))
            return false;
        if (!fine)
            print_error(error);
        fflush(stdout);
        fputs("warpglass: waiting for the next save; Ctrl-C ends this\n", stderr);
        if (!wait_for_save(&files->paths, known, stamp))
            return error_set(error, ERROR_CANCELLED, "%s", "");
    }
}

int main(int argc, char **argv) {
    (void)argc;
    signal(SIGXFSZ, SIG_IGN); // so that a file too large is an error like any other
    Error error = {0};
    Arguments arguments = {0};
    NamedFiles files = {0};
    const char **words = (const char **)argv;
    if (words[1] && strcmp(words[1], TRIAL_ARGUMENT) == 0)
        return !trial_serve();
    // CMake wants a compiler that is one word, so a link of this name is one.
    bool is_link = strcmp(path_name(*words), "warpglass-nvcc") == 0;
    bool fine = is_link || (words[1] && strcmp(words[1], "nvcc") == 0)
                    ? command_nvcc(words + !is_link, &error)
                    : arguments_read(&arguments, words + 1, &error) &&
                          (arguments_value(&arguments, "watch") && !arguments.asks_help
                               ? run_and_watch
                               : run_once)(&arguments, &files, &error);
    files_free(&files);
    arguments_free(&arguments);
    if (fine && (fflush(stdout) != 0 || ferror(stdout)))
        fine = error_set(&error, ERROR_WRITE, "cannot write the output: %s", strerror(errno));
    if (!fine)
        print_error(&error);
    return fine ? 0 : error_exit_status(&error);
}
