// A file is first written as a draft: a hidden file in the same folder. Renaming the draft then
// replaces the old file in one step, so a full disk or a crash never leaves half a file. A pipe or
// a device cannot be replaced, so it is written directly.
#include "base/output.h"

#include "base/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DRAFT_NAME_BYTES = 32,
    PERMISSION_BITS = 0777,
    OWNER_ONLY = 0700,
};

typedef struct {
    FILE *stream;
    char target[PATH_MAX]; // the file that it will replace
    char path[PATH_MAX + DRAFT_NAME_BYTES];
} OutputDraft;

// Fills in the error for a `cause` from errno, and returns false.
static bool cannot_write(const char *path, int cause, Error *error) {
    bool is_named_wrongly =
        cause == ENOENT || cause == EISDIR || cause == ENOTDIR || cause == ENAMETOOLONG;
    return error_set(error, is_named_wrongly ? ERROR_BAD_PATH : ERROR_WRITE,
                     "cannot write '%.300s': %s", path,
                     cause == ENOENT ? "its folder does not exist" : strerror(cause));
}

// Returns errno, or a general cause if the failure has not set it.
static int cause_of_failure(void) {
    return errno ? errno : EIO;
}

static bool is_pipe_or_device(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode);
}

// Finds the draft's target, following any links, and chooses a path for the draft beside it.
static void name_draft(OutputDraft *draft, const char *path) {
    if (!realpath(path, draft->target))
        snprintf(draft->target, sizeof draft->target, "%s", path);
    int folder_length = (int)(path_name(draft->target) - draft->target);
    snprintf(draft->path, sizeof draft->path, "%.*s.warpglass-%d.part", folder_length,
             draft->target, (int)getpid());
}

// Creates an empty draft for `path`, with the permissions of the file that it will replace.
static bool open_draft(OutputDraft *draft, const char *path, Error *error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    // A file that does not exist yet is fine, but the empty path gives ENOENT too.
    if (!exists && (errno != ENOENT || !*path))
        return cannot_write(path, errno, error);
    if (exists && S_ISDIR(old.st_mode))
        return cannot_write(path, EISDIR, error);
    if (exists && access(path, W_OK) != 0)
        return cannot_write(path, errno, error);

    name_draft(draft, path);
    draft->stream = fopen(draft->path, "wbx");
    if (!draft->stream)
        return cannot_write(path, errno, error);
    if (exists)
        fchmod(fileno(draft->stream), old.st_mode & PERMISSION_BITS);
    return true;
}

// Finds out whether a file could be written, by making its draft and removing that again.
bool output_check(const char *path, Error *error) {
    if (is_pipe_or_device(path))
        return true;

    OutputDraft draft = {0};
    if (!open_draft(&draft, path, error))
        return false;
    fclose(draft.stream);
    unlink(draft.path);
    return true;
}

// Returns whether all the bytes were written. A full disk may only show when the stream is closed.
static bool write_and_close(FILE *stream, OutputWriter write, const void *data) {
    errno = 0;
    bool is_written = write(stream, data) && !ferror(stream);
    bool is_closed = fclose(stream) == 0;
    return is_written && is_closed;
}

static bool write_directly(const char *path, OutputWriter write, const void *data, Error *error) {
    FILE *stream = fopen(path, "wb");
    if (!stream || !write_and_close(stream, write, data))
        return cannot_write(path, cause_of_failure(), error);
    return true;
}

bool output_write(const char *path, OutputWriter write, const void *data, Error *error) {
    if (is_pipe_or_device(path))
        return write_directly(path, write, data, error);

    OutputDraft draft = {0};
    if (!open_draft(&draft, path, error))
        return false;
    if (write_and_close(draft.stream, write, data) && rename(draft.path, draft.target) == 0)
        return true;

    int cause = cause_of_failure();
    unlink(draft.path);
    return cannot_write(path, cause, error);
}

static bool write_bytes(FILE *stream, const void *data) {
    const Embedded *file = data;
    return fwrite(file->bytes, 1, embedded_size(file), stream) == embedded_size(file);
}

bool output_write_file(const char *path, const Embedded *file, Error *error) {
    return output_write(path, write_bytes, file, error);
}

void output_make_folders(const char *path) {
    for (int i = 0; path[i]; i++)
        if (i > 0 && path[i] == '/')
            mkdir(path_format("%.*s", i, path).s, OWNER_ONLY);
}

bool output_text(FILE *stream, const void *text) {
    return fputs(text, stream) >= 0;
}
