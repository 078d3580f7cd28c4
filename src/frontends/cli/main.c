// Reads the command line, runs the command, and turns its error into a message and an exit status.
// Under --watch the command runs again after each save of a file that it has read.
//
// The program has two other ways in, each with words of its own: as a stand-in for nvcc, and as a
// *trial*, which runs one submission inside the grader's sandbox. A *capture* is one launch of a
// user's program, saved with its memory.
#include "base/input.h"
#include "course/captures.h"
#include "course/sandbox/trial.h"
#include "frontends/cli/commands.h"
#include "frontends/cli/help.h"
#include "frontends/cli/nvcc.h"
#include "frontends/cli/progress.h"
#include "ui/app/scenes.h"
#include "ui/options/apply.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum { WATCH_NANOSECONDS = 150 * 1000 * 1000 };

static void print_error(const Error *error) {
    if (!*error->message)
        return;

    // After a compile error, the compiler has said what is wrong.
    const char *message =
        error->code == ERROR_COMPILE ? "the program does not compile" : error->message;
    fprintf(stderr, "warpglass: %s\n", message);
}

// Prints the *notice*, a message for the user that the options may have left in the state. One that
// does not start with the name of its option comes from a key.
static void print_notice(const char *notice) {
    if (*notice)
        fprintf(stderr, "warpglass: %s%s\n", *notice == '-' ? "" : "--keys: ", notice);
}

static void note_files(NamedFiles *files, const Words *paths) {
    for (int i = 0; i < paths->count; i++)
        files_note(files, paths->items[i]);
}

static bool apply_options_and_run(CommandChoice choice, const Arguments *arguments,
                                  OptionContext context, Error *error) {
    Invocation invocation = {.arguments = arguments, .operand = choice.name, .context = context};
    if (!options_apply(&invocation.request, arguments, choice.scene, context, error))
        return false;

    print_notice(invocation.request.state.notice.s);
    return choice.command->run(&invocation, error);
}

// Runs the command, and adds each file that it has read to the files' paths.
static bool run_command(const Arguments *arguments, NamedFiles *files, Error *error) {
    CommandChoice choice = commands_choose(arguments);
    if (!commands_check_usage(choice, arguments, error))
        return false;

    // Ctrl-C must not end us while a compiler or a program of ours is running.
    if (arguments_have_program(arguments))
        progress_hold_interruptions();
    note_files(files, &arguments->program.sources);

    Progress progress = progress_start();
    CaptureCache captures = {
        .make = course_capture,
        .listener = progress_listener(&progress),
        .is_quiet = choice.command->run == command_explain,
    };
    OptionContext context = {
        .scenes = &app_scenes,
        .captures = choice.command->takes == TAKES_PROGRAM ? NULL : &captures,
        .files = files,
    };
    bool fine = apply_options_and_run(choice, arguments, context, error);

    for (int i = 0; i < captures.list.count; i++)
        note_files(files, &captures.list.items[i]->files);
    capture_cache_free(&captures);
    return fine;
}

static bool run_once(const Arguments *arguments, NamedFiles *files, Error *error) {
    *error = (Error){0};
    if (arguments->asks_help)
        help_print(stdout);
    else if (arguments->asks_version)
        puts("warpglass " WARPGLASS_VERSION);
    else
        return run_command(arguments, files, error);
    return true;
}

// The stamp is a number that changes whenever one of the first `count` files of a list does.
typedef struct {
    int count;
    uint64_t stamp;
} FileStamps;

static FileStamps stamp_files(const Words *paths) {
    return (FileStamps){.count = paths->count, .stamp = input_stamp(paths)};
}

static bool have_changed(const Words *paths, FileStamps since) {
    Words stamped = {.items = paths->items, .count = since.count};
    return input_stamp(&stamped) != since.stamp;
}

// Waits until one of the files is saved, unless one was saved during the last run. Returns false if
// it is interrupted.
static bool wait_for_save(const Words *paths, FileStamps before_run) {
    Progress progress = progress_start();
    FileStamps after_run = stamp_files(paths);
    bool is_saved = have_changed(paths, before_run);

    // With nothing to tell, progress_tell only looks for an interruption.
    while (!is_saved && progress_tell(&progress, NULL, -1)) {
        // The pause comes after the look, so that it also lets an editor finish saving.
        is_saved = have_changed(paths, after_run);
        nanosleep(&(struct timespec){.tv_nsec = WATCH_NANOSECONDS}, NULL);
    }
    return is_saved;
}

// Runs the command, and again after each save, until it is interrupted. A mistake in a source does
// not end the watch, since the next save may mend it. A bad path does, on the first run, since it
// is most likely a mistake in the command.
static bool run_and_watch(const Arguments *arguments, NamedFiles *files, Error *error) {
    progress_hold_interruptions();
    for (int run = 1;; run++) {
        FileStamps before_run = stamp_files(&files->paths);
        bool fine = run_once(arguments, files, error);
        if (!fine) {
            bool is_bad_command = run == 1 && error->code == ERROR_BAD_PATH;
            if (files->paths.count == 0 || is_bad_command || error->code == ERROR_CANCELLED)
                return false;
            print_error(error);
        }
        if (files->paths.count == 0)
            return error_set(error, ERROR_NOT_APPLICABLE,
                             "the file is written, but there is no source to watch");

        fflush(stdout);
        fputs("warpglass: waiting for the next save; Ctrl-C ends this\n", stderr);
        if (!wait_for_save(&files->paths, before_run))
            return command_fail_silently(error, ERROR_CANCELLED);
    }
}

// `words` are those after the program's name.
static bool run_command_line(const char *const *words, Error *error) {
    Arguments arguments = {0};
    NamedFiles files = {0};
    bool fine = arguments_read(&arguments, words, error);
    if (fine) {
        bool watches = arguments_value(&arguments, "watch") && !arguments.asks_help;
        fine = watches ? run_and_watch(&arguments, &files, error)
                       : run_once(&arguments, &files, error);
    }

    files_free(&files);
    arguments_free(&arguments);
    return fine;
}

// Runs as nvcc's stand-in if the words ask for that, and otherwise as warpglass. `words` start with
// the program's name.
static bool run_as_named(const char *const *words, Error *error) {
    // CMake wants a compiler that is one word, so a link of this name stands for `warpglass nvcc`.
    if (strcmp(path_name(words[0]), "warpglass-nvcc") == 0)
        return nvcc_run(words + 1, error);
    if (words[1] && strcmp(words[1], "nvcc") == 0)
        return nvcc_run(words + 2, error);
    return run_command_line(words + 1, error);
}

static bool flush_output(Error *error) {
    if (fflush(stdout) != 0 || ferror(stdout))
        return error_set(error, ERROR_WRITE, "cannot write the output: %s", strerror(errno));
    return true;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // so that a file too large is an error like any other
    if (argc > 1 && strcmp(argv[1], TRIAL_ARGUMENT) == 0)
        return trial_serve() ? 0 : 1;

    Error error = {0};
    if (run_as_named((const char *const *)argv, &error) && flush_output(&error))
        return 0;

    print_error(&error);
    return error_exit_status(&error);
}
