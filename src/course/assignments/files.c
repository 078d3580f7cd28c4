// Where assignments are kept: in the program, and in files.
#include "course/assignments/assignment.h"

#include "base/input.h"
#include "course/assignments/harness.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

const char *const exercise_names[] = {
    "map",         "guard",   "grid",   "rows",         "grid-stride", "gray",      "reverse",
    "convolution", "stencil", "matmul", "tiled-matmul", "transpose",   "reduction", "warp-sum",
    "histogram",   "scan",    "spmv",   "sort",         "softmax",     "streams",   NULL};

static size_t bytes_kept(const Assignment *assignment) {
    size_t bytes = 0;
    for (int i = 0; i < assignment->files.files.count; i++)
        bytes += embedded_size(&assignment->files.files.items[i]);
    return bytes;
}

static bool keep_from_disk(Assignment *assignment, const char *name, const char *path, size_t room,
                           Error *error) {
    struct stat about;
    if (stat(path, &about) == 0 && S_ISREG(about.st_mode) && (size_t)about.st_size > room)
        return error_set(error, ERROR_OVER_LIMIT, "'%.300s' is too large, limit %s", path,
                         text_bytes(room).s);
    size_t size;
    char *bytes = input_read(path, &size);
    if (!bytes)
        return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", path, strerror(errno));
    archive_add(&assignment->files, name, bytes, size);
    free(bytes);
    return true;
}

static bool keep_embedded(Assignment *assignment, const char *name, const char *file_name) {
    const Embedded *file = embedded_find(text_format("assets/exercises/%s", file_name).s);
    if (file)
        archive_add(&assignment->files, name, file->bytes, embedded_size(file));
    return file;
}

Path assignment_path(const Assignment *assignment, const char *name) {
    return *name == '/' ? path_format("%s", name)
                        : path_format("%s/%s", assignment->folder.s, name);
}

bool assignment_add_file(Assignment *assignment, const char *name, Error *error) {
    if (archive_find(&assignment->files, name))
        return true;
    if (assignment_is_exercise(assignment))
        return keep_embedded(assignment, name, name);
    return keep_from_disk(
        assignment, name, assignment_path(assignment, name).s,
        ASSIGNMENT_MOST_FILE_BYTES + ASSIGNMENT_MOST_BYTES - bytes_kept(assignment), error);
}

static bool read_text(Assignment *assignment, const char *name, Error *error) {
    for (const char *const *known = exercise_names; *known; known++)
        if (strcasecmp(name, *known) == 0) {
            assignment->name = *known;
            return keep_embedded(assignment, "", text_format("%s.assignment", *known).s);
        }
    const char *base = path_name(name);
    const char *dot = strrchr(base, '.');
    assignment->name = arena_string(&assignment->arena, base,
                                    dot && dot > base ? (size_t)(dot - base) : strlen(base));
    assignment->folder =
        base > name ? path_format("%.*s", (int)MAX(base - name - 1, 1), name) : path_format(".");
    if (program_is_cuda(name))
        return error_set(error, ERROR_BAD_VALUE,
                         "'%.300s' is a source: name the exercise or the assignment first", name);
    if (keep_from_disk(assignment, "", name, ASSIGNMENT_MOST_BYTES, error))
        return true;
    return error->code == ERROR_BAD_PATH && errno == ENOENT &&
           error_set(error, ERROR_BAD_PATH,
                     "there is no exercise or file '%.300s'; `warpglass exercise` lists the "
                     "exercises",
                     name);
}

bool assignment_load(Assignment *assignment, const char *name, Error *error) {
    *assignment = (Assignment){0};
    if (!read_text(assignment, name, error))
        return false;
    int line = 0;
    Embedded text = *archive_find(&assignment->files, "");
    if (!assignment_parse(assignment, &text, &line, error))
        return error_set(error, error->code, "%.200s:%d: %s", name, MAX(line, 1), error->message);
    assignment->harness = harness_source(assignment);
    return true;
}

void assignment_free(Assignment *assignment) {
    for (int i = 0; i < assignment->cases.count; i++)
        free(assignment->cases.items[i].arguments.items);
    free(assignment->usual.arguments.items);
    free(assignment->cases.items);
    free(assignment->arrays.items);
    free(assignment->launches.items);
    free(assignment->flags.items);
    free(assignment->ignored.items);
    free(assignment->harness);
    archive_free(&assignment->files);
    arena_free(&assignment->arena);
    *assignment = (Assignment){0};
}

double assignment_points(const Assignment *assignment) {
    double points = 0;
    for (int i = 0; i < assignment->cases.count; i++)
        points += assignment->cases.items[i].points;
    return points;
}
