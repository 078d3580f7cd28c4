#include "ui/options/arguments.h"
#include "base/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

// --help and --version are not in the table, since they change no request.
static const Option help = {.name = "help"}, version = {.name = "version"};

static const Option *nth_option(int index) {
    return index == 0 ? &help : index == 1 ? &version : &options_table()[index - 2];
}

// Finds a long option by name. A unique prefix is enough if `may_abbreviate` is set. It is not set
// when a program is named, because an unknown flag then goes to nvcc.
static const Option *find_long(const char *name, size_t length, bool may_abbreviate) {
    const Option *found = NULL;
    int matches = 0;
    for (int i = 0; nth_option(i)->name; i++) {
        if (strncmp(nth_option(i)->name, name, length) != 0)
            continue;
        found = nth_option(i);
        if (!found->name[length] || (may_abbreviate && length && found == &help))
            return found;
        matches++;
    }
    return may_abbreviate && matches == 1 ? found : NULL;
}

// One of warpglass's own options as it was typed, and how many words it takes up.
typedef struct {
    const Option *option; // NULL if the word is not one of warpglass's options
    const char *value;    // NULL if no value was given
    int words;
} Found;

static Found find_option(const char *const *words, bool has_program) {
    const char *word = *words;
    Found found = {.words = 1};
    if (strncmp(word, "--", 2) == 0) {
        const char *equals = strchrnul(word, '=');
        found.option = find_long(word + 2, (size_t)(equals - word - 2), !has_program);
        found.value = *equals ? equals + 1 : NULL;
    } else if (strcmp(word, "-h") == 0) {
        found.option = &help;
    } else if (strncmp(word, "-o", 2) == 0 && !(has_program && word[2] == 'p')) { // nvcc has -optf
        found.option = find_long("output", strlen("output"), false);
        found.value = word[2] ? word + 2 : NULL;
    }
    const char *argument = found.option ? found.option->argument : NULL;
    const char *next = words[1];
    // An optional value is always a number, so the next word is taken for one only if it starts
    // with a digit.
    if (argument && !found.value && next &&
        (*argument != '[' || (isdigit((unsigned char)*next) && !program_is_source(next))))
        found = (Found){.option = found.option, .value = next, .words = 2};
    return found;
}

static bool ends_options(const char *word) {
    return !word || strcmp(word, "--") == 0;
}

typedef enum { NAMES_NO_PROGRAM, NAMES_BUILT_PROGRAM, NAMES_SOURCES } Naming;

// The operand of `lesson` may be any path, and so may those of `exercise` and `grade`.
static Naming find_program(const char *const *words) {
    bool has_path = false, is_lesson = false;
    for (; !ends_options(*words); words += find_option(words, true).words) {
        if (strcasecmp(*words, "grade") == 0 || strcasecmp(*words, "exercise") == 0)
            return NAMES_NO_PROGRAM;
        if (**words != '-' && program_is_cuda(*words))
            return NAMES_SOURCES;
        is_lesson |= strcasecmp(*words, "lesson") == 0;
        has_path |= **words != '-' && program_is_built(*words);
    }
    return has_path && !is_lesson ? NAMES_BUILT_PROGRAM : NAMES_NO_PROGRAM;
}

static bool give(Arguments *arguments, Found found, Error *error) {
    const Option *option = found.option;
    if (found.value && !option->argument)
        return error_set(error, ERROR_BAD_VALUE, "--%s takes no value", option->name);
    if (!found.value && option->argument && *option->argument != '[')
        return error_set(error, ERROR_BAD_VALUE, "--%s needs a value", option->name);
    arguments->asks_help |= option == &help;
    arguments->asks_version |= option == &version;
    if (option == &help || option == &version)
        return true;
    const char **kept = &arguments->values[option - options_table()];
    const char *value = found.value ? found.value : "";
    const char *earlier = *kept && option->group & OPTIONS_ADDS_UP ? *kept : "";
    size_t size = strlen(earlier) + strlen(value) + sizeof ",";
    char *joined = arena_alloc(&arguments->arena, size);
    snprintf(joined, size, "%s%s%s", earlier, *earlier ? "," : "", value);
    *kept = joined;
    return true;
}

