// An *autograder* is a zip file. Gradescope unpacks it into /autograder/source, runs its setup.sh
// once, and then runs its run_autograder for each submission. Ours has these files:
//
//     setup.sh, run_autograder          from assets/packaging/gradescope
//     setup-nvcc                        from scripts
//     warpglass, libraries/             this very program, and the libraries that it has loaded
//     assignment/                       the assignment's text and files, an exercise's too
//     assignment-path, reference-path   where two of those are, so that no name is put in a script
#include "course/grading/autograder.h"

#include "base/input.h"
#include "base/output.h"
#include "course/submissions/libarchive.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>

EMBEDDED_FILE(setup_script, PROJECT_FOLDER "/assets/packaging/gradescope/setup.sh")
EMBEDDED_FILE(run_script, PROJECT_FOLDER "/assets/packaging/gradescope/run_autograder")
EMBEDDED_FILE(nvcc_script, PROJECT_FOLDER "/scripts/setup-nvcc")

// Every file may be run, since that does no harm to those that are not programs.
enum { FILE_MODE = AE_IFREG | 0755 };

typedef struct {
    Libarchive library;
    Bundle files;
} Zip;

static void add_scripts(Bundle *files) {
    bundle_add_text(files, "setup.sh", setup_script);
    bundle_add_text(files, "run_autograder", run_script);
    bundle_add_text(files, "setup-nvcc", nvcc_script);
}

static bool add_from_disk(Bundle *files, const char *name, const char *path) {
    size_t size;
    char *bytes = input_read(path, &size);
    if (!bytes)
        return false;
    bundle_add(files, name, bytes, size);
    free(bytes);
    return true;
}

// dl_iterate_phdr calls this for each part of the program that is loaded. Those that are no library
// have no file, and so are left out.
static int add_library(struct dl_phdr_info *part, size_t size, void *files) {
    (void)size;
    if (*part->dlpi_name == '/')
        add_from_disk(files, path_format("libraries/%s", path_name(part->dlpi_name)).s,
                      part->dlpi_name);
    return 0;
}

static bool add_program(Bundle *files, Error *error) {
    if (!add_from_disk(files, "warpglass", "/proc/self/exe"))
        return error_set(error, ERROR_UNSUPPORTED, "cannot read warpglass's own file: %s",
                         strerror(errno));
    dl_iterate_phdr(add_library, files);
    return true;
}

static bool leaves_folder(const char *name) {
    return *name == '/' || strstr(path_format("/%s", name).s, "/../");
}

static bool add_assignment(Bundle *files, const Assignment *assignment, Error *error) {
    Path text = path_format("assignment/%s.assignment", assignment->name);
    bundle_add_text(files, "assignment-path", text.s);
    bundle_add_text(files, "reference-path", path_format("assignment/%s", assignment->reference).s);

    for (int i = 0; i < assignment->files.files.count; i++) {
        const Embedded *file = &assignment->files.files.items[i];
        if (leaves_folder(file->name))
            return error_set(error, ERROR_BAD_PATH,
                             "an autograder holds only what is in the assignment's folder: move "
                             "'%.300s' there",
                             file->name);

        bool is_own_text = !*file->name;
        bundle_add(files, is_own_text ? text.s : path_format("assignment/%s", file->name).s,
                   file->bytes, embedded_size(file));
    }
    return true;
}

static bool write_entry(const Libarchive *library, struct archive *archive, const Embedded *file) {
    la_ssize_t size = (la_ssize_t)embedded_size(file);
    struct archive_entry *entry = library->archive_entry_new();
    library->archive_entry_set_pathname(entry, file->name);
    library->archive_entry_set_size(entry, size);
    library->archive_entry_set_mode(entry, FILE_MODE);

    bool is_written = library->archive_write_header(archive, entry) >= ARCHIVE_WARN &&
                      library->archive_write_data(archive, file->bytes, (size_t)size) == size;
    library->archive_entry_free(entry);
    return is_written;
}

// Writes a Zip to a stream.
static bool write_zip(FILE *stream, const void *data) {
    const Zip *zip = data;
    const Libarchive *library = &zip->library;
    struct archive *archive = library->archive_write_new();
    bool is_written = library->archive_write_set_format_zip(archive) == ARCHIVE_OK &&
                      library->archive_write_open_FILE(archive, stream) == ARCHIVE_OK;
    for (int i = 0; is_written && i < zip->files.files.count; i++)
        is_written = write_entry(library, archive, &zip->files.files.items[i]);

    is_written = is_written && library->archive_write_close(archive) == ARCHIVE_OK;
    library->archive_write_free(archive);
    return is_written;
}

// libarchive is loaded last, so that it is not taken for one of the program's libraries.
bool autograder_write(const Assignment *assignment, const char *path, Error *error) {
    Zip zip = {0};
    add_scripts(&zip.files);
    bool is_written = output_check(path, error) && add_assignment(&zip.files, assignment, error) &&
                      add_program(&zip.files, error) && libarchive_load(&zip.library, error) &&
                      output_write(path, write_zip, &zip, error);
    bundle_free(&zip.files);
    return is_written;
}
