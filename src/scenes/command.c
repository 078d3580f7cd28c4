// Between a state and the command that makes it, by the table of options.
#include "scenes/options.h"

#include "scenes/param.h"
#include "scenes/program.h"
#include "scenes/program_options.h"
#include "scenes/step_options.h"
#include "scenes/values.h"

#include <stdlib.h>

static bool choose_scene(State *state, const char *name, Error *error) {
    const char *names[SCENE_COUNT + 1] = {0};
    for (SceneId id = 0; id < SCENE_COUNT; id++)
        names[id] = scene_get(id)->name;
    int index;
    if (!values_choice(name, names, &index, error))
        return error_set(error, ERROR_UNKNOWN_NAME, "there is no scene '%.80s': %s", name,
                         error->message);
    state->scene = (SceneId)index;
    return true;
}

static const Option *option_named(const char *word) {
    size_t length = strcspn(word, "=");
    for (const Option *option = options_table(); option->name; option++)
        if (strncmp(word, "--", 2) == 0 && length == strlen(option->name) + 2 &&
            strncmp(word + 2, option->name, length - 2) == 0)
            return option;
    return NULL;
}

int options_own_words(char *const *words) {
    const Option *option = option_named(*words);
    if (!option)
        return strncmp(*words, "-o", 2) == 0 && strncmp(*words, "-op", 3) != 0
                   ? 1 + (!(*words)[2] && words[1])
                   : program_flag_is(*words, "-h --help --version");
    bool takes_next = option->argument && !strchr(*words, '=') && words[1] &&
                      (*option->argument != '[' || !words[1][strspn(words[1], "0123456789")]);
    return 1 + takes_next;
}

void options_give(Arguments *arguments, int option, const char *value) {
    bool adds_up = options_table()[option].read == option_read_shape;
    if (adds_up)
        text_append(&arguments->shapes, "%s%s", *arguments->shapes.s ? "," : "", value);
    arguments->values[option] = adds_up ? arguments->shapes.s : value;
}

static bool read_option(Request *request, const Option *option, const char *value, Error *error) {
    bool is_program = request->state.scene == SCENE_PROGRAM;
    if (is_program && option->group & OPTIONS_SCENE_ONLY)
        return error_set(error, ERROR_NOT_APPLICABLE, "a program chooses that for itself");
    if (!is_program && !(option->group & ~(unsigned)(OPTIONS_PROGRAM | OPTIONS_CAPTURE)))
        return error_set(error, ERROR_NOT_APPLICABLE, "that is an option of a program, a .cu file");
    if (option->read)
        return option->read(request, value, error);
    return is_program
               ? option_read_profile(request, value, error)
               : param_read(&state_scene(&request->state)->settings, option->name, value, error);
}

// Once the options that make the launch have been read.
static bool settle_launch(Request *request, Error *error) {
    SceneState *view = state_scene(&request->state);
    if (request->state.scene != SCENE_PROGRAM || !request->captures)
        return settings_check(&view->settings, error);
    const Capture *capture = view->settings.capture =
        capture_cache_get(request->captures, &request->program, request->launch, error);
    if (!capture || !*capture->unknown_shapes.s)
        return capture;
    Text names = {0};
    for (int i = 0; i < capture->buffer_count; i++)
        text_list(&names, i, capture->buffer_count, "and",
                  capture->buffers[i].captured->region.name);
    request->state.notice =
        text_format("--shape names %.100s, but this launch has %.300s.", capture->unknown_shapes.s,
                    *names.s ? names.s : "no buffers");
    return capture->launch_count > 1 ||
           error_set(error, ERROR_UNKNOWN_NAME, "%s", request->state.notice.s);
}