// Parses the next option, nvcc flag or operand. Returns how many words it used, or 0 on an error.
static int take(Arguments *arguments, const char *const *words, Naming naming, Error *error) {
    ProgramArgs *program = &arguments->program;
    bool has_program = naming != NAMES_NO_PROGRAM;
    Found found = find_option(words, has_program);
    bool is_flag = **words == '-' && (*words)[1];
    if (found.option)
        return give(arguments, found, error) ? found.words : 0;
    if (is_flag && naming == NAMES_SOURCES)
        return program_args_add_flag(program, words, error) ? program_flag_words(*words) : 0;
    if (is_flag)
        return error_set(error, ERROR_UNKNOWN_NAME,
                         "there is no option %.80s; see warpglass --help", *words);
    if (naming == NAMES_SOURCES
            ? program_is_source(*words)
            : has_program && !program->sources.count && program_is_built(*words))
        words_add_copy(&program->sources, &program->arena, *words);
    else
        words_add_copy(&arguments->operands, &arguments->arena, *words);
    return 1;
}

bool arguments_read(Arguments *arguments, const char *const *words, Error *error) {
    Naming naming = find_program(words);
    for (int taken; !ends_options(*words); words += taken)
        if (!(taken = take(arguments, words, naming, error)))
            return false;
    for (words += *words != NULL; *words; words++) {
        if (naming != NAMES_NO_PROGRAM)
            words_add_copy(&arguments->program.arguments, &arguments->program.arena, *words);
        else
            words_add_copy(&arguments->operands, &arguments->arena, *words);
    }
    return true;
}

bool arguments_read_line(Arguments *arguments, const char *line, Error *error) {
    Words words = {0};
    char *rest = arena_string(&arguments->arena, line, strlen(line));
    while ((*ARRAY_PUSH(&words) = words_split(&rest))) {
    }
    const char **first = words.items;
    first += *first && strcmp(*first, "$") == 0; // skip a pasted shell prompt
    first += *first && strcmp(path_name(*first), "warpglass") == 0;
    bool fine = arguments_read(arguments, first, error);
    free(words.items);
    return fine;
}

void arguments_free(Arguments *arguments) {
    free(arguments->operands.items);
    program_args_free(&arguments->program);
    arena_free(&arguments->arena);
    *arguments = (Arguments){0};
}

const Option *arguments_outside(const Arguments *arguments, unsigned groups) {
    for (int i = 0; options_table()[i].name; i++)
        if (arguments->values[i] && !(options_table()[i].group & groups))
            return &options_table()[i];
    return NULL;
}

void arguments_write_word(FILE *stream, const char *word) {
    const char *quote = !*word || strpbrk(word, " [") ? "\"" : "";
    fprintf(stream, " %s", quote);
    for (; *word; word++)
        fprintf(stream, "%s%c", *word == '"' ? "\\" : "", *word);
    fputs(quote, stream);
}

static void write_words(FILE *stream, const Words *words) {
    for (int i = 0; i < words->count; i++)
        arguments_write_word(stream, words->items[i]);
}

void arguments_write_program(FILE *stream, const ProgramArgs *program, bool is_before_options) {
    if (is_before_options) {
        write_words(stream, &program->sources);
        write_words(stream, &program->flags);
    } else if (program->arguments.count) {
        fputs(" --", stream);
        write_words(stream, &program->arguments);
    }
}

void arguments_write(FILE *stream, const Arguments *arguments, unsigned groups, bool has_program) {
    if (has_program)
        arguments_write_program(stream, &arguments->program, true);
    for (const Option *option = options_table(); option->name; option++) {
        const char *value = arguments->values[option - options_table()];
        if (!value || !(option->group & groups))
            continue;
        fprintf(stream, " --%s", option->name);
        if (option->argument && (*value || *option->argument != '['))
            arguments_write_word(stream, value);
    }
    if (has_program)
        arguments_write_program(stream, &arguments->program, false);
}

const char *arguments_value(const Arguments *arguments, const char *name) {
    return arguments->values[find_long(name, strlen(name), false) - options_table()];
}
