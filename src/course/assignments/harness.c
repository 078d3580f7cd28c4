#include "course/assignments/harness.h"

#include "base/values.h"

#include <ctype.h>
#include <stdio.h>

static bool is_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

// Takes "[...]" from the text, and returns what is inside, or NULL.
static const char *take_side(char **text) {
    char *start = *text + strspn(*text, " ");
    char *end = *start == '[' ? strchr(start, ']') : NULL;
    if (!end || end == start + 1)
        return NULL;
    *start = *end = '\0';
    *text = end + 1;
    return start + 1;
}

// array = type name side side? ("=" fill)? ";"?
bool harness_read_array(char *text, HarnessArray *array, Error *error) {
    if (*text && text[strlen(text) - 1] == ';')
        text[strlen(text) - 1] = '\0';
    char *rest = strchrnul(text, '[');
    char *end = rest - (rest > text && rest[-1] == ' ');
    char *name = end;
    while (name > text && is_name(name[-1]))
        name--;
    const char *first = take_side(&rest);
    const char *second = first ? take_side(&rest) : NULL;
    rest += strspn(rest, " ");
    if (!first || name == end || name == text || name[-1] != ' ' || (*rest && *rest != '='))
        return error_set(error, ERROR_BAD_VALUE,
                         "expected an array of one or two sides, like float a[n] = random(0, 9)");
    name[-1] = *end = '\0';
    *array = (HarnessArray){
        .type = text,
        .name = name,
        .rows = second ? first : NULL,
        .cols = second ? second : first,
        .fill = *rest ? rest + 1 : array->fill,
        .is_output = array->is_output,
    };
    return true;
}

// The length of the name in an argument such as "n=150", or 0 if it is none.
static int name_length(const char *argument) {
    int length = 0;
    while (is_name(argument[length]))
        length++;
    return !isdigit((unsigned char)*argument) && argument[length] == '=' &&
                   values_whole(argument + length + 1, -INT_MAX, INT_MAX, &(int){0}, &(Error){0})
               ? length
               : 0;
}

// The index of the first argument that has this one's name, or -1.
static int find_argument(const Words *arguments, const char *argument) {
    for (int i = 0; i < arguments->count; i++)
        if (strncmp(arguments->items[i], argument, (size_t)name_length(argument) + 1) == 0)
            return i;
    return -1;
}

static bool check_arguments(const Words *arguments, const Words *first, Error *error) {
    for (int i = 0; i < arguments->count; i++) {
        if (!name_length(arguments->items[i]))
            return error_set(error, ERROR_BAD_VALUE,
                             "this case has the argument '%.60s'; expected whole numbers with "
                             "names, like n=150",
                             arguments->items[i]);
        if (find_argument(first, arguments->items[i]) < 0)
            return error_set(error, ERROR_BAD_VALUE, "this case has %.60s, which the first has not",
                             arguments->items[i]);
    }
    for (int i = 0; i < first->count; i++)
        if (find_argument(arguments, first->items[i]) < 0)
            return error_set(error, ERROR_BAD_VALUE, "this case gives no value for %.*s",
                             name_length(first->items[i]), first->items[i]);
    return true;
}

bool harness_check(const Assignment *assignment, int *line, Error *error) {
    bool has_output = assignment->compared == COMPARE_PRINTED;
    for (int i = 0; i < assignment->arrays.count; i++)
        has_output |= assignment->arrays.items[i].is_output;
    if (!has_output || !assignment->launches.count)
        return error_set(error, ERROR_BAD_VALUE, "the assignment needs a line like %s",
                         has_output ? "launch: add<<<1, n>>>(a, out)" : "output: float out[n]");
    const Case *cases = assignment->cases.items;
    for (int i = 0; i < assignment->cases.count; i++)
        if (!check_arguments(&cases[i].arguments, &cases[0].arguments, error)) {
            *line = cases[i].line;
            return false;
        }
    return true;
}

static void print_array(FILE *source, const HarnessArray *array) {
    fprintf(source, "  harness::Array<%s> harness_%s(%s, %s);\n", array->type, array->name,
            array->rows ? array->rows : "1", array->cols);
    if (array->fill)
        fprintf(source, "  harness_%s.fill([&](int i, int row, int col) { return %s; });\n",
                array->name, array->fill);
    fprintf(source, "  %s *%s = harness_%s.device;\n", array->type, array->name, array->name);
}

static void print_main(FILE *source, const Assignment *assignment) {
    const Words *arguments = &assignment->cases.items[0].arguments;
    fputs(embedded_find("assets/prelude/harness.cuh")->bytes, source);
    fputs("int main(int, char **harness_words) {\n  using harness::random;\n", source);
    for (int i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        if (find_argument(arguments, argument) == i)
            fprintf(source, "  const int %.*s = harness::argument(harness_words, \"%.*s=\");\n",
                    name_length(argument), argument, name_length(argument), argument);
    }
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

char *harness_source(const Assignment *assignment) {
    if (!assignment->harness_file && !assignment->launches.count)
        return NULL;
    char *text;
    size_t size;
    FILE *source = open_memstream(&text, &size);
    // Under this name no message or page can show more of the harness than a line.
    fputs("#line 1 \"" HARNESS_NAME "\"\n", source);
    if (assignment->harness_file)
        fputs(text_skip_mark(archive_find(&assignment->files, assignment->harness_file)->bytes),
              source);
    else
        print_main(source, assignment);
    fclose(source);
    return text;
}
