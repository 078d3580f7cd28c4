// Reads an assignment's text, with a function for each field. The fields before the first title
// describe the whole assignment, and fill in the *usual* case. Each title, a line that begins with
// #, then starts a *case*, which is one test, as a copy of the usual one, and the fields under it
// change that copy.
#include "course/assignments/assignment.h"

#include "base/fields.h"
#include "base/values.h"
#include "course/assignments/code.h"
#include "course/assignments/harness.h"
#include "course/assignments/looks_like.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { USUAL_SECONDS = 5, MOST_SECONDS = 3600, MOST_POINTS = 1000000 };
#define LEAST_SECONDS 0.1
#define USUAL_TOLERANCE 1e-4
#define MOST_ABSOLUTE_TOLERANCE 1e30

// This is the `self` of the FieldReader.
typedef struct {
    Assignment *assignment;
    bool has_compare_field;
} AssignmentParser;

static Assignment *assignment_of(const FieldReader *reader) {
    const AssignmentParser *parser = reader->self;
    return parser->assignment;
}

// Returns the case that a field now changes: the last one, or before any title the usual one.
static Case *current_case(const FieldReader *reader) {
    Assignment *assignment = assignment_of(reader);
    int count = assignment->cases.count;
    return count ? &assignment->cases.items[count - 1] : &assignment->usual;
}

static void add_all_words(Words *words, const Words *added) {
    for (int i = 0; i < added->count; i++)
        WORDS_ADD(words, added->items[i]);
}

// Splits a value in place, and adds its words.
static void add_split_words(Words *words, char *value) {
    for (const char *word = words_split(&value); word; word = words_split(&value))
        WORDS_ADD(words, word);
}

// Reads the name of one file, and adds that file to the assignment.
static bool read_file_name(FieldReader *reader, char *value, const char **name) {
    char *rest = value;
    *name = words_split(&rest);
    if (!*name || words_split(&rest))
        return error_set(reader->error, ERROR_BAD_VALUE, "expected one file%s",
                         *value ? "; put a name with spaces in quotes" : "");
    return assignment_add_file(assignment_of(reader), *name, reader->error);
}

// The fields of the whole assignment.

static bool read_title(FieldReader *reader, char *value) {
    assignment_of(reader)->title = value;
    return true;
}

// Each `task:` adds a line to the task.
static bool read_task(FieldReader *reader, char *value) {
    Assignment *assignment = assignment_of(reader);
    if (!assignment->task) {
        assignment->task = value;
        return true;
    }

    char *joined = memory_format("%s\n%s", assignment->task, value);
    assignment->task = arena_string(&assignment->arena, joined, strlen(joined));
    free(joined);
    return true;
}

static bool read_reference(FieldReader *reader, char *value) {
    Assignment *assignment = assignment_of(reader);
    if (!read_file_name(reader, value, &assignment->reference))
        return false;
    if (!program_is_cuda(assignment->reference))
        return fields_fail(reader, "the reference is a CUDA source, whose name ends in .cu");
    return true;
}

static bool read_starter(FieldReader *reader, char *value) {
    return read_file_name(reader, value, &assignment_of(reader)->starter);
}

static bool read_harness(FieldReader *reader, char *value) {
    return read_file_name(reader, value, &assignment_of(reader)->harness_file);
}

// Fails unless a command line could have these flags for nvcc. The list ends with NULL.
static bool check_flags(const char *const *flags, Error *error) {
    ProgramArgs scratch = {0};
    bool fine = true;
    for (int i = 0; fine && flags[i];) {
        fine = program_args_add_flag(&scratch, flags + i, error);
        i += program_flag_words(flags[i]);
    }
    program_args_free(&scratch);
    return fine;
}

static bool read_flags(FieldReader *reader, char *value) {
    Words flags = {0};
    add_split_words(&flags, value);
    add_all_words(&assignment_of(reader)->flags, &flags);

    *ARRAY_PUSH(&flags) = NULL;
    bool fine = check_flags(flags.items, reader->error);
    free(flags.items);
    return fine;
}

static bool read_compare(FieldReader *reader, char *value) {
    static const char *const names[] = {"printed", "copies", NULL}; // in the order of Compared
    AssignmentParser *parser = reader->self;
    int index = 0;
    if (!values_choice(value, names, &index, reader->error))
        return false;

    parser->assignment->compared = (Compared)index;
    parser->has_compare_field = true;
    return true;
}