bool options_apply(Request *request, const Arguments *arguments, CaptureCache *captures,
                   Error *error) {
    const char *const *values = arguments->values;
    bool has_program = arguments->program.sources.count;
    *request =
        (Request){state_default(),
                  .program = {has_program ? &arguments->program : NULL,
                              .profile = SPEC_USUAL_PROFILE, .step_budget = SPEC_USUAL_STEPS},
                  1,
                  captures,
                  .most_sectors = -1,
                  -1};
    if (arguments->scene && has_program)
        return error_set(error, ERROR_BAD_VALUE,
                         "'%.80s' was not expected; a program's own arguments go after --",
                         arguments->scene);
    if (arguments->scene && !choose_scene(&request->state, arguments->scene, error))
        return false;
    const Option *table = options_table();
    for (int i = 0; !arguments->scene && table[i].name; i++)
        if (values[i] && table[i].read == option_read_break)
            request->state.scene = SCENE_MATMUL;
    request->state.scene = has_program ? SCENE_PROGRAM : request->state.scene;
    for (int i = 0; table[i].name; i++) {
        if (values[i] && !read_option(request, &table[i], values[i], error))
            return error_set(error, error->code, "--%s%s%.80s: %s", table[i].name,
                             table[i].argument ? " " : "", values[i], error->message);
        if (strcmp(table[i].name, "time") == 0 && !settle_launch(request, error))
            return false;
    }
    return program_view_catch_up(&request->state.scenes[SCENE_PROGRAM], captures, error);
}

static Text write_option(const State *state, const Option *option) {
    const Settings *settings = &state->scenes[state->scene].settings;
    if (settings->capture && option->group & OPTIONS_SCENE_ONLY)
        return (Text){0};
    if (option->write)
        return option->write(state);
    return settings->capture && !option->read ? option_write_profile(state)
                                              : param_write(settings, option->name);
}

Text options_command(const State *state) {
    const Capture *capture = state->scenes[state->scene].settings.capture;
    Text command = capture ? text_format("warpglass%s", program_args_words(&capture->args, false).s)
                           : text_format("warpglass %s", scene_get(state->scene)->name);
    for (const Option *option = options_table(); option->name; option++) {
        Text value = write_option(state, option);
        if (*value.s && option->argument)
            text_append(&command, " --%s %s", option->name, value.s);
        else if (*value.s)
            text_append(&command, " --%s", option->name);
    }
    if (capture)
        text_append(&command, "%s", program_args_words(&capture->args, true).s);
    return command;
}

Text options_launch_command(const Settings *settings) {
    State *state = memory_alloc(1, sizeof *state);
    state->scene = settings->scene;
    state_scene(state)->settings = *settings;
    Text command = options_command(state);
    free(state);
    return command;
}

// Ends the word in place. NULL when there are no more.
static char *take_word(char **rest) {
    char *word = *rest + strspn(*rest, " "), *to = word, *from = word;
    for (bool is_quoted = false; *from && (is_quoted || *from != ' '); from++) {
        is_quoted ^= *from == '"';
        if (*from != '"')
            *to++ = *from;
    }
    *rest = *from ? from + 1 : from;
    *to = '\0';
    return from > word ? word : NULL;
}

// Returns the words after the option, or NULL.
static char **take_option(char **words, unsigned groups, Arguments *arguments, Error *error) {
    const Option *option = option_named(*words);
    char *value = *words++, *name = strsep(&value, "=");
    if (!option || !(option->group & groups))
        error_set(error, ERROR_UNKNOWN_NAME, "'%.80s' is not an option that can be given here",
                  name);
    else if (value && !option->argument)
        error_set(error, ERROR_BAD_VALUE, "%s takes no value", name);
    else if (!value && option->argument && !*words)
        error_set(error, ERROR_BAD_VALUE, "%s needs a value", name);
    else
        return options_give(arguments, (int)(option - options_table()),
                            value              ? value
                            : option->argument ? *words++
                                               : ""),
               words;
    return NULL;
}

bool options_read_line(Request *request, const char *line, unsigned groups, CaptureCache *captures,
                       Error *error) {
    Text copy = text_format("%s", line);
    if (strlen(line) >= sizeof copy.s)
        return error_set(error, ERROR_OVER_LIMIT, "the options are too long, limit %zu bytes",
                         sizeof copy.s - 1);
    char *all[sizeof copy.s], **words = all, *rest = copy.s;
    for (int count = 0; (all[count] = take_word(&rest)); count++) {
    }
    words += *words && strcmp(*words, "warpglass") == 0;
    Arguments arguments = {0};
    bool fine = !captures || program_args_take(&arguments.program, words, options_own_words, error);
    arguments.scene = *words && **words != '-' ? *words++ : NULL;
    groups |= arguments.program.sources.count ? OPTIONS_PROGRAM | OPTIONS_CAPTURE : 0;
    while (fine && *words)
        fine = (words = take_option(words, groups, &arguments, error));
    fine = fine && options_apply(request, &arguments, captures, error);
    request->program.args = NULL;
    program_args_free(&arguments.program);
    return fine;
}
