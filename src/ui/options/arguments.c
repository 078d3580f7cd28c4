// This file sorts the words of a command line into warpglass's options, a user's program with its
// flags for nvcc, and *operands*, which are all the other words. It also writes words back. Each
// option is in some *groups*, which are the OPTIONS_ bits.
//
// What a word means depends on whether the line names a program. If it names sources, a flag that
// is not ours goes to nvcc, and our own options must then be spelled in full. So the words are gone
// through twice: once to look for a program, and once to sort them. No value is checked here.
#include "ui/options/arguments.h"

#include "base/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

// --help and --version are not in the table, since they change no request.
static const Option help = {.name = "help"};
static const Option version = {.name = "version"};

// Whether a line names a program, and how.
typedef enum { NAMES_NO_PROGRAM, NAMES_BUILT_PROGRAM, NAMES_SOURCES } ProgramNaming;

// One of warpglass's own options, as it was typed.
typedef struct {
    const Option *option; // NULL if the word is not one of warpglass's options
    const char *value;    // NULL if no value was given
    int word_count;       // 2 if the value is a word of its own, and otherwise 1
} TypedOption;

// Returns the options of the table, and then --help and --version. After those it returns NULL.
static const Option *option_at(int index) {
    const Option *const extras[] = {&help, &version, NULL};
    return index < options_count() ? &options_table()[index] : extras[index - options_count()];
}

static bool name_starts_with(const Option *option, const char *prefix, size_t length) {
    return strncmp(option->name, prefix, length) == 0;
}

static const Option *find_by_name(const char *name, size_t length) {
    for (int i = 0; option_at(i); i++)
        if (name_starts_with(option_at(i), name, length) && !option_at(i)->name[length])
            return option_at(i);
    return NULL;
}

// Finds the only option whose name starts with a prefix. --help wins over any other, so that --h
// still means that.
static const Option *find_by_prefix(const char *prefix, size_t length) {
    if (length > 0 && name_starts_with(&help, prefix, length))
        return &help;

    const Option *found = NULL;
    for (int i = 0; option_at(i); i++) {
        if (!name_starts_with(option_at(i), prefix, length))
            continue;
        if (found)
            return NULL;
        found = option_at(i);
    }
    return found;
}

// word = "--" name ("=" value)? | "-h" | "-o" value?
static TypedOption parse_option_word(const char *word, bool has_program) {
    TypedOption typed = {.word_count = 1};
    bool is_for_nvcc = has_program && strncmp(word, "-op", 3) == 0; // such as -optf
    if (strncmp(word, "--", 2) == 0) {
        const char *name = word + 2;
        size_t length = strcspn(name, "=");
        typed.option = find_by_name(name, length);
        if (!typed.option && !has_program)
            typed.option = find_by_prefix(name, length);
        typed.value = name[length] ? name + length + 1 : NULL;
    } else if (strcmp(word, "-h") == 0) {
        typed.option = &help;
    } else if (strncmp(word, "-o", 2) == 0 && !is_for_nvcc) {
        typed.option = find_by_name("output", strlen("output"));
        typed.value = word[2] ? word + 2 : NULL;
    }
    return typed;
}

static bool has_optional_value(const Option *option) {
    return option->argument && *option->argument == '[';
}

// Says whether the word after an option is its value. An optional value is always a number, so a
// word is taken for one only if it starts with a digit.
static bool takes_as_value(const Option *option, const char *next) {
    if (!option->argument || !next)
        return false;
    if (has_optional_value(option))
        return isdigit((unsigned char)*next) && !program_is_source(next);
    return true;
}

// Parses the first of the words as an option, with the second if that is its value.
static TypedOption parse_option(const char *const *words, bool has_program) {
    TypedOption typed = parse_option_word(words[0], has_program);
    if (typed.option && !typed.value && takes_as_value(typed.option, words[1])) {
        typed.value = words[1];
        typed.word_count = 2;
    }
    return typed;
}

static bool ends_options(const char *word) {
    return !word || strcmp(word, "--") == 0;
}

// Says whether the words name a program, and how. The operands of `grade` and `exercise` are never
// the program to run, whatever they look like. The operand of `lesson` is a path, but not that of a
// built program.
static ProgramNaming find_program(const char *const *words) {
    bool has_path = false;
    bool is_lesson = false;
    const bool has_program = true; // this is assumed, so that no option is matched by a prefix
    for (int i = 0; !ends_options(words[i]); i += parse_option(words + i, has_program).word_count) {
        const char *word = words[i];
        if (*word == '-')
            continue;
        if (strcasecmp(word, "grade") == 0 || strcasecmp(word, "exercise") == 0)
            return NAMES_NO_PROGRAM;
        if (program_is_cuda(word))
            return NAMES_SOURCES;
        is_lesson |= strcasecmp(word, "lesson") == 0;
        has_path |= program_is_built(word);
    }
    return has_path && !is_lesson ? NAMES_BUILT_PROGRAM : NAMES_NO_PROGRAM;
}

// Keeps a copy of an option's value, in place of an earlier one or joined to it.
static void keep_value(Arguments *arguments, const Option *option, const char *value) {
    const char **kept = &arguments->values[option - options_table()];
    bool joins = option->groups & OPTIONS_ADDS_UP && *kept && **kept;
    char *whole = joins ? memory_format("%s,%s", *kept, value) : memory_format("%s", value);
    *kept = arena_string(&arguments->arena, whole, strlen(whole));
    free(whole);
}

