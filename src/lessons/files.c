// Where lessons are kept: in the program, and in files.
#include "lessons/lesson.h"

#include "base/embedded.h"
#include "base/output.h"
#include "model/values.h"
#include "options/command.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

const char *const lesson_names[] = {"indexing", "tiling", "memory", "barriers", "reduction", NULL};

// A file goes before a built-in lesson whose name differs from it in case alone.
static const Embedded *built_in(const char *name) {
    for (const char *const *known = lesson_names; *known; known++)
        if (strcmp(name, *known) == 0 || (strcasecmp(name, *known) == 0 && access(name, F_OK) != 0))
            return embedded_find(text_format("assets/lessons/%s.lesson", *known).s);
    return NULL;
}

bool lesson_is_built_in(const char *name) {
    return built_in(name);
}

typedef struct {
    char *bytes; // the caller frees them
    size_t size;
    char *more; // to be written after them
} Contents;

// Leaves the cause in errno.
static bool read_file(const char *path, Contents *contents, Error *error) {
    contents->bytes = memory_alloc(LESSON_MOST_BYTES + 1, 1);
    FILE *file = fopen(path, "rb");
    contents->size = file ? fread(contents->bytes, 1, LESSON_MOST_BYTES + 1, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (cause)
        error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", path, strerror(cause));
    else if (contents->size > LESSON_MOST_BYTES)
        error_set(error, ERROR_OVER_LIMIT, "'%.300s' is too large for a lesson, limit %s", path,
                  text_bytes(LESSON_MOST_BYTES).s);
    errno = cause;
    return !cause && contents->size <= LESSON_MOST_BYTES;
}

bool lesson_load(Lesson *lesson, const char *name, OptionContext context, Error *error) {
    *lesson = (Lesson){0};
    const Embedded *file = built_in(name);
    if (file)
        return lesson_parse(lesson, name, file->bytes, embedded_size(file), context, error);
    Contents contents;
    bool is_read = read_file(name, &contents, error);
    if (!is_read && errno == ENOENT)
        error_set(error, ERROR_BAD_PATH, "there is no lesson '%.300s': give a file, or %s", name,
                  values_format_choices(lesson_names).s);
    bool fine =
        is_read && lesson_parse(lesson, name, contents.bytes, contents.size, context, error);
    free(contents.bytes);
    return fine;
}

static bool write_both(FILE *stream, const void *data) {
    const Contents *contents = data;
    bool has_returns = memchr(contents->bytes, '\r', contents->size);
    fwrite(contents->bytes, 1, contents->size, stream);
    for (const char *c = contents->more; *c; c++)
        fprintf(stream, "%s%c", *c == '\n' && has_returns ? "\r" : "", *c);
    return true;
}

bool lesson_append(const char *path, const State *state, const char *title, Error *error) {
    Contents contents;
    bool fine = read_file(path, &contents, error) || errno == ENOENT;
    if (fine && !text_is_utf8(contents.bytes, contents.size))
        fine =
            error_set(error, ERROR_BAD_VALUE, "%.300s is not UTF-8 text; save it as UTF-8", path);
    State plain = *state; // how it looks is the presenter's choice
    plain.theme = THEME_LIGHT;
    plain.text_size = 0;
    char *command = options_command(&plain);
    Text start = contents.size
                     ? text_format("%s", contents.bytes[contents.size - 1] == '\n' ? "" : "\n")
                     : text_format("format: %d\n", LESSON_FORMAT);
    Text heading = text_format("%s", title);
    if (strlen(title) > LESSON_LONGEST_TITLE - strlen("# "))
        text_mark_cut(heading.s, LESSON_LONGEST_TITLE - strlen("# "));
    contents.more =
        memory_format("%s\n# %s\nview: %s\n", start.s, heading.s, command + strlen("warpglass "));
    fine = fine && output_write(path, write_both, &contents, error);
    free(command);
    free(contents.more);
    free(contents.bytes);
    return fine;
}
