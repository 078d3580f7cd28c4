// Reads an assignment's text. A field is read once all its lines are there.
#include "course/assignments/assignment.h"

#include "base/fields.h"
#include "base/values.h"
#include "course/assignments/harness.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { USUAL_SECONDS = 5 };
#define USUAL_TOLERANCE 1e-4

typedef struct Field Field;

typedef struct {
    Assignment *assignment;
    const Field *field; // whose lines are being gathered, or NULL
    char *value;
    int *line, field_line;
    bool has_compared;
    Error *error;
} Reader;

struct Field {
    const char *name;
    bool (*read)(Reader *reader, char *value);
    bool is_of_case; // it may stand in a case, as well as before the first
};

static bool fail(Reader *reader, const char *why) {
    return error_set(reader->error, ERROR_BAD_VALUE, "%s", why);
}

static Case *open_case(Reader *reader) {
    Assignment *assignment = reader->assignment;
    return assignment->cases.count ? &assignment->cases.items[assignment->cases.count - 1]
                                   : &assignment->usual;
}

static bool read_title(Reader *reader, char *value) {
    reader->assignment->title = value;
    return true;
}

static bool read_task(Reader *reader, char *value) {
    Assignment *assignment = reader->assignment;
    char *joined = memory_format("%s%s%s", assignment->task ? assignment->task : "",
                                 assignment->task ? "\n" : "", value);
    assignment->task = arena_string(&assignment->arena, joined, strlen(joined));
    free(joined);
    return true;
}

static bool read_format(Reader *reader, char *value) {
    int format = 0;
    return values_whole(value, 1, 1000, &format, reader->error) &&
           (format <= ASSIGNMENT_FORMAT ||
            error_set(reader->error, ERROR_BAD_VALUE,
                      "format %d needs a newer warpglass; this one reads up to %d", format,
                      ASSIGNMENT_FORMAT));
}

static bool read_file_name(Reader *reader, char *value, const char **name) {
    const char *rest = value;
    *name = words_split(&value);
    if (!*name || words_split(&value))
        return error_set(reader->error, ERROR_BAD_VALUE, "expected one file%s",
                         *rest ? "; put a name with spaces in quotes" : "");
    return assignment_add_file(reader->assignment, *name, reader->error);
}

static bool read_reference(Reader *reader, char *value) {
    return read_file_name(reader, value, &reader->assignment->reference) &&
           (program_is_cuda(reader->assignment->reference) ||
            fail(reader, "the reference is a CUDA source, whose name ends in .cu"));
}

static bool read_starter(Reader *reader, char *value) {
    return read_file_name(reader, value, &reader->assignment->starter);
}

static bool read_harness(Reader *reader, char *value) {
    return read_file_name(reader, value, &reader->assignment->harness_file);
}

static bool read_stdin(Reader *reader, char *value) {
    return read_file_name(reader, value, &open_case(reader)->input);
}

static bool read_files(Reader *reader, char *value) {
    Case *open = open_case(reader);
    for (const char *name; (name = words_split(&value));) {
        if (*name == '/' || strstr(name, ".."))
            return fail(reader, "these files must be in the assignment's folder, or under it");
        if (open->file_count == CASE_MOST_FILES)
            return error_set(reader->error, ERROR_OVER_LIMIT, "a case's limit is %d files",
                             CASE_MOST_FILES);
        if (!assignment_add_file(reader->assignment, name, reader->error))
            return false;
        open->files[open->file_count++] = name;
    }
    return true;
}

static bool add_words(Words *words, char *value) {
    for (const char *word; (word = words_split(&value));)
        WORDS_ADD(words, word);
    return true;
}

static bool read_flags(Reader *reader, char *value) {
    Words words = {0};
    ProgramArgs checked = {0};
    add_words(&words, value);
    for (int i = 0; i < words.count; i++)
        WORDS_ADD(&reader->assignment->flags, words.items[i]);
    ARRAY_PUSH(&words);
    bool fine = true;
    for (const char **word = words.items; fine && *word; word += program_flag_words(*word))
        fine = program_args_add_flag(&checked, word, reader->error);
    program_args_free(&checked);
    free(words.items);
    return fine;
}

static bool read_arguments(Reader *reader, char *value) {
    return add_words(&open_case(reader)->arguments, value);
}

static bool read_ignore(Reader *reader, char *value) {
    WORDS_ADD(&reader->assignment->ignored, value);
    return *value || fail(reader, "expected some words of the lines to leave out");
}

