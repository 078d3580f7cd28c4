// Where lessons are kept: in the program, and in files.
#include "scenes/lessons/lesson.h"

#include "base/embedded.h"
#include "base/output.h"
#include "scenes/options.h"
#include "scenes/values.h"

#include <errno.h>
#include <stdlib.h>

const char *const lesson_names[] = {"indexing", "tiling", "memory", "barriers", "reduction", NULL};

static const Embedded *built_in(const char *name) {
    return embedded_find(text_format("assets/lessons/%s.lesson", name).s);
}

bool lesson_is_built_in(const char *name) {
    return built_in(name);
}

typedef struct {
    char *bytes; // the caller frees them
    size_t size;
    Text more;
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

bool lesson_load(Lesson *lesson, const char *name, CaptureCache *captures, Error *error) {
    *lesson = (Lesson){0};
    const Embedded *file = built_in(name);
    if (file)
        return lesson_parse(lesson, name, file->bytes, embedded_size(file), captures, error);
    Contents contents;
    bool is_read = read_file(name, &contents, error);
    if (!is_read && errno == ENOENT)
        error_set(error, ERROR_BAD_PATH, "there is no lesson '%.300s': give a file, or %s", name,
                  values_format_choices(lesson_names).s);
    bool fine =
        is_read && lesson_parse(lesson, name, contents.bytes, contents.size, captures, error);
    free(contents.bytes);
    return fine;
}

static bool write_both(FILE *stream, const void *data) {
    const Contents *contents = data;
    bool has_returns = memchr(contents->bytes, '\r', contents->size);
    fwrite(contents->bytes, 1, contents->size, stream);
    for (const char *c = contents->more.s; *c; c++)
        fprintf(stream, "%s%c", *c == '\n' && has_returns ? "\r" : "", *c);
    return true;
}

bool lesson_append(const char *path, const State *state, const char *title, Error *error) {
    Contents contents;
    bool fine = read_file(path, &contents, error) || errno == ENOENT;
    State plain = *state; // how it looks is the presenter's choice
    plain.theme = THEME_LIGHT;
    plain.text_size = 0;
    contents.more = contents.size
                        ? text_format("%s", contents.bytes[contents.size - 1] == '\n' ? "" : "\n")
                        : text_format("format: %d\n", LESSON_FORMAT);
    text_append(&contents.more, "\n# %.160s\nview: %s\n", title,
                options_command(&plain).s + strlen("warpglass "));
    fine = fine && output_write(path, write_both, &contents, error);
    free(contents.bytes);
    return fine;
}
