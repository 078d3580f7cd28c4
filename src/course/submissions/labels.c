// A *label* says whose file this is. These are the forms that the two systems write, in Canvas's
// lib/content_zipper.rb and Moodle's mod/assign/classes/downloader.php:
//
//     smithann_101_9001_hw1.cu                      the student, their id, and the file's id
//     smithann_LATE_101_9001_hw1.cu
//     smithann_101_text.html                        typed text; a URL is in _link.html
//     anon_Xy3kQ_9001_hw1.cu                        anonymous grading; LATE_ may come first
//
//     Ann Smith_771_assignsubmission_file/hw1.cu    771 is the participant's number
//     Ann Smith_771_assignsubmission_file_hw1.cu    a download without folders
//
// Each function is given one part of a path. If that has its system's label, it fills in the Label
// and returns the rest of the part, which is the student's own name for the file. Otherwise it
// returns NULL.
#include "course/submissions/labels.h"

#include "base/memory.h"

#include <stdio.h>
#include <strings.h>

#define LATE_MARK "_LATE"
#define MOODLE_MARK "_assignsubmission_"

enum { MOST_ID_DIGITS = 20 };

// Returns the end of an underscore and an id at the start of a text, or NULL if there are none. An
// id never starts with 0, as the month in a date may.
static const char *skip_id(const char *text) {
    size_t digits = text[0] == '_' && text[1] != '0' ? strspn(text + 1, "0123456789") : 0;
    return digits > 0 && digits <= MOST_ID_DIGITS ? text + 1 + digits : NULL;
}

// Copies the id that lies between its underscore and `end`.
static void set_id(Label *label, const char *underscore, const char *end) {
    snprintf(label->id.s, sizeof label->id.s, "%.*s", (int)(end - underscore - 1), underscore + 1);
}

// Returns the student's own name for a file, from what follows the student in Canvas's label.
static const char *canvas_own_name(const char *text) {
    if (strcmp(text, "_text.html") == 0 || strcmp(text, "_link.html") == 0)
        return text + 1;

    const char *end = skip_id(text);
    return end && end[0] == '_' && end[1] ? end + 1 : NULL;
}

static const char *skip_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

static const char *read_anonymous_canvas(const char *part, Label *label) {
    const char *student = skip_prefix(part, "LATE_");
    const char *code = skip_prefix(student, "anon_");
    const char *end = strchrnul(code, '_');
    const char *own_name = code > student ? canvas_own_name(end) : NULL;
    if (!own_name)
        return NULL;

    label->system = SYSTEM_CANVAS;
    label->student = text_format("%.*s", (int)(end - student), student);
    label->is_late = student > part;
    return own_name;
}

static const char *read_canvas(const char *part, Label *label) {
    // Canvas takes the spaces and dots out of a student's name, so the ids come before any.
    for (size_t at = 1; at < strcspn(part, " ."); at++) {
        const char *end = skip_id(part + at);
        const char *own_name = end ? canvas_own_name(end) : NULL;
        if (!own_name)
            continue;

        size_t mark = strlen(LATE_MARK);
        label->system = SYSTEM_CANVAS;
        label->is_late = at > mark && strncasecmp(part + at - mark, LATE_MARK, mark) == 0;
        label->student = text_format("%.*s", (int)(label->is_late ? at - mark : at), part);
        set_id(label, part + at, end);
        return own_name;
    }
    return NULL;
}

static const char *read_moodle(const char *part, Label *label) {
    const char *mark = strstr(part, MOODLE_MARK);
    if (!mark)
        return NULL;

    // Students who are in no group hand in as the default group, which has no number.
    const char *underscore = memrchr(part, '_', (size_t)(mark - part));
    bool has_id = underscore && skip_id(underscore) == mark;
    label->system = SYSTEM_MOODLE;
    label->student = text_format("%.*s", (int)((has_id ? underscore : mark) - part), part);
    if (has_id)
        set_id(label, underscore, mark);

    // The kind of submission comes next, such as "file" or "onlinetext".
    return skip_prefix(strchrnul(mark + strlen(MOODLE_MARK), '_'), "_");
}

static const char *read_either(const char *part, Label *label) {
    const char *own_name = read_moodle(part, label);
    if (!own_name)
        own_name = read_anonymous_canvas(part, label);
    return own_name ? own_name : read_canvas(part, label);
}

Label label_read(const char *path, int least_depth) {
    Path parts = path_format("%s", path);
    char *rest = parts.s;
    for (int depth = 0; rest; depth++) {
        Label label = {.depth = depth};
        const char *own_name = read_either(strsep(&rest, "/"), &label);
        if (!own_name || depth < least_depth)
            continue;

        const char *slash = *own_name && rest ? "/" : "";
        label.own_path = path_format("%s%s%s", own_name, slash, rest ? rest : "");
        text_mend(label.student.s);
        return label;
    }
    return (Label){0};
}
