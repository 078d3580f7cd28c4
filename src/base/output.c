#include "base/output.h"

#include "base/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    FILE *stream;
    char target[PATH_MAX];
    char draft[PATH_MAX + 32]; // empty for a pipe or a device, which is written directly
} Output;

static bool cannot_write(const char *path, int cause, Error *error) {
    bool named_wrongly =
        cause == ENOENT || cause == EISDIR || cause == ENOTDIR || cause == ENAMETOOLONG;
    return error_set(error, named_wrongly ? ERROR_BAD_PATH : ERROR_WRITE,
                     "cannot write '%.300s': %s", path,
                     cause == ENOENT ? "its folder does not exist" : strerror(cause));
}

static bool is_stream(const char *path) {
    struct stat old;
    return stat(path, &old) == 0 && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode);
}

static bool open_draft(Output *output, const char *path, Error *error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return cannot_write(path, errno, error);
    if (exists && S_ISDIR(old.st_mode))
        return cannot_write(path, EISDIR, error);
    if (exists && access(path, W_OK) != 0)
        return cannot_write(path, errno, error);
    if (!realpath(path, output->target)) // through a link, to the file that it names
        snprintf(output->target, sizeof output->target, "%s", path);
    const char *slash = strrchr(output->target, '/');
    snprintf(output->draft, sizeof output->draft, "%.*s.warpglass-%d.part",
             slash ? (int)(slash - output->target + 1) : 0, output->target, (int)getpid());
    output->stream = fopen(output->draft, "wbx");
    if (!output->stream)
        return cannot_write(path, errno, error);
    if (exists)
        fchmod(fileno(output->stream), old.st_mode & 0777);
    return true;
}

bool output_check(const char *path, Error *error) {
    Output output = {0};
    if (is_stream(path))
        return true;
    if (!open_draft(&output, path, error))
        return false;
    fclose(output.stream);
    unlink(output.draft);
    return true;
}

bool output_write(const char *path, OutputWriter write, const void *data, Error *error) {
    Output output = {0};
    if (is_stream(path)) {
        output.stream = fopen(path, "wb");
        if (!output.stream)
            return cannot_write(path, errno, error);
    } else if (!open_draft(&output, path, error)) {
        return false;
    }
    errno = 0;
    bool written = write(output.stream, data) && !ferror(output.stream);
    written = fclose(output.stream) == 0 && written;
    if (written && (!*output.draft || rename(output.draft, output.target) == 0))
        return true;
    int cause = errno ? errno : EIO;
    if (*output.draft)
        unlink(output.draft);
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
    Path part = path_format("%s", path);
    for (char *slash = part.s; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(part.s, 0700);
    }
}