static bool read_ignore(FieldReader *reader, char *value) {
    if (!*value)
        return fields_fail(reader, "expected some words of the lines to leave out");
    WORDS_ADD(&assignment_of(reader)->ignored, value);
    return true;
}

// Takes the comments out of a field of C++. Its lines have been joined by spaces, so they are first
// parted again: a comment ends with its own line.
static void drop_comments(const FieldReader *reader, char *value) {
    for (int i = 0; i < reader->value_lines.count; i++) {
        char *joint = value + reader->value_lines.items[i].end;
        if (*joint == ' ')
            *joint = '\n';
    }
    code_drop_comments(value);
}

// Adds an array to the harness, the host code that will be generated to call the student's kernels.
// The array starts as `defaults`, and the declaration gives the rest.
static bool read_array(FieldReader *reader, char *declaration, HarnessArray defaults) {
    Assignment *assignment = assignment_of(reader);
    HarnessArray *array = ARRAY_PUSH(&assignment->arrays);
    *array = defaults;
    array->line = reader->line;
    drop_comments(reader, declaration);
    return harness_read_array(declaration, array, reader->error);
}

static bool read_input(FieldReader *reader, char *value) {
    return read_array(reader, value, (HarnessArray){.fill = "random(0, 9)"});
}

static bool read_output(FieldReader *reader, char *value) {
    return read_array(reader, value, (HarnessArray){.is_output = true});
}

static bool read_scratch(FieldReader *reader, char *value) {
    return read_array(reader, value, (HarnessArray){0});
}

static bool read_launch(FieldReader *reader, char *value) {
    drop_comments(reader, value);
    HarnessLaunch launch = {.statement = value, .line = reader->line};
    *ARRAY_PUSH(&assignment_of(reader)->launches) = launch;
    return true;
}

// The fields of a case.

static bool read_arguments(FieldReader *reader, char *value) {
    add_split_words(&current_case(reader)->arguments, value);
    return true;
}

static bool read_stdin(FieldReader *reader, char *value) {
    return read_file_name(reader, value, &current_case(reader)->input);
}

static bool read_files(FieldReader *reader, char *value) {
    Case *current = current_case(reader);
    for (const char *name = words_split(&value); name; name = words_split(&value)) {
        if (*name == '/' || strstr(name, ".."))
            return fields_fail(reader,
                               "these files must be in the assignment's folder, or under it");
        if (current->file_count == CASE_MOST_FILES)
            return error_set(reader->error, ERROR_OVER_LIMIT, "a case's limit is %d files",
                             CASE_MOST_FILES);
        if (!assignment_add_file(assignment_of(reader), name, reader->error))
            return false;
        current->files[current->file_count++] = name;
    }
    return true;
}

static bool read_points(FieldReader *reader, char *value) {
    return values_number(value, 0, MOST_POINTS, &current_case(reader)->points, reader->error);
}

static bool read_hidden(FieldReader *reader, char *value) {
    static const char *const names[] = {"no", "yes", NULL};
    int index = 0;
    if (!values_choice(value, names, &index, reader->error))
        return false;

    current_case(reader)->is_hidden = index == 1;
    return true;
}

static bool read_seconds(FieldReader *reader, char *value) {
    return values_number(value, LEAST_SECONDS, MOST_SECONDS, &current_case(reader)->seconds,
                         reader->error);
}

// tolerance = relative absolute?
// A lone number serves for both.
static bool read_tolerance(FieldReader *reader, char *value) {
    Tolerance *tolerance = &current_case(reader)->tolerance;
    current_case(reader)->has_own_tolerance = true;
    const char *relative = strsep(&value, " ");
    const char *absolute = value ? value : relative;
    return values_number(relative, 0, 1, &tolerance->relative, reader->error) &&
           values_number(absolute, 0, MOST_ABSOLUTE_TOLERANCE, &tolerance->absolute, reader->error);
}

