#include "course/grading/submission.h"

#include "base/input.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

enum { LONGEST_NAME = 200 };

static bool is_header(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && program_flag_is(dot, ".h .hh .hpp .hxx .cuh .inc .inl");
}

static bool is_compiled(const char *name) {
    return program_is_source(name) && !program_is_object(name);
}

// nvcc cannot be given some characters, and would take a leading dash for a flag.
static Path safe_name(const char *name) {
    Path safe = path_format("%s", name);
    for (char *at = text_mend(safe.s); *at; at++)
        if (strchr("$`\"\\\n\t", *at) || (*at == '-' && at == safe.s))
            *at = '_';
    return safe;
}

static bool add_file(Submission *submission, const char *name, const char *path, Error *error) {
    size_t size;
    char *bytes = input_read(path, &size);
    if (!bytes)
        return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", path, strerror(errno));
    archive_add(&submission->files, safe_name(name).s, bytes, size);
    free(bytes);
    return true;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool read_files(Submission *submission, const char *path, Error *error) {
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                         by_name);
    bool fine = walk || error_set(error, ERROR_BAD_PATH, "cannot read '%.300s'", path);
    uint64_t bytes = 0;
    for (FTSENT *entry; fine && (entry = fts_read(walk));) {
        const char *name = entry->fts_level ? entry->fts_path + strlen(path) : path_name(path);
        name += strspn(name, "/");
        if (entry->fts_level && (*entry->fts_name == '.' || !strcmp(entry->fts_name, "CMakeFiles")))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_errno)
            fine = error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", entry->fts_path,
                             strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F && (is_compiled(name) || is_header(name)))
            fine = (bytes += (uint64_t)entry->fts_statp->st_size) <= SUBMISSION_MOST_BYTES &&
                           submission->files.files.count < SUBMISSION_MOST_FILES
                       ? add_file(submission, name, entry->fts_path, error)
                       : error_set(error, ERROR_OVER_LIMIT,
                                   "a submission may have %d sources and headers, of %s in all",
                                   SUBMISSION_MOST_FILES, text_bytes(SUBMISSION_MOST_BYTES).s);
    }
    if (walk)
        fts_close(walk);
    return fine;
}

// A whole program is all its sources. A harness takes one: NAME.cu, or else the only one there is.
static void choose_sources(Submission *submission, const Assignment *assignment) {
    const Embedded *first = submission->files.files.items;
    const Embedded *end = first ? first + submission->files.files.count : NULL;
    Words *sources = &submission->sources;
    Text wanted = text_format("%s.cu", assignment->name);
    for (const Embedded *file = first; file < end && assignment->harness; file++)
        if (strcasecmp(path_name(file->name), wanted.s) == 0)
            WORDS_ADD(sources, file->name);
    bool has_wanted = sources->count;
    for (const Embedded *file = first; file < end && !has_wanted; file++)
        if (program_is_cuda(file->name))
            WORDS_ADD(sources, file->name);
    if (!sources->count)
        submission->refusal = text_format("It has no CUDA source, whose name ends in .cu.");
    else if (assignment->harness && sources->count > 1)
        submission->refusal =
            text_format("It has %d CUDA sources, and needs just one, or one called %.200s.",
                        sources->count, wanted.s);
    for (const Embedded *file = first; file < end && !assignment->harness; file++)
        if (is_compiled(file->name) && !program_is_cuda(file->name))
            WORDS_ADD(sources, file->name);
}

bool submission_read(Submission *submission, const char *path, const Assignment *assignment,
                     Error *error) {
    *submission = (Submission){0};
    if (!read_files(submission, path, error))
        return false;
    choose_sources(submission, assignment);
    return true;
}

Submission submission_of_reference(const Assignment *assignment) {
    Submission submission = {0};
    const Embedded *file = archive_find(&assignment->files, assignment->reference);
    archive_add(&submission.files, safe_name(path_name(file->name)).s, file->bytes,
                embedded_size(file));
    choose_sources(&submission, assignment);
    return submission;
}

void submission_free(Submission *submission) {
    archive_free(&submission->files);
    free(submission->sources.items);
    *submission = (Submission){0};
}

// The last part of a path without its .cu, or the part that is `up` folders above that.
static Text part_of(const char *path, int up) {
    Path whole = path_format("%s", path);
    if (up || !program_is_cuda(path))
        (void)!realpath(path, whole.s);
    for (; up > 0 && strrchr(whole.s, '/'); up--)
        *strrchr(whole.s, '/') = '\0';
    const char *name = path_name(whole.s);
    name += strspn(name, ".");
    Text part = text_format(
        "%.*s", (int)(strlen(name) - (program_is_cuda(name) ? strlen(".cu") : 0)), name);
    if (strlen(part.s) > LONGEST_NAME)
        text_mark_cut(part.s, LONGEST_NAME);
    for (char *at = text_mend(part.s); (at = strpbrk(at, "\n\t"));)
        *at = ' ';
    return *part.s ? part : text_format("submission");
}

static int count_of(const Words *names, const char *name) {
    int count = program_flag_is(name, "grades.csv junit.xml results.json");
    for (int i = 0; i < names->count; i++)
        count += strcasecmp(names->items[i], name) == 0;
    return count;
}

// Where several have one name, as alice/hw.cu and bob/hw.cu do, they go by their folders.
Words submission_names(const Words *paths, Arena *arena) {
    Words own = {0};
    Words names = {0};
    for (int i = 0; i < paths->count; i++)
        words_add_copy(&own, arena, part_of(paths->items[i], 0).s);
    for (int i = 0; i < paths->count; i++) {
        Text part = part_of(paths->items[i], count_of(&own, own.items[i]) > 1);
        Text name = part;
        for (int number = 2; count_of(&names, name.s); number++)
            name = text_format("%s (%d)", part.s, number);
        words_add_copy(&names, arena, name.s);
    }
    free(own.items);
    return names;
}
