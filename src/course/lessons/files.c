// Where lessons are kept: in the program, and in files.
#include "course/lessons/lesson.h"

#include "base/embedded.h"
#include "base/output.h"
#include "base/values.h"
#include "ui/options/command.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

const char *const lesson_names[] = {"launching",   "indexing",  "tiling",  "memory", "barriers",
                                    "convolution", "reduction", "atomics", "scan",   "sparse",
                                    "sorting",     "streams",   "speed",   NULL};

// A file goes before a built-in lesson whose name differs from it in case alone.
static const Embedded *built_in(const char *name, const NamedFiles *files) {
    bool is_file =
        files_are_sealed(files) ? files_kept(files, name) != NULL : access(name, F_OK) == 0;
    for (const char *const *known = lesson_names; *known; known++)
        if (strcmp(name, *known) == 0 || (strcasecmp(name, *known) == 0 && !is_file))
            return embedded_find(text_format("assets/lessons/%s.lesson", *known).s);
    return NULL;
}

bool lesson_is_built_in(const char *name, const NamedFiles *files) {
    return built_in(name, files);
}

// Returns the file's bytes, which the caller frees. NULL leaves the cause in errno.
static char *read_file(const char *path, NamedFiles *files, size_t most, size_t *size,
                       Error *error) {
    char *bytes = memory_alloc(most + 2, 1);
    const Embedded *kept = files_are_sealed(files) ? files_kept(files, path) : NULL;
    errno = ENOENT;
    FILE *file = kept ? fmemopen((void *)kept->bytes, embedded_size(kept), "rb")
                 : files_are_sealed(files) ? NULL
                                           : fopen(path, "rb");
    *size = file ? fread(bytes, 1, most + 1, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (cause)
        error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", path, strerror(cause));
    else if (*size > most)
        error_set(error, ERROR_OVER_LIMIT, "'%.300s' is too large for a lesson, limit %s", path,
                  text_bytes(most).s);
    else
        return bytes;
    free(bytes);
    errno = cause;
    return NULL;
}

Text lesson_title(const char *name) {
    const char *title = built_in(name, NULL)->bytes + strlen("lesson: ");
    return text_format("%.*s", (int)strcspn(title, "\n"), title);
}

const Bitmap *lesson_read_image(const char *name, OptionContext context, Arena *arena,
                                Error *error) {
    Path path = files_find(context.files, context.beside, name);
    size_t size;
    char *bytes = read_file(path.s, context.files, LESSON_MOST_IMAGE_BYTES, &size, error);
    if (bytes && !files_are_sealed(context.files))
        files_keep(context.files, path.s, bytes, size);
    const Bitmap *image = bytes ? bitmap_decode(bytes, size, arena, error) : NULL;
    free(bytes);
    return image;
}

bool lesson_load(Lesson *lesson, const char *name, OptionContext context, Error *error) {
    *lesson = (Lesson){0};
    const Embedded *file = built_in(name, context.files);
    if (file)
        return lesson_parse(lesson, name, file->bytes, embedded_size(file), context, error);
    files_note(context.files, name);
    size_t size;
    char *bytes = read_file(name, context.files, LESSON_MOST_BYTES, &size, error);
    if (!bytes && errno == ENOENT)
        error_set(error, ERROR_BAD_PATH, "there is no lesson '%.300s': give %s%s", name,
                  files_are_sealed(context.files) ? "" : "a file, or ",
                  values_format_choices(lesson_names).s);
    if (bytes && !files_are_sealed(context.files))
        files_keep(context.files, name, bytes, size);
    bool fine = bytes && lesson_parse(lesson, name, bytes, size, context, error);
    free(bytes);
    return fine;
}

// Returns the lesson's text with one more slide, and the same kind of line ends. The caller frees
// it.
static char *with_slide(const char *lesson, const State *state, const char *title) {
    State plain = *state; // how it looks is the presenter's choice
    plain.theme = THEME_LIGHT;
    plain.text_size = 0;
    Text heading = text_format("%s", title);
    if (strlen(title) > LESSON_LONGEST_TITLE - strlen("# "))
        text_mark_cut(heading.s, LESSON_LONGEST_TITLE - strlen("# "));
    const char *end = strchr(lesson, '\r') ? "\r\n" : "\n";
    Text start = *lesson ? text_format("%s", lesson[strlen(lesson) - 1] == '\n' ? "" : end)
                         : text_format("format: %d\n", LESSON_FORMAT);
    char *command = options_command(&plain);
    char *text = memory_format("%s%s%s# %s%sview: %s%s", lesson, start.s, end, heading.s, end,
                               command + strlen("warpglass "), end);
    free(command);
    return text;
}

static bool write_text(FILE *stream, const void *text) {
    return fputs(text, stream) >= 0;
}

bool lesson_append(const char *path, NamedFiles *files, const State *state, const char *title,
                   Error *error) {
    size_t size;
    char *bytes = read_file(path, files, LESSON_MOST_BYTES, &size, error);
    bool fine = bytes || errno == ENOENT;
    if (bytes && !text_is_utf8(bytes, size))
        fine =
            error_set(error, ERROR_BAD_VALUE, "%.300s is not UTF-8 text; save it as UTF-8", path);
    char *text = with_slide(bytes ? bytes : "", state, title);
    if (fine && files_are_sealed(files))
        files_keep(files, path, text, strlen(text));
    else if (fine)
        fine = output_write(path, write_text, text, error);
    free(text);
    free(bytes);
    return fine;
}