static bool read_compare(Reader *reader, char *value) {
    static const char *const names[] = {"printed", "copies", NULL};
    int index = 0;
    reader->has_compared = values_choice(value, names, &index, reader->error);
    reader->assignment->compared = (Compared)index;
    return reader->has_compared;
}

static bool read_array(Reader *reader, char *value, const char *usual_fill, bool is_output) {
    HarnessArray *array = ARRAY_PUSH(&reader->assignment->arrays);
    *array = (HarnessArray){.fill = usual_fill, .is_output = is_output};
    return harness_read_array(value, array, reader->error);
}

static bool read_input(Reader *reader, char *value) {
    return read_array(reader, value, "random(0, 9)", false);
}

static bool read_output(Reader *reader, char *value) {
    return read_array(reader, value, NULL, true);
}

static bool read_scratch(Reader *reader, char *value) {
    return read_array(reader, value, NULL, false);
}

static bool read_launch(Reader *reader, char *value) {
    WORDS_ADD(&reader->assignment->launches, value);
    return true;
}

static bool read_hint(Reader *reader, char *value) {
    open_case(reader)->hint = value;
    return true;
}

static bool read_points(Reader *reader, char *value) {
    return values_number(value, 0, 1e6, &open_case(reader)->points, reader->error);
}

static bool read_seconds(Reader *reader, char *value) {
    return values_number(value, 0.1, 3600, &open_case(reader)->seconds, reader->error);
}

static bool read_hidden(Reader *reader, char *value) {
    static const char *const names[] = {"no", "yes", NULL};
    int index = 0;
    bool fine = values_choice(value, names, &index, reader->error);
    open_case(reader)->is_hidden = index;
    return fine;
}

// tolerance = relative absolute?
static bool read_tolerance(Reader *reader, char *value) {
    Tolerance *tolerance = &open_case(reader)->tolerance;
    const char *relative = strsep(&value, " ");
    return values_number(relative, 0, 1, &tolerance->relative, reader->error) &&
           values_number(value ? value : relative, 0, 1e30, &tolerance->absolute, reader->error);
}

static bool read_allow(Reader *reader, char *value) {
    open_case(reader)->allows_errors = true;
    return strcasecmp(value, "errors") == 0 || fail(reader, "expected allow: errors");
}

