// Students hand in single files, folders, and whole trees with their build's output, under any
// names at all. Only sources and headers are read, and within limits. A link is never followed,
// since it could lead to the reference.
#include "course/grading/submission.h"

#include "base/input.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

enum { LONGEST_NAME = 200 };

// The list ends with NULL.
static bool is_one_of(const char *word, const char *const *list) {
    for (int i = 0; list[i]; i++)
        if (strcmp(word, list[i]) == 0)
            return true;
    return false;
}

static bool is_header(const char *name) {
    static const char *const endings[] = {".h",   ".hh",  ".hpp", ".hxx",
                                          ".cuh", ".inc", ".inl", NULL};
    const char *dot = strrchr(name, '.');
    return dot && is_one_of(dot, endings);
}

// program_is_source accepts objects and libraries too, since nvcc takes them as inputs. Those are
// compiled already, so they do not count here.
static bool needs_compiling(const char *name) {
    return program_is_source(name) && !program_is_object(name);
}

// Puts an underscore for each character that nvcc can't be given, and for a leading dash, which it
// would take for a flag. First, text_mend puts a question mark for each control character but a tab
// or a newline, and for each byte that is not UTF-8.
static Path name_for_nvcc(const char *name) {
    Path safe = path_format("%s", name);
    for (char *c = text_mend(safe.s); *c; c++)
        if (strchr("$`\"\\\n\t", *c))
            *c = '_';
    if (safe.s[0] == '-')
        safe.s[0] = '_';
    return safe;
}

static bool fail_to_read(const char *path, int cause, Error *error) {
    return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", path, strerror(cause));
}

static bool add_file(Submission *submission, const char *name, const char *path, Error *error) {
    size_t size;
    char *bytes = input_read(path, &size);
    if (!bytes)
        return fail_to_read(path, errno, error);

    bundle_add(&submission->files, name_for_nvcc(name).s, bytes, size);
    free(bytes);
    return true;
}

// Says whether an entry in a folder is to be passed over: a hidden one, or the one in which CMake
// keeps sources of its own.
static bool is_clutter(const FTSENT *entry) {
    return entry->fts_level > FTS_ROOTLEVEL &&
           (entry->fts_name[0] == '.' || strcmp(entry->fts_name, "CMakeFiles") == 0);
}

// Returns an entry's path within the submission at `root`. For a lone file, that is its name.
static const char *name_within(const char *root, const FTSENT *entry) {
    if (entry->fts_level == FTS_ROOTLEVEL)
        return path_name(root);

    const char *below = entry->fts_path + strlen(root);
    return below + strspn(below, "/");
}

// Adds each source and header that a walk of the submission at `root` comes to.
static bool add_walked_files(Submission *submission, const char *root, FTS *walk, Error *error) {
    uint64_t bytes = 0;
    for (FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
        if (is_clutter(entry)) {
            fts_set(walk, entry, FTS_SKIP);
            continue;
        }
        if (entry->fts_errno)
            return fail_to_read(entry->fts_path, entry->fts_errno, error);

        const char *name = name_within(root, entry);
        bool is_code = needs_compiling(name) || is_header(name);
        if (entry->fts_info != FTS_F || !is_code)
            continue;

        bytes += (uint64_t)entry->fts_statp->st_size;
        if (bytes > SUBMISSION_MOST_BYTES || submission->files.files.count >= SUBMISSION_MOST_FILES)
            return error_set(error, ERROR_OVER_LIMIT,
                             "a submission may have %d sources and headers, of %s in all",
                             SUBMISSION_MOST_FILES, text_bytes(SUBMISSION_MOST_BYTES).s);
        if (!add_file(submission, name, entry->fts_path, error))
            return false;
    }
    return true;
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool read_files(Submission *submission, const char *path, Error *error) {
    // The path itself comes from the lecturer, so that alone may be a link.
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!walk)
        return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s'", path);

    bool is_read = add_walked_files(submission, path, walk, error);
    fts_close(walk);
    return is_read;
}

static bool is_host_source(const char *name) {
    return needs_compiling(name) && !program_is_cuda(name);
}

static void choose_each(Submission *submission, bool (*is_wanted)(const char *name)) {
    for (int i = 0; i < submission->files.files.count; i++) {
        const char *name = submission->files.files.items[i].name;
        if (is_wanted(name))
            WORDS_ADD(&submission->sources, name);
    }
}

