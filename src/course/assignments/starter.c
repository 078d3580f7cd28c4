// Makes a *starter*, the file that a student starts from. It has the task as a comment, and then
// the reference with a *gap* in place of each part between BEGIN SOLUTION and END SOLUTION. So the
// starter cannot drift away from the reference. An assignment may also give a starter of its own.
// A *marker* that went unnoticed would hand out the solution, so any spelling of one counts, and an
// end with no beginning is an error.
//
// The starter of an exercise names it in a comment, so that other commands can find its harness.
#include "course/assignments/assignment.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define EXERCISE_COMMENT "// warpglass: exercise "

enum { COMMENT_COLUMNS = 72, MOST_MARKER_LETTERS = 31 };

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
        print_comment(stream, "  ", assignment->launches.items[i].statement);

    if (assignment_is_exercise(assignment)) {
        const char *name = assignment->name;
        fprintf(stream, "//\n// To grade it:  warpglass grade %s %s.cu\n", name, name);
        fprintf(stream, "// To see it:    warpglass %s.cu\n", name);
        fprintf(stream, "//\n" EXERCISE_COMMENT "%s\n", name);
    }
    fputc('\n', stream);
}

// The spellings of one of the two markers.
typedef struct {
    const char *exact; // counts wherever it is in a line

    // These are compared with a comment's letters alone, in lower case. The first need only start
    // the comment. The others might start an ordinary one, so they must be all of it.
    const char *opening;
    const char *whole; // each has a space before and after it
} Marker;

static const Marker begin_marker = {
    .exact = "BEGIN SOLUTION",
    .opening = "beginsolution",
    .whole = " beginofsolution beginningofsolution beginthesolution startsolution startofsolution"
             " solutionbegin solutionbegins solutionbeginshere solutionstart solutionstarts"
             " solutionstartshere ",
};

static const Marker end_marker = {
    .exact = "END SOLUTION",
    .opening = "endsolution",
    .whole = " endofsolution endthesolution stopsolution solutionend solutionends solutionendshere"
             " solutionstop ",
};

// A line may end with a line feed, a carriage return, or both.
static size_t line_length(const char *line) {
    return strcspn(line, "\r\n");
}

static const char *next_line(const char *line) {
    const char *end = line + line_length(line);
    if (strncmp(end, "\r\n", 2) == 0)
        return end + 2;
    return *end ? end + 1 : end;
}

// Says whether a comment, from its start to the end of its line, is a marker.
static bool comment_is(const char *comment, const Marker *marker) {
    char letters[MOST_MARKER_LETTERS + 1] = {0};
    int count = 0;
    for (const char *c = comment; !strchr("\r\n", *c) && count < MOST_MARKER_LETTERS; c++)
        if (isalpha((unsigned char)*c))
            letters[count++] = (char)tolower((unsigned char)*c);

    return strncmp(letters, marker->opening, strlen(marker->opening)) == 0 ||
           strstr(marker->whole, text_format(" %s ", letters).s);
}

static bool line_has(const char *line, const Marker *marker) {
    size_t length = line_length(line);
    if (memmem(line, length, marker->exact, strlen(marker->exact)))
        return true;

    for (size_t i = 0; i < length; i++) {
        bool starts_comment = line[i] == '/' && (line[i + 1] == '/' || line[i + 1] == '*');
        if (starts_comment && comment_is(line + i, marker))
            return true;
    }

    // A line within a longer comment may start with a star.
    const char *first = line + strspn(line, " \t");
    return strncmp(first, "* ", 2) == 0 && comment_is(first, marker);
}

typedef struct {
    int count;
    int unpaired_line; // that of a marker which lacks its partner, or 0
} Gaps;

// Prints a source without its solution. It stops at an end that has no beginning.
static Gaps print_with_gaps(FILE *stream, const char *source) {
    Gaps gaps = {0};
    int number = 1;
    for (const char *line = source; *line; line = next_line(line), number++) {
        if (!gaps.unpaired_line && line_has(line, &begin_marker)) {
            int indent = (int)strspn(line, " \t");
            fprintf(stream, "%.*s// Your code goes here.\n", indent, line);
            gaps.unpaired_line = number;
            gaps.count++;
        }

        bool is_in_gap = gaps.unpaired_line != 0;
        bool is_end = line_has(line, &end_marker);
        if (is_end && !is_in_gap)
            return (Gaps){.count = gaps.count, .unpaired_line = number};
        if (is_end)
            gaps.unpaired_line = 0;
        if (!is_in_gap)
            fprintf(stream, "%.*s\n", (int)line_length(line), line);
    }
    return gaps;
}

char *assignment_starter(const Assignment *assignment, Error *error) {
    const char *name = assignment->starter ? assignment->starter : assignment->reference;
    const Embedded *file = bundle_find(&assignment->files, name);
    if (strlen(file->bytes) < embedded_size(file)) {
        error_set(error, ERROR_BAD_VALUE,
                  "%.200s has a zero byte, as UTF-16 does; save it as UTF-8", name);
        return NULL;
    }

    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    print_task(stream, assignment);
    Gaps gaps = print_with_gaps(stream, text_skip_mark(file->bytes));
    fclose(stream);

    bool gives_solution_away = gaps.count == 0 && !assignment->starter;
    if (!gaps.unpaired_line && !gives_solution_away)
        return text;

    free(text);
    Text unpaired = text_format("; the one at line %d has no partner", gaps.unpaired_line);
    error_set(error, ERROR_BAD_VALUE,
              "%.200s needs the lines // BEGIN SOLUTION and // END SOLUTION around what students "
              "are to write%.100s",
              name, gaps.unpaired_line ? unpaired.s : "");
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