static bool take(char **text, const char *word) {
    *text += strspn(*text, " ");
    bool is_there = strncasecmp(*text, word, strlen(word)) == 0;
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

// limit = count ("<=" | ">=") (number | number? ("*" | "x")? "reference")
static bool read_limit(Reader *reader, char *value, CountLimit *limit) {
    size_t length = 0;
    while (isalpha((unsigned char)value[length]) || value[length] == '-')
        length++;
    Text name = text_format("%.*s", (int)length, value);
    char *rest = value + length;
    char *end;
    limit->is_least = take(&rest, ">=") || take(&rest, "≥");
    bool is_compared = limit->is_least || take(&rest, "<=") || take(&rest, "≤");
    limit->bound = strtod(rest, &end);
    bool has_number = end > rest, has_times = take(&end, "*") || take(&end, "x") || take(&end, "×");
    limit->is_relative = take(&end, "reference");
    limit->bound = has_number ? limit->bound : 1;
    if (!is_compared || *end || !(limit->bound >= 0) || (has_times && !limit->is_relative) ||
        (!has_number && !limit->is_relative))
        return fail(reader, "expected no errors, no warnings, or a limit like "
                            "loads <= 1.5 * reference");
    return (limit->count = named_count_find(name.s)) ||
           error_set(reader->error, ERROR_UNKNOWN_NAME,
                     "'%.60s' is nothing that is counted, as loads, sectors and conflicts are",
                     name.s);
}

static bool read_require(Reader *reader, char *value) {
    Case *open = open_case(reader);
    if (strcasecmp(value, "no errors") == 0 || strcasecmp(value, "no warnings") == 0) {
        open->allows_errors = false;
        open->forbids_warnings |= strcasecmp(value, "no warnings") == 0;
        return true;
    }
    if (open->limit_count == CASE_MOST_LIMITS)
        return error_set(reader->error, ERROR_OVER_LIMIT, "a case may have %d limits",
                         CASE_MOST_LIMITS);
    return read_limit(reader, value, &open->limits[open->limit_count++]);
}

static const Field fields[] = {
    {.name = "assignment", .read = read_title},
    {.name = "format", .read = read_format},
    {.name = "task", .read = read_task},
    {.name = "reference", .read = read_reference},
    {.name = "starter", .read = read_starter},
    {.name = "harness", .read = read_harness},
    {.name = "flags", .read = read_flags},
    {.name = "compare", .read = read_compare},
    {.name = "ignore", .read = read_ignore},
    {.name = "input", .read = read_input},
    {.name = "output", .read = read_output},
    {.name = "scratch", .read = read_scratch},
    {.name = "launch", .read = read_launch},
    {"arguments", read_arguments, true},
    {"stdin", read_stdin, true},
    {"files", read_files, true},
    {"points", read_points, true},
    {"hidden", read_hidden, true},
    {"seconds", read_seconds, true},
    {"tolerance", read_tolerance, true},
    {"require", read_require, true},
    {"allow", read_allow, true},
    {"hint", read_hint, true},
};

static const Field *field_named(const char *name, int length) {
    for (int i = 0; i < COUNT_OF(fields); i++)
        if (strncasecmp(fields[i].name, name, (size_t)length) == 0 && !fields[i].name[length])
            return &fields[i];
    return NULL;
}

static bool end_field(Reader *reader) {
    const Field *field = reader->field;
    reader->field = NULL;
    if (!field || field->read(reader, arena_string(&reader->assignment->arena, reader->value,
                                                   strlen(reader->value))))
        return true;
    *reader->line = reader->field_line;
    return false;
}

static bool begin_case(Reader *reader, const char *title) {
    Assignment *assignment = reader->assignment;
    if (assignment->cases.count == ASSIGNMENT_MOST_CASES)
        return error_set(reader->error, ERROR_OVER_LIMIT, "an assignment's limit is %d cases",
                         ASSIGNMENT_MOST_CASES);
    Case *added = ARRAY_PUSH(&assignment->cases);
    *added = assignment->usual;
    added->line = *reader->line;
    added->arguments = (Words){0};
    for (int i = 0; i < assignment->usual.arguments.count; i++)
        WORDS_ADD(&added->arguments, assignment->usual.arguments.items[i]);
    title += strspn(title, "# ");
    added->title = arena_string(&assignment->arena, title, strlen(title));
    return *title || fail(reader, "a case needs a title after its #");
}

static void set_value(Reader *reader, char *value) {
    free(reader->value);
    reader->value = value;
}

static bool read_line(void *self, char *line, bool is_indented) {
    Reader *reader = self;
    int length;
    const char *value = fields_value(line, &length);
    const Field *field = value ? field_named(line, length) : NULL;
    if (*line && *line != '#' && !field && reader->field && (is_indented || !value)) {
        set_value(reader, memory_format("%s%s%s", reader->value, *reader->value ? " " : "", line));
        return true;
    }
    if (!end_field(reader))
        return false;
    if (!*line || *line == '#')
        return !*line || begin_case(reader, line);
    if (!field)
        return value ? error_set(reader->error, ERROR_UNKNOWN_NAME,
                                 "'%.*s:' is no field of an assignment", MIN(length, 40), line)
                     : fail(reader, "expected # and a case's title, or a field such as points:");
    if (!field->is_of_case && reader->assignment->cases.count)
        return error_set(reader->error, ERROR_BAD_VALUE, "%s: goes before the first case",
                         field->name);
    reader->field = field;
    reader->field_line = *reader->line;
    set_value(reader, memory_format("%s", value));
    return true;
}

static bool check_whole(Reader *reader) {
    Assignment *assignment = reader->assignment;
    bool is_generated = assignment->arrays.count || assignment->launches.count;
    if (!reader->has_compared && (is_generated || assignment->harness_file))
        assignment->compared = COMPARE_COPIES;
    assignment->title = assignment->title ? assignment->title : assignment->name;
    if (!assignment->reference)
        return fail(reader, "an assignment needs a line like reference: solution.cu");
    if (!assignment->cases.count)
        return fail(reader, "there are no cases; one starts with # and its title");
    if (assignment_points(assignment) <= 0)
        return fail(reader, "the cases have no points");
    if (is_generated && assignment->harness_file)
        return fail(reader, "give either a harness:, or input:, output: and launch: to make one");
    return !is_generated || harness_check(assignment, reader->line, reader->error);
}

bool assignment_parse(Assignment *assignment, const Embedded *text, int *line, Error *error) {
    assignment->usual =
        (Case){.points = 1,
               .seconds = USUAL_SECONDS,
               .tolerance = {.relative = USUAL_TOLERANCE, .absolute = USUAL_TOLERANCE}};
    Reader reader = {.assignment = assignment, .line = line, .error = error};
    bool fine =
        fields_read_lines(text->bytes, embedded_size(text), read_line, &reader, line, error) &&
        end_field(&reader) && check_whole(&reader);
    free(reader.value);
    return fine;
}