// Chooses the files of this name, in any folder and in upper or lower case.
static void choose_named(Submission *submission, const char *wanted) {
    for (int i = 0; i < submission->files.files.count; i++) {
        const char *name = submission->files.files.items[i].name;
        if (strcasecmp(path_name(name), wanted) == 0)
            WORDS_ADD(&submission->sources, name);
    }
}

// A whole program is built from all its sources. A *harness*, the assignment's own main, takes one:
// the CUDA source that is named after the assignment, or else the only one that there is.
static void choose_sources(Submission *submission, const Assignment *assignment) {
    Text usual_name = text_format("%s.cu", assignment->name);
    if (assignment->harness)
        choose_named(submission, usual_name.s);
    if (!submission->sources.count)
        choose_each(submission, program_is_cuda);

    int cuda_count = submission->sources.count;
    if (!cuda_count)
        submission->refusal = text_format("It has no CUDA source, whose name ends in .cu.");
    else if (assignment->harness && cuda_count > 1)
        submission->refusal =
            text_format("It has %d CUDA sources, and needs just one, or one called %.200s.",
                        cuda_count, usual_name.s);

    if (!assignment->harness)
        choose_each(submission, is_host_source);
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
    const Embedded *file = bundle_find(&assignment->files, assignment->reference);
    Path name = name_for_nvcc(path_name(file->name));

    Submission submission = {0};
    bundle_add(&submission.files, name.s, file->bytes, embedded_size(file));
    choose_sources(&submission, assignment);
    return submission;
}

void submission_free(Submission *submission) {
    bundle_free(&submission->files);
    free(submission->sources.items);
    *submission = (Submission){0};
}

// Makes a student's name of the last part of a path. That loses any leading dots and its .cu, and
// becomes one short line of UTF-8.
static Text name_from(const char *path) {
    const char *last = path_name(path);
    last += strspn(last, ".");
    size_t length = strlen(last) - (program_is_cuda(last) ? strlen(".cu") : 0);

    Text name = text_format("%.*s", (int)length, last);
    if (strlen(name.s) > LONGEST_NAME)
        text_mark_cut(name.s, LONGEST_NAME);
    for (char *c = text_mend(name.s); *c; c++)
        if (*c == '\n' || *c == '\t')
            *c = ' ';
    return *name.s ? name : text_format("submission");
}

// Returns a whole path with no links or dots in it, if the file exists.
static Path resolve(const char *path) {
    Path whole = path_format("%s", path);

    // A failure is ignored, since the path is wanted only for a name. The `!` is there because a
    // cast alone does not stop gcc from warning of an unused result.
    (void)!realpath(path, whole.s);
    return whole;
}

// A folder's path may be "." or end with a slash, so it is resolved to find the folder's name.
static Text own_name(const char *path) {
    return program_is_cuda(path) ? name_from(path) : name_from(resolve(path).s);
}

static Text parent_name(const char *path) {
    Path whole = resolve(path);
    char *slash = strrchr(whole.s, '/');
    if (slash)
        *slash = '\0';
    return name_from(whole.s);
}

// Counts how often a name is used in the folder of results, by the grader's own files and by
// `names`. In `names`, case is ignored, as some file systems do.
static int count_uses(const Words *names, const char *name) {
    static const char *const own_files[] = {"grades.csv", "junit.xml", "results.json", NULL};
    int count = is_one_of(name, own_files) ? 1 : 0;
    for (int i = 0; i < names->count; i++)
        if (strcasecmp(names->items[i], name) == 0)
            count++;
    return count;
}

// Adds a number to a name that is taken, as in "alice (2)".
static Text unused_name(const Words *taken, const char *wanted) {
    Text name = text_format("%s", wanted);
    for (int number = 2; count_uses(taken, name.s) > 0; number++)
        name = text_format("%s (%d)", wanted, number);
    return name;
}

// Returns a different name for each submission, under which its results are written.
Words submission_names(const Words *paths, Arena *arena) {
    Words own_names = {0};
    for (int i = 0; i < paths->count; i++)
        words_add_copy(&own_names, arena, own_name(paths->items[i]).s);

    // Where several have one name, as alice/hw.cu and bob/hw.cu do, they go by their folders.
    Words names = {0};
    for (int i = 0; i < paths->count; i++) {
        bool is_shared = count_uses(&own_names, own_names.items[i]) > 1;
        Text wanted = is_shared ? parent_name(paths->items[i]) : own_name(paths->items[i]);
        words_add_copy(&names, arena, unused_name(&names, wanted.s).s);
    }
    free(own_names.items);
    return names;
}
