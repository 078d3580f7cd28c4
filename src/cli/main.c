// Reads the command line, runs the command, and turns its error into a message and a status.
#include "cli/commands.h"
#include "cli/progress.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <string.h>

enum { FIRST_OPTION = 256, OPTION_HELP = 'h', OPTION_VERSION = 'V' };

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

// `asked` is set to OPTION_HELP or OPTION_VERSION if one of those is given.
static bool read_options(char **argv, Arguments *arguments, int *asked, Error *error) {
    int argc = 0;
    while (argv[argc])
        argc++;
    const Option *table = options_table();
    struct option known[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, OPTION_HELP},
                                             {"version", no_argument, NULL, OPTION_VERSION}};
    int output = 0;
    for (int i = 0; table[i].name; i++) {
        const char *argument = table[i].argument;
        known[i + 2] = (struct option){table[i].name,
                                       !argument          ? no_argument
                                       : *argument == '[' ? optional_argument
                                                          : required_argument,
                                       NULL, FIRST_OPTION + i};
        output = table[i].group == OPTIONS_OUTPUT ? i : output;
    }
    for (int found; (found = getopt_long(argc, argv, ":ho:", known, NULL)) != -1;) {
        if (found == ':')
            return error_set(error, ERROR_BAD_VALUE, "%.80s needs a value", argv[optind - 1]);
        if (found == '?' && optopt >= FIRST_OPTION)
            return error_set(error, ERROR_BAD_VALUE, "--%s takes no value",
                             table[optopt - FIRST_OPTION].name);
        if (found == '?')
            return error_set(error, ERROR_UNKNOWN_NAME,
                             "there is no option %.80s; see warpglass --help",
                             optopt ? text_format("-%c", optopt).s : argv[optind - 1]);
        if (found == OPTION_HELP || (found == OPTION_VERSION && !*asked))
            *asked = found;
        // getopt takes a value that may be left out only after `=`. Such values are all numbers.
        if (found >= FIRST_OPTION && known[found - FIRST_OPTION + 2].has_arg == optional_argument &&
            !optarg && optind < argc && isdigit((unsigned char)*argv[optind]))
            optarg = argv[optind++];
        if (found == 'o' || found >= FIRST_OPTION)
            options_give(arguments, found == 'o' ? output : found - FIRST_OPTION,
                         optarg ? optarg : "");
    }
    return true;
}

static bool check_usage(const Command *command, const Arguments *arguments, char *const *rest,
                        Error *error) {
    bool has_program = arguments->program.sources.count, shows = command->options & OPTIONS_CAPTURE;
    if (has_program && !shows && command->takes != TAKES_PROGRAM)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "%s takes no program; run, check and render do", command->name);
    if (!has_program && command->takes == TAKES_PROGRAM)
        return error_set(error, ERROR_BAD_VALUE, "%s needs a CUDA program, whose name ends in .cu",
                         command->name);
    if (*rest)
        return error_set(error, ERROR_BAD_VALUE, "'%.80s' was not expected; %s", *rest,
                         has_program ? "a program's own arguments go after --"
                                     : "see warpglass --help");
    unsigned groups = command->options | (has_program ? OPTIONS_PROGRAM : 0);
    for (int i = 0; options_table()[i].name; i++)
        if (arguments->values[i] && !(options_table()[i].group & groups))
            return error_set(error, ERROR_NOT_APPLICABLE,
                             "--%s does not apply to %s; see warpglass --help",
                             options_table()[i].name, command->name);
    return true;
}

static bool run(char **argv, Arguments *arguments, CaptureCache *captures, Error *error) {
    int asked = 0;
    if (!program_args_take(&arguments->program, argv + 1, options_own_words, error) ||
        !read_options(argv, arguments, &asked, error))
        return false;
    if (asked == OPTION_HELP)
        help_print(stdout);
    else if (asked)
        puts("warpglass " WARPGLASS_VERSION);
    if (asked)
        return true;

    char **words = argv + optind;
    const Command *command = commands_table();
    for (const Command *other = command + 1; other->run && *words; other++)
        if (strcmp(*words, other->name) == 0)
            command = other;
    words += command != commands_table();
    arguments->scene = command->takes == TAKES_SCENE && *words ? *words++ : command->scene;
    const char *operand = command->takes == TAKES_NAME && *words ? *words++ : NULL;
    if (!check_usage(command, arguments, words, error))
        return false;
    if (arguments->program.sources.count)
        progress_hold_interruptions(true);
    Request request;
    if (!options_apply(&request, arguments, command->takes == TAKES_PROGRAM ? NULL : captures,
                       error))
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
    CaptureCache captures = {progress_listener(&progress)};
    bool fine = run(argv, &arguments, &captures, &error);
    capture_cache_free(&captures);
    program_args_free(&arguments.program);
    if (fine && (fflush(stdout) != 0 || ferror(stdout)))
        fine = error_set(&error, ERROR_WRITE, "cannot write the output: %s", strerror(errno));
    if (!fine && *error.message) // the compiler has said what is wrong
        fprintf(stderr, "warpglass: %s\n",
                error.code == ERROR_COMPILE ? "the program does not compile" : error.message);
    return fine ? 0 : error_exit_status(&error);
}
