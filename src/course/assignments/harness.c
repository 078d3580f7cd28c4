// A *harness* is the host code that calls a student's kernels. A generated one is
// assets/prelude/harness.cuh and a main function. That allocates and fills the arrays, runs the
// launches, and copies the outputs to the host. The types, sizes and launches are pieces of C++
// that are pasted in as the lecturer wrote them. Each keeps the number of its line, so that a
// compiler's error can be traced to that.
//
// A case's arguments, such as n=150, become variables of main that are read at run time. So a
// submission is compiled once for all the cases, and each case must have the same names.
#include "course/assignments/harness.h"

#include "base/values.h"
#include "course/assignments/code.h"
#include "programs/toolchain/build.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

// No file has this name, so a message or a page can't show students the harness's source.
#define FIRST_LINE "#line 1 \"" HARNESS_NAME "\"\n"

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
static bool check_arguments(const Case *checked, const Case *first, Error *error) {
    const Words *arguments = &checked->arguments;
    const Words *of_first_case = &first->arguments;
    for (int i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        if (!name_length(argument))
            return error_set(error, ERROR_BAD_VALUE,
                             "this case has the argument '%.60s'; expected whole numbers with "
                             "names, like n=150",
                             argument);
        if (find_argument(of_first_case, argument) < 0)
            return error_set(
                error, ERROR_BAD_VALUE,
                "this case has %.60s, which the first has not. Line %d began that case, " CASE_RULE,
                argument, first->line);
    }

    for (int i = 0; i < of_first_case->count; i++) {
        const char *needed = of_first_case->items[i];
        if (find_argument(arguments, needed) < 0)
            return error_set(error, ERROR_BAD_VALUE,
                             "this case gives no value for %.*s. This line began it, " CASE_RULE,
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
        if (!check_arguments(&cases[i], &cases[0], error)) {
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
            fprintf(source, "  const int %.*s = warpglass::argument(warpglass_words, \"%.*s=\");\n",
                    length, argument, length, argument);
    }
}

// Says that the next line of the source is this line of the assignment.
static void print_line_number(FILE *source, int line) {
    fprintf(source, "#line %d \"" HARNESS_QUOTED_NAME "\"\n", line);
}

// Declares an array, fills it, and gives its name to the pointer that a launch can pass on.
static void print_array(FILE *source, const HarnessArray *array) {
    const char *name = array->name;
    print_line_number(source, array->line);
    fprintf(source, "  warpglass::Array<%s> warpglass_%s_array(%s, %s);", array->type, name,
            array->rows ? array->rows : "1", array->cols);
    if (array->fill)
        fprintf(source,
                " warpglass_%s_array.fill([&](%s &warpglass_element, int i, int row, int col) {"
                " auto warpglass_value = (%s); warpglass_element = warpglass_value; });",
                name, array->type, array->fill);
    fprintf(source, " auto *%s = warpglass_%s_array.device;\n", name, name);
}

// Copies an output to the host. The call is on the array's line, by which the copy is later known.
static void print_download(FILE *source, const HarnessArray *array) {
    print_line_number(source, array->line);
    fprintf(source,
            "  { auto &it = warpglass_%s_array; cudaMemcpy2D(it.host, it.pitch, it.device,"
            " it.pitch, it.pitch, it.rows, cudaMemcpyDeviceToHost); }\n",
            array->name);
}

// Returns the main function of a generated harness. The caller frees it.
static char *generate_main(const Assignment *assignment) {
    char *text;
    size_t size;
    FILE *source = open_memstream(&text, &size);
    fputs("#pragma nv_diag_suppress 177 // a case's argument need not be used\n"
          "int main(int, char **warpglass_words) {\n"
          "  using warpglass::random;\n",
          source);
    print_arguments(source, &assignment->cases.items[0].arguments);
    for (int i = 0; i < assignment->arrays.count; i++)
        print_array(source, &assignment->arrays.items[i]);

    for (int i = 0; i < assignment->launches.count; i++) {
        print_line_number(source, assignment->launches.items[i].line);
        fprintf(source, "  %s;\n", assignment->launches.items[i].statement);
    }
    print_line_number(source, assignment->launches.items[assignment->launches.count - 1].line);
    fputs("  cudaDeviceSynchronize();\n", source);

    for (int i = 0; i < assignment->arrays.count; i++)
        if (assignment->arrays.items[i].is_output)
            print_download(source, &assignment->arrays.items[i]);
    fputs("}\n", source);
    fclose(source);
    return text;
}

// Prints the place of the student's file, and then the harness's code. A main of the student's is
// renamed, and any macro of theirs that would replace one of the code's own names is dropped.
static void print_after_student(FILE *source, const char *code) {
    fputs("#define main unused_main\n" BUILD_PLACE_OF_SOURCE "#undef main\n", source);
    fputs("#undef int\n", source); // some programmers define it as long long, out of habit

    Arena arena = {0};
    Words names = code_own_names(code, &arena);
    for (int i = 0; i < names.count; i++)
        fprintf(source, "#undef %s\n", names.items[i]);
    free(names.items);
    arena_free(&arena);

    fputs(FIRST_LINE, source);
    fputs(code, source);
}

// Returns the text of the lecturer's own harness or of a generated one, or NULL if the assignment
// has neither. The caller frees it.
char *harness_source(const Assignment *assignment) {
    if (!assignment->harness_file && !assignment->launches.count)
        return NULL;

    char *text;
    size_t size;
    FILE *source = open_memstream(&text, &size);
    fputs(FIRST_LINE, source);
    if (assignment->harness_file) {
        const Embedded *file = bundle_find(&assignment->files, assignment->harness_file);
        print_after_student(source, text_skip_mark(file->bytes));
    } else {
        fputs(embedded_find("assets/prelude/harness.cuh")->bytes, source);
        char *generated = generate_main(assignment);
        print_after_student(source, generated);
        free(generated);
    }
    fclose(source);
    return text;
}