static bool add_option(Arguments *arguments, TypedOption typed, Error *error) {
    const Option *option = typed.option;
    if (typed.value && !option->argument)
        return error_set(error, ERROR_BAD_VALUE, "--%s takes no value", option->name);
    if (!typed.value && option->argument && !has_optional_value(option))
        return error_set(error, ERROR_BAD_VALUE, "--%s needs a value", option->name);

    if (option == &help)
        arguments->asks_help = true;
    else if (option == &version)
        arguments->asks_version = true;
    else
        keep_value(arguments, option, typed.value ? typed.value : "");
    return true;
}

// Adds a word that is no flag. It is one of the program's files, or else an operand.
static void add_bare_word(Arguments *arguments, const char *word, ProgramNaming naming) {
    ProgramArgs *program = &arguments->program;
    bool is_source = naming == NAMES_SOURCES && program_is_source(word);
    bool is_built =
        naming == NAMES_BUILT_PROGRAM && program->sources.count == 0 && program_is_built(word);
    if (is_source || is_built)
        words_add_copy(&program->sources, &program->arena, word);
    else
        words_add_copy(&arguments->operands, &arguments->arena, word);
}

// Reads the next option, nvcc flag or bare word. Returns how many words it used, or 0 on an error.
static int read_next(Arguments *arguments, const char *const *words, ProgramNaming naming,
                     Error *error) {
    TypedOption typed = parse_option(words, naming != NAMES_NO_PROGRAM);
    if (typed.option)
        return add_option(arguments, typed, error) ? typed.word_count : 0;

    const char *word = words[0];
    bool is_flag = word[0] == '-' && word[1];
    if (!is_flag) {
        add_bare_word(arguments, word, naming);
        return 1;
    }

    if (naming != NAMES_SOURCES) {
        error_set(error, ERROR_UNKNOWN_NAME, "there is no option %.80s; see warpglass --help",
                  word);
        return 0;
    }
    return program_args_add_flag(&arguments->program, words, error) ? program_flag_words(word) : 0;
}

// Adds a list of words that ends with NULL to the arguments.
bool arguments_read(Arguments *arguments, const char *const *words, Error *error) {
    ProgramNaming naming = find_program(words);
    while (!ends_options(*words)) {
        int used = read_next(arguments, words, naming, error);
        if (used == 0)
            return false;
        words += used;
    }
    if (!*words)
        return true;

    // The words after "--" are the program's own arguments. With no program they are operands.
    for (int i = 1; words[i]; i++) {
        if (naming == NAMES_NO_PROGRAM)
            words_add_copy(&arguments->operands, &arguments->arena, words[i]);
        else
            words_add_copy(&arguments->program.arguments, &arguments->program.arena, words[i]);
    }
    return true;
}

bool arguments_read_line(Arguments *arguments, const char *line, Error *error) {
    Words words = {0};
    char *rest = arena_string(&arguments->arena, line, strlen(line));
    for (const char *word = words_split(&rest); word; word = words_split(&rest))
        *ARRAY_PUSH(&words) = word;
    *ARRAY_PUSH(&words) = NULL;

    // A command that was pasted may start with a shell's prompt, and then with our own name.
    const char **first = words.items;
    if (*first && strcmp(*first, "$") == 0)
        first++;
    if (*first && strcmp(path_name(*first), "warpglass") == 0)
        first++;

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

// Returns the value of the named option. It is empty for a flag, and NULL if it was not given.
const char *arguments_value(const Arguments *arguments, const char *name) {
    return arguments->values[find_by_name(name, strlen(name)) - options_table()];
}

const char *arguments_operand(const Arguments *arguments, int index) {
    return index < arguments->operands.count ? arguments->operands.items[index] : NULL;
}

// Returns the first option that was given and is in none of `groups`, or NULL.
const Option *arguments_outside(const Arguments *arguments, unsigned groups) {
    for (int i = 0; i < options_count(); i++)
        if (arguments->values[i] && !(options_table()[i].groups & groups))
            return &options_table()[i];
    return NULL;
}

// Writes a space and the word, in quotes if it is empty or has a space. A word with a bracket is
// quoted too, so that a shell does not take it for a pattern.
void arguments_write_word(FILE *stream, const char *word) {
    const char *quote = !*word || strpbrk(word, " [") ? "\"" : "";
    fprintf(stream, " %s", quote);
    for (int i = 0; word[i]; i++) {
        if (word[i] == '"')
            fputc('\\', stream);
        fputc(word[i], stream);
    }
    fputs(quote, stream);
}

void arguments_write_options(FILE *stream, const Arguments *arguments, unsigned groups) {
    for (int i = 0; i < options_count(); i++) {
        const Option *option = &options_table()[i];
        const char *value = arguments->values[i];
        if (!value || !(option->groups & groups))
            continue;

        fprintf(stream, " --%s", option->name);
        bool stands_alone = !option->argument || (has_optional_value(option) && !*value);
        if (!stands_alone)
            arguments_write_word(stream, value);
    }
}

static void write_words(FILE *stream, const Words *words) {
    for (int i = 0; i < words->count; i++)
        arguments_write_word(stream, words->items[i]);
}

void arguments_write_sources(FILE *stream, const ProgramArgs *program) {
    write_words(stream, &program->sources);
    write_words(stream, &program->flags);
}

void arguments_write_own_arguments(FILE *stream, const ProgramArgs *program) {
    if (program->arguments.count > 0)
        fputs(" --", stream);
    write_words(stream, &program->arguments);
}
