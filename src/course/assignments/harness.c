// A *harness* is the host code that calls a student's kernels. A generated one is
// assets/prelude/harness.cuh and a main function. That allocates and fills the arrays, runs the
// launches, and copies the outputs to the host. The types, sizes and launches are pieces of C++
// that are pasted in as the lecturer wrote them.
//
// A case's arguments, such as n=150, become variables of main that are read at run time. So a
// submission is compiled once for all the cases, and each case must have the same names.
#include "course/assignments/harness.h"

#include "base/values.h"

#include <ctype.h>
#include <stdio.h>

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

// Takes one *side* of an array, such as "[n]", from the start of the text, and returns what is
// inside. It overwrites both brackets with zeros. It returns NULL if there is no such side, or if
// that is empty.
static const char *take_side(char **text) {
    char *open = *text + strspn(*text, " ");
    char *close = *open == '[' ? strchr(open, ']') : NULL;
    if (!close || close == open + 1)
        return NULL;

    *open = '\0';
    *close = '\0';
    *text = close + 1;
    return open + 1;
}

static void drop_final(char *text, char c) {
    size_t length = strlen(text);
    if (length > 0 && text[length - 1] == c)
        text[length - 1] = '\0';
}

// Splits "unsigned int a" in place before its last word. It returns that name, or NULL if the text
// is not a type and a name.
static const char *split_off_name(char *text) {
    drop_final(text, ' ');
    char *space = strrchr(text, ' ');
    if (!space || !space[1])
        return NULL;
    for (const char *c = space + 1; *c; c++)
        if (!is_name_character(*c))
            return NULL;

    *space = '\0';
    return space + 1;
}

// array = type name side side? ("=" fill)? ";"?
bool harness_read_array(char *text, HarnessArray *array, Error *error) {
    drop_final(text, ';');
    char *rest = strchrnul(text, '[');
    const char *first_side = take_side(&rest);
    const char *second_side = first_side ? take_side(&rest) : NULL;
    rest += strspn(rest, " ");

    // Taking the first side has ended `text` after the name.
    const char *name = first_side ? split_off_name(text) : NULL;
    bool has_fill = *rest == '=';
    if (!name || (*rest && !has_fill))
        return error_set(error, ERROR_BAD_VALUE,
                         "expected an array of one or two sides, like float a[n] = random(0, 9)");

    array->type = text;
    array->name = name;
    array->rows = second_side ? first_side : NULL;
    array->cols = second_side ? second_side : first_side;
    if (has_fill)
        array->fill = rest + strlen("=");
    return true;
}

static bool is_whole_number(const char *text) {
    int number;
    Error ignored = {0};
    return values_whole(text, -INT_MAX, INT_MAX, &number, &ignored);
}

// Returns the length of the name in an argument such as "n=150", or 0 if it is not of that form.
static int name_length(const char *argument) {
    int length = 0;
    while (is_name_character(argument[length]))
        length++;

    if (isdigit((unsigned char)argument[0]) || argument[length] != '=')
        return 0;
    return is_whole_number(argument + length + 1) ? length : 0;
}

// Returns the index of the first argument that has the same name as this one, or -1.
static int find_argument(const Words *arguments, const char *argument) {
    size_t compared = (size_t)name_length(argument) + strlen("=");
    for (int i = 0; i < arguments->count; i++)
        if (strncmp(arguments->items[i], argument, compared) == 0)
            return i;
    return -1;
}

// Checks that a case's arguments are named numbers, with the same names as those of the first case.
static bool check_arguments(const Words *arguments, const Words *of_first_case, Error *error) {
    for (int i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        if (!name_length(argument))
            return error_set(error, ERROR_BAD_VALUE,
                             "this case has the argument '%.60s'; expected whole numbers with "
                             "names, like n=150",
                             argument);
        if (find_argument(of_first_case, argument) < 0)
            return error_set(error, ERROR_BAD_VALUE, "this case has %.60s, which the first has not",
                             argument);
    }

    for (int i = 0; i < of_first_case->count; i++) {
        const char *needed = of_first_case->items[i];
        if (find_argument(arguments, needed) < 0)
            return error_set(error, ERROR_BAD_VALUE, "this case gives no value for %.*s",
                             name_length(needed), needed);
    }
    return true;
}

static bool has_output_array(const Assignment *assignment) {
    for (int i = 0; i < assignment->arrays.count; i++)
        if (assignment->arrays.items[i].is_output)
            return true;
    return false;
}

bool harness_check(const Assignment *assignment, int *line, Error *error) {
    if (assignment->compared == COMPARE_COPIES && !has_output_array(assignment))
        return error_set(error, ERROR_BAD_VALUE,
                         "the assignment needs a line like output: float out[n]");
    if (!assignment->launches.count)
        return error_set(error, ERROR_BAD_VALUE,
                         "the assignment needs a line like launch: add<<<1, n>>>(a, out)");

    const Case *cases = assignment->cases.items;
    for (int i = 0; i < assignment->cases.count; i++) {
        if (!check_arguments(&cases[i].arguments, &cases[0].arguments, error)) {
            *line = cases[i].line;
            return false;
        }
    }
    return true;
}

// Declares a variable for each name among the arguments, once even if the name is repeated.
static void print_arguments(FILE *source, const Words *arguments) {
    for (int i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        int length = name_length(argument);
        if (find_argument(arguments, argument) == i)
            fprintf(source, "  const int %.*s = harness::argument(harness_words, \"%.*s=\");\n",
                    length, argument, length, argument);
    }
}

// Declares an array, fills it, and gives its name to the pointer that a launch can pass on.
static void print_array(FILE *source, const HarnessArray *array) {
    fprintf(source, "  harness::Array<%s> harness_%s(%s, %s);\n", array->type, array->name,
            array->rows ? array->rows : "1", array->cols);
    if (array->fill)
        fprintf(source, "  harness_%s.fill([&](int i, int row, int col) { return %s; });\n",
                array->name, array->fill);
    fprintf(source, "  %s *%s = harness_%s.device;\n", array->type, array->name, array->name);
}

static void print_generated_harness(FILE *source, const Assignment *assignment) {
    fputs(embedded_find("assets/prelude/harness.cuh")->bytes, source);
    fputs("int main(int, char **harness_words) {\n  using harness::random;\n", source);
    print_arguments(source, &assignment->cases.items[0].arguments);
    for (int i = 0; i < assignment->arrays.count; i++)
        print_array(source, &assignment->arrays.items[i]);

    for (int i = 0; i < assignment->launches.count; i++)
        fprintf(source, "  %s;\n", assignment->launches.items[i]);
    fputs("  cudaDeviceSynchronize();\n", source);

    for (int i = 0; i < assignment->arrays.count; i++)
        if (assignment->arrays.items[i].is_output)
            fprintf(source, "  harness_%s.download();\n", assignment->arrays.items[i].name);
    fputs("}\n", source);
}

// Returns the text of the lecturer's own harness or of a generated one, or NULL if the assignment
// has neither. The caller frees it.
char *harness_source(const Assignment *assignment) {
    if (!assignment->harness_file && !assignment->launches.count)
        return NULL;

    char *text;
    size_t size;
    FILE *source = open_memstream(&text, &size);

    // No file has this name, so a message or a page can't show students the harness's source.
    fputs("#line 1 \"" HARNESS_NAME "\"\n", source);
    if (assignment->harness_file) {
        const Embedded *file = bundle_find(&assignment->files, assignment->harness_file);
        fputs(text_skip_mark(file->bytes), source);
    } else {
        print_generated_harness(source, assignment);
    }
    fclose(source);
    return text;
}