// Skips any spaces, and then the word if it comes next. Returns whether it did come next.
static bool skip_word(char **text, const char *word) {
    *text += strspn(*text, " ");
    if (strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

// bound = ("<=" | ">=") (number | number? ("*" | "x")? "reference")
// Returns false if the text is not of that form.
static bool parse_bound(char *text, CountLimit *limit) {
    limit->is_least = skip_word(&text, ">=") || skip_word(&text, "≥");
    if (!limit->is_least && !skip_word(&text, "<=") && !skip_word(&text, "≤"))
        return false;

    char *rest;
    double number = strtod(text, &rest);
    bool has_number = rest > text;
    bool has_times = skip_word(&rest, "*") || skip_word(&rest, "x") || skip_word(&rest, "×");
    limit->is_relative = skip_word(&rest, "reference");
    limit->bound = has_number ? number : 1;

    bool is_bare_number = has_number && !has_times;
    return *rest == '\0' && limit->bound >= 0 && (limit->is_relative || is_bare_number);
}

// Ends a limit's text before its "otherwise:", and returns the hint after that, or NULL.
static const char *split_off_hint(char *value) {
    static const char joint[] = " otherwise:";
    char *at = strcasestr(value, joint);
    if (!at)
        return NULL;

    *at = '\0';
    const char *hint = at + strlen(joint);
    return hint + strspn(hint, " ");
}

// limit = count bound ("otherwise:" hint)?
static bool read_limit(FieldReader *reader, char *value, CountLimit *limit) {
    limit->hint = split_off_hint(value);

    int length = 0;
    while (isalpha((unsigned char)value[length]) || value[length] == '-')
        length++;
    if (!parse_bound(value + length, limit))
        return fields_fail(reader, "expected no errors, no warnings, or a limit like "
                                   "loads <= 1.5 * reference");

    Text name = text_format("%.*s", length, value);
    limit->count = named_count_find(name.s);
    if (!limit->count)
        return error_set(reader->error, ERROR_UNKNOWN_NAME,
                         "'%.60s' is nothing that is counted, as loads, sectors and conflicts are",
                         name.s);
    return true;
}

// require = "no errors" | "no warnings" | limit
static bool read_require(FieldReader *reader, char *value) {
    Case *current = current_case(reader);
    bool forbids_warnings = strcasecmp(value, "no warnings") == 0;
    if (forbids_warnings || strcasecmp(value, "no errors") == 0) {
        current->allows_errors = false;
        current->forbids_warnings |= forbids_warnings;
        return true;
    }

    if (current->limit_count == CASE_MOST_LIMITS)
        return error_set(reader->error, ERROR_OVER_LIMIT, "a case may have %d limits",
                         CASE_MOST_LIMITS);
    return read_limit(reader, value, &current->limits[current->limit_count++]);
}

static bool read_allow(FieldReader *reader, char *value) {
    if (strcasecmp(value, "errors") != 0)
        return fields_fail(reader, "expected allow: errors");
    current_case(reader)->allows_errors = true;
    return true;
}

static bool read_hint(FieldReader *reader, char *value) {
    current_case(reader)->hint = value;
    return true;
}

// The file as a whole.

static bool before_cases(FieldReader *reader, const char *name) {
    const Assignment *assignment = assignment_of(reader);
    if (assignment->cases.count > 0)
        return error_set(reader->error, ERROR_BAD_VALUE,
                         "%s: goes before the first case. Line %d began that case, " CASE_RULE,
                         name, assignment->cases.items[0].line);
    return true;
}

static const Field fields[] = {
    {.name = "assignment", .read = read_title, .check_place = before_cases},
    {.name = "format", .read = fields_read_format, .check_place = before_cases},
    {.name = "task", .read = read_task, .check_place = before_cases},
    {
        .name = "reference",
        .read = read_reference,
        .check_place = before_cases,
        .is_value = looks_like_file_name,
    },
    {
        .name = "starter",
        .read = read_starter,
        .check_place = before_cases,
        .is_value = looks_like_file_name,
    },
    {
        .name = "harness",
        .read = read_harness,
        .check_place = before_cases,
        .is_value = looks_like_file_name,
    },
    {.name = "flags", .read = read_flags, .check_place = before_cases, .is_list = true},
    {.name = "compare", .read = read_compare, .check_place = before_cases},
    {.name = "ignore", .read = read_ignore, .check_place = before_cases, .is_list = true},
    {.name = "input", .read = read_input, .check_place = before_cases},
    {.name = "output", .read = read_output, .check_place = before_cases},
    {.name = "scratch", .read = read_scratch, .check_place = before_cases},
    {.name = "launch", .read = read_launch, .check_place = before_cases},
    {.name = "arguments",
     .read = read_arguments,
     .is_value = looks_like_named_number,
     .is_list = true},
    {.name = "stdin", .read = read_stdin, .is_value = looks_like_file_name},
    {.name = "files", .read = read_files, .is_value = looks_like_file_name},
    {.name = "points", .read = read_points, .is_value = looks_like_numbers},
    {.name = "hidden", .read = read_hidden, .is_value = looks_like_yes_or_no},
    {.name = "seconds", .read = read_seconds, .is_value = looks_like_numbers},
    {.name = "tolerance", .read = read_tolerance, .is_value = looks_like_numbers},
    {.name = "require", .read = read_require, .is_value = looks_like_requirement},
    {.name = "allow", .read = read_allow, .is_value = looks_like_allowance},
    {.name = "hint", .read = read_hint},
    {0},
};

static bool begin_case(FieldReader *reader, const char *line) {
    Assignment *assignment = assignment_of(reader);
    const char *title = fields_title(line);
    if (assignment->cases.count == ASSIGNMENT_MOST_CASES)
        return error_set(reader->error, ERROR_OVER_LIMIT, "an assignment's limit is %d cases",
                         ASSIGNMENT_MOST_CASES);
    if (!*title)
        return fields_fail(reader,
                           "a case needs a title after its #. This line began one, " CASE_RULE);

    Case *added = ARRAY_PUSH(&assignment->cases);
    *added = assignment->usual;
    added->title = arena_string(&assignment->arena, title, strlen(title));
    added->line = reader->line;

    // The case gets a list of arguments of its own, since it may add to them.
    added->arguments = (Words){0};
    add_all_words(&added->arguments, &assignment->usual.arguments);
    return true;
}

static const FieldSyntax syntax = {
    .fields = fields,
    .begin_section = begin_case,
    .newest_format = ASSIGNMENT_FORMAT,
    .noun = "an assignment",
    .expected = "expected # and a case's title, or a field such as points:",
};

static bool has_generated_harness(const Assignment *assignment) {
    return assignment->arrays.count > 0 || assignment->launches.count > 0;
}

// Decides what the text has left open. With a harness, what is compared is the data that is copied
// to the host, and not the printed text.
static void fill_in_defaults(const AssignmentParser *parser) {
    Assignment *assignment = parser->assignment;
    bool has_harness = has_generated_harness(assignment) || assignment->harness_file;
    if (has_harness && !parser->has_compare_field)
        assignment->compared = COMPARE_COPIES;
    if (!assignment->title)
        assignment->title = assignment->name;
}

// Checks what can be checked only when all the fields have been read.
static bool check_whole(FieldReader *reader) {
    const Assignment *assignment = assignment_of(reader);
    if (!assignment->reference)
        return fields_fail(reader, "an assignment needs a line like reference: solution.cu");
    if (assignment->cases.count == 0)
        return fields_fail(reader, "there are no cases; one starts with # and its title");
    if (assignment_points(assignment) <= 0)
        return fields_fail(reader, "the cases have no points");

    if (!has_generated_harness(assignment))
        return true;
    if (assignment->harness_file)
        return fields_fail(reader,
                           "give either a harness:, or input:, output: and launch: to make one");
    return harness_check(assignment, &reader->line, reader->error);
}

bool assignment_parse(Assignment *assignment, const Embedded *text, int *line, Error *error) {
    assignment->usual = (Case){
        .points = 1,
        .seconds = USUAL_SECONDS,
        .tolerance = {.relative = USUAL_TOLERANCE, .absolute = USUAL_TOLERANCE},
    };
    AssignmentParser parser = {.assignment = assignment};
    FieldReader reader = {
        .syntax = &syntax,
        .self = &parser,
        .arena = &assignment->arena,
        .error = error,
    };

    bool fine = fields_read(&reader, text->bytes, embedded_size(text));
    if (fine) {
        fill_in_defaults(&parser);
        fine = check_whole(&reader);
    }
    *line = reader.line;
    return fine;
}
