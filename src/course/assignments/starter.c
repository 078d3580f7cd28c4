// Makes the file that a student starts from: the task as a comment, and the reference without the
// lines between its marks.
#include "course/assignments/assignment.h"

#include <stdio.h>
#include <stdlib.h>

#define EXERCISE_MARK "// warpglass: exercise "

enum { COMMENT_COLUMNS = 72 };

// Each line of the text is a paragraph.
static void print_comment(FILE *stream, const char *indent, const char *text) {
    for (; *text; text += strspn(text, " \n")) {
        size_t length = strcspn(text, "\n");
        for (size_t at = COMMENT_COLUMNS - strlen(indent); length > at && at > 0; at--)
            if (text[at] == ' ') {
                length = at;
                break;
            }
        fprintf(stream, "// %s%.*s\n", indent, (int)length, text);
        text += length;
        if (*text == '\n')
            fputs("//\n", stream);
    }
}

static void print_task(FILE *stream, const Assignment *assignment) {
    print_comment(stream, "", assignment->title);
    if (assignment->task) {
        fputs("//\n", stream);
        print_comment(stream, "", assignment->task);
    }
    if (assignment->launches.count)
        fputs("//\n// You need no main. Your code is called like this:\n", stream);
    for (int i = 0; i < assignment->launches.count; i++)
        print_comment(stream, "  ", assignment->launches.items[i]);
    const char *name = assignment->name;
    if (assignment_is_exercise(assignment))
        fprintf(stream,
                "//\n// To grade it:  warpglass grade %s %s.cu\n// To see it:    warpglass %s.cu\n"
                "//\n" EXERCISE_MARK "%s\n",
                name, name, name, name);
    fputc('\n', stream);
}

static bool has_words(const char *line, const char *words) {
    return memmem(line, strcspn(line, "\n"), words, strlen(words));
}

// Returns how many gaps it has left, or -1 if the last has no end.
static int print_with_gaps(FILE *stream, const char *source) {
    int gaps = 0;
    bool is_in_gap = false;
    for (const char *line = source; *line; line = text_next_line(line)) {
        if (!is_in_gap && has_words(line, "BEGIN SOLUTION")) {
            fprintf(stream, "%.*s// Your code goes here.\n", (int)strspn(line, " \t"), line);
            is_in_gap = ++gaps;
        } else if (!is_in_gap) {
            fprintf(stream, "%.*s\n", (int)strcspn(line, "\r\n"), line);
        }
        is_in_gap &= !has_words(line, "END SOLUTION");
    }
    return is_in_gap ? -1 : gaps;
}

char *assignment_starter(const Assignment *assignment, Error *error) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    print_task(stream, assignment);
    const char *name = assignment->starter ? assignment->starter : assignment->reference;
    int gaps =
        print_with_gaps(stream, text_skip_mark(archive_find(&assignment->files, name)->bytes));
    fclose(stream);
    if (gaps > 0 || (gaps == 0 && assignment->starter))
        return text;
    free(text);
    error_set(error, ERROR_BAD_VALUE,
              "%.200s needs the lines // BEGIN SOLUTION and // END SOLUTION around what students "
              "are to write",
              name);
    return NULL;
}

const char *assignment_named_in(const char *source) {
    const char *mark = strstr(source, EXERCISE_MARK);
    for (const char *const *name = exercise_names; mark && *name; name++) {
        const char *word = mark + strlen(EXERCISE_MARK);
        if (strcspn(word, " \t\r\n") == strlen(*name) && strncmp(word, *name, strlen(*name)) == 0)
            return *name;
    }
    return NULL;
}
