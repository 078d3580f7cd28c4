// Makes a *starter*, the file that a student starts from. It has the task as a comment, and then
// the reference with a *gap* in place of each part between BEGIN SOLUTION and END SOLUTION. So the
// starter cannot drift away from the reference. An assignment may also give a starter of its own.
//
// The starter of an exercise names it in a comment, so that other commands can find its harness.
#include "course/assignments/assignment.h"

#include <stdio.h>
#include <stdlib.h>

#define EXERCISE_COMMENT "// warpglass: exercise "

enum { COMMENT_COLUMNS = 72, UNENDED_GAP = -1 };

// Returns how much of a paragraph goes on a line of that width. If it has no space to be broken at,
// that is all of it.
static size_t wrapped_length(const char *paragraph, size_t width) {
    size_t length = strcspn(paragraph, "\n");
    if (length <= width)
        return length;

    for (size_t end = width; end > 0; end--)
        if (paragraph[end] == ' ')
            return end;
    return length;
}

// Prints text as a comment. Each line of the text is a paragraph, and is wrapped.
static void print_comment(FILE *stream, const char *indent, const char *text) {
    while (*text) {
        size_t length = wrapped_length(text, COMMENT_COLUMNS - strlen(indent));
        fprintf(stream, "// %s%.*s\n", indent, (int)length, text);
        text += length;

        if (*text == '\n')
            fputs("//\n", stream);
        text += strspn(text, " \n");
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

    if (assignment_is_exercise(assignment)) {
        const char *name = assignment->name;
        fprintf(stream, "//\n// To grade it:  warpglass grade %s %s.cu\n", name, name);
        fprintf(stream, "// To see it:    warpglass %s.cu\n", name);
        fprintf(stream, "//\n" EXERCISE_COMMENT "%s\n", name);
    }
    fputc('\n', stream);
}

static bool line_has(const char *line, const char *words) {
    return memmem(line, strcspn(line, "\n"), words, strlen(words)) != NULL;
}

// Prints a source without its solution. It returns how many gaps that leaves, or UNENDED_GAP.
static int print_with_gaps(FILE *stream, const char *source) {
    int gaps = 0;
    bool is_in_gap = false;
    for (const char *line = source; *line; line = text_next_line(line)) {
        if (!is_in_gap && line_has(line, "BEGIN SOLUTION")) {
            int indent = (int)strspn(line, " \t");
            fprintf(stream, "%.*s// Your code goes here.\n", indent, line);
            is_in_gap = true;
            gaps++;
        }

        if (!is_in_gap)
            fprintf(stream, "%.*s\n", (int)strcspn(line, "\r\n"), line);
        else if (line_has(line, "END SOLUTION"))
            is_in_gap = false;
    }
    return is_in_gap ? UNENDED_GAP : gaps;
}

char *assignment_starter(const Assignment *assignment, Error *error) {
    const char *name = assignment->starter ? assignment->starter : assignment->reference;
    const char *source = text_skip_mark(bundle_find(&assignment->files, name)->bytes);

    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    print_task(stream, assignment);
    int gaps = print_with_gaps(stream, source);
    fclose(stream);

    bool gives_solution_away = gaps == 0 && !assignment->starter;
    if (gaps != UNENDED_GAP && !gives_solution_away)
        return text;

    free(text);
    error_set(error, ERROR_BAD_VALUE,
              "%.200s needs the lines // BEGIN SOLUTION and // END SOLUTION around what students "
              "are to write",
              name);
    return NULL;
}

// Returns the exercise that a source's EXERCISE_COMMENT names, or NULL.
const char *assignment_named_in(const char *source) {
    const char *comment = strstr(source, EXERCISE_COMMENT);
    if (!comment)
        return NULL;

    const char *word = comment + strlen(EXERCISE_COMMENT);
    size_t length = strcspn(word, " \t\r\n");
    for (int i = 0; exercise_names[i]; i++)
        if (strlen(exercise_names[i]) == length && strncmp(word, exercise_names[i], length) == 0)
            return exercise_names[i];
    return NULL;
}
