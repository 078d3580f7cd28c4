// Reads the command line, runs the command, and turns its error into a message and a status.
#include "cli/commands.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <string.h>

enum { FIRST_OPTION = 256, OPTION_HELP = 'h', OPTION_VERSION = 'V' };

const Command *commands_table(void) {
    enum {
        DRAWING = OPTIONS_SCREEN | OPTIONS_DEVICE | OPTIONS_ROUTE,
        SHOWING = OPTIONS_LAUNCH | OPTIONS_VIEW | DRAWING,
    };
    static const Command table[] = {
        {"the window", "[SCENE] [OPTIONS]", "open the window", TAKES_SCENE, SHOWING,
         command_window},
        {"render", "render [SCENE] -o FILE", "the same as a picture or a video, with no display",
         TAKES_SCENE, SHOWING | OPTIONS_OUTPUT | OPTIONS_PLAYED, command_render},
        {"lesson", "lesson [NAME|FILE] [-o FILE]", "list the lessons, present one, or write it out",
         TAKES_NAME, DRAWING | OPTIONS_LOOK | OPTIONS_OUTPUT | OPTIONS_PAGE, command_lesson},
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

typedef struct {
    const char *values[MOST_OPTIONS];
    bool wants_help, wants_version;
} Typed;

static bool read_options(int argc, char **argv, Typed *typed, Error *error) {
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
        typed->wants_help |= found == OPTION_HELP;
        typed->wants_version |= found == OPTION_VERSION;
        // getopt takes a value that may be left out only after `=`. Such values are all numbers.
        if (found >= FIRST_OPTION && known[found - FIRST_OPTION + 2].has_arg == optional_argument &&
            !optarg && optind < argc && isdigit((unsigned char)*argv[optind]))
            optarg = argv[optind++];
        if (found == 'o' || found >= FIRST_OPTION)
            typed->values[found == 'o' ? output : found - FIRST_OPTION] = optarg ? optarg : "";
    }
    return true;
}

static bool run(int argc, char **argv, Error *error) {
    Typed typed = {0};
    if (!read_options(argc, argv, &typed, error))
        return false;
    if (typed.wants_help)
        help_print(stdout);
    else if (typed.wants_version)
        puts("warpglass " WARPGLASS_VERSION);
    if (typed.wants_help || typed.wants_version)
        return true;

    char **words = argv + optind;
    const Command *command = commands_table();
    for (const Command *other = command + 1; other->run && *words; other++)
        if (strcmp(*words, other->name) == 0)
            command = other;
    words += command != commands_table();
    const char *scene = command->takes == TAKES_SCENE && *words ? *words++ : command->scene;
    for (int i = 0; options_table()[i].name; i++)
        if (typed.values[i] && !(options_table()[i].group & command->options))
            return error_set(error, ERROR_NOT_APPLICABLE,
                             "--%s does not apply to %s; see warpglass --help",
                             options_table()[i].name, command->name);
    Request request;
    if (!options_apply(&request, scene, typed.values, error))
        return false;
    request.operand = command->takes == TAKES_NAME && *words ? *words++ : NULL;
    if (*words)
        return error_set(error, ERROR_BAD_VALUE, "'%.80s' was not expected; see warpglass --help",
                         *words);
    if (*request.state.notice.s)
        fprintf(stderr, "warpglass: --keys: %s\n", request.state.notice.s);
    return command->run(&request, error);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // so that a file too large is an error like any other
    Error error = {0};
    bool fine = run(argc, argv, &error);
    if (fine && (fflush(stdout) != 0 || ferror(stdout)))
        fine = error_set(&error, ERROR_WRITE, "cannot write the output: %s", strerror(errno));
    if (!fine && *error.message)
        fprintf(stderr, "warpglass: %s\n", error.message);
    return fine ? 0 : error_exit_status(&error);
}
