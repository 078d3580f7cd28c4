// Between a state and the command that makes it, by the table of options.
#include "scenes/options.h"

#include "scenes/dial.h"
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

bool options_apply(Request *request, const char *scene, const char *const *values, Error *error) {
    *request = (Request){state_default()};
    if (scene && !choose_scene(&request->state, scene, error))
        return false;
    const Option *table = options_table();
    for (int i = 0; !scene && table[i].name; i++)
        if (values[i] && table[i].read == option_read_break)
            request->state.scene = SCENE_MATMUL;
    for (int i = 0; table[i].name; i++) {
        if (values[i] && !(table[i].read ? table[i].read(request, values[i], error)
                                         : dial_read(&state_scene(&request->state)->settings,
                                                     table[i].name, values[i], error)))
            return error_set(error, error->code, "--%s%s%.80s: %s", table[i].name,
                             table[i].argument ? " " : "", values[i], error->message);
        bool launch_is_whole = strcmp(table[i].name, "time") == 0;
        if (launch_is_whole && !settings_check(&state_scene(&request->state)->settings, error))
            return false;
    }
    return true;
}

Text options_command(const State *state) {
    Text command = text_format("warpglass %s", scene_get(state->scene)->name);
    for (const Option *option = options_table(); option->name; option++) {
        Text value = option->write
                         ? option->write(state)
                         : dial_write(&state->scenes[state->scene].settings, option->name);
        if (*value.s && option->argument)
            text_append(&command, " --%s %s", option->name, value.s);
        else if (*value.s)
            text_append(&command, " --%s", option->name);
    }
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

static bool take_option(char *word, char **rest, unsigned groups, const char **values,
                        Error *error) {
    char *value = word, *name = strsep(&value, "=");
    const Option *option = options_table();
    while (option->name && !(option->group & groups && strncmp(name, "--", 2) == 0 &&
                             strcmp(name + 2, option->name) == 0))
        option++;
    if (!option->name)
        return error_set(error, ERROR_UNKNOWN_NAME,
                         "'%.80s' is not an option that can be given here", name);
    if (value && !option->argument)
        return error_set(error, ERROR_BAD_VALUE, "%s takes no value", name);
    values[option - options_table()] = value ? value : option->argument ? take_word(rest) : "";
    return values[option - options_table()] ||
           error_set(error, ERROR_BAD_VALUE, "%s needs a value", name);
}

bool options_read_line(Request *request, const char *line, unsigned groups, Error *error) {
    const char *values[MOST_OPTIONS] = {0};
    Text copy = text_format("%s", line);
    if (strlen(line) >= sizeof copy.s)
        return error_set(error, ERROR_OVER_LIMIT, "the options are too long, limit %zu bytes",
                         sizeof copy.s - 1);
    char *rest = copy.s, *word = take_word(&rest);
    word = word && strcmp(word, "warpglass") == 0 ? take_word(&rest) : word;
    const char *scene = word && *word != '-' ? word : NULL;
    for (word = scene ? take_word(&rest) : word; word; word = take_word(&rest))
        if (!take_option(word, &rest, groups, values, error))
            return false;
    return options_apply(request, scene, values, error);
}
