// libarchive does the work. Only the formats that students use are turned on, and it tells which of
// them an archive has from the bytes, whatever the name says.
#include "course/submissions/archive_reader.h"

#include "base/path.h"
#include "course/submissions/libarchive.h"

#include <locale.h>
#include <stdlib.h>

enum { CHUNK_BYTES = 1 << 16 };

struct ArchiveReader {
    Libarchive library;
    struct archive *handle;

    // libarchive gives names in the locale's encoding. So a reader keeps its thread in a locale of
    // UTF-8, and puts the earlier one back when it is closed.
    locale_t utf8, earlier_locale;
};

bool archive_reader_takes(const char *name) {
    return path_has_ending(name, ".zip .tar .tgz .tar.gz .tar.bz2 .tar.xz .7z .rar");
}

// Sets the error to libarchive's account of its last failure.
static bool fail(ArchiveReader *reader, Error *error) {
    const char *account = reader->library.archive_error_string(reader->handle);
    return error_set(error, ERROR_BAD_VALUE, "%s", account ? account : "it is damaged");
}

static ArchiveReader *make_reader(Error *error) {
    Libarchive library;
    if (!libarchive_load(&library, error))
        return NULL;

    ArchiveReader *reader = memory_alloc(1, sizeof *reader);
    reader->library = library;
    reader->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    reader->earlier_locale = uselocale(reader->utf8);

    reader->handle = library.archive_read_new();
    library.archive_read_support_format_zip(reader->handle);
    library.archive_read_support_format_tar(reader->handle);
    library.archive_read_support_format_7zip(reader->handle);
    library.archive_read_support_format_rar(reader->handle);
    library.archive_read_support_format_rar5(reader->handle);
    library.archive_read_support_filter_gzip(reader->handle);
    library.archive_read_support_filter_bzip2(reader->handle);
    library.archive_read_support_filter_xz(reader->handle);
    return reader;
}

// Returns the reader if libarchive's `status` says that it has opened, and otherwise closes it.
static ArchiveReader *keep_if_open(ArchiveReader *reader, int status, Error *error) {
    if (status == ARCHIVE_OK)
        return reader;

    fail(reader, error);
    archive_reader_close(reader);
    return NULL;
}

ArchiveReader *archive_reader_open_file(const char *path, Error *error) {
    ArchiveReader *reader = make_reader(error);
    if (!reader)
        return NULL;

    int status = reader->library.archive_read_open_filename(reader->handle, path, CHUNK_BYTES);
    return keep_if_open(reader, status, error);
}

ArchiveReader *archive_reader_open_bytes(const Packet *bytes, Error *error) {
    ArchiveReader *reader = make_reader(error);
    if (!reader)
        return NULL;

    int status =
        reader->library.archive_read_open_memory(reader->handle, bytes->bytes, bytes->size);
    return keep_if_open(reader, status, error);
}

void archive_reader_close(ArchiveReader *reader) {
    reader->library.archive_read_free(reader->handle);
    uselocale(reader->earlier_locale);
    if (reader->utf8)
        freelocale(reader->utf8);
    free(reader);
}

bool archive_reader_next(ArchiveReader *reader, ArchiveEntry *entry, Error *error) {
    const Libarchive *library = &reader->library;
    struct archive_entry *header;
    int status = library->archive_read_next_header(reader->handle, &header);
    if (status == ARCHIVE_EOF)
        return false;

    bool has_header = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    const char *path = has_header ? library->archive_entry_pathname(header) : NULL;
    if (!path)
        return fail(reader, error);

    *entry = (ArchiveEntry){
        .path = path,
        .size = (uint64_t)library->archive_entry_size(header),
        .is_file = library->archive_entry_filetype(header) == AE_IFREG &&
                   !library->archive_entry_hardlink(header),
    };
    return true;
}

// The size that the archive claims is not trusted: the bytes are counted as they come.
bool archive_reader_read(ArchiveReader *reader, size_t most, Packet *bytes, Error *error) {
    char chunk[CHUNK_BYTES];
    while (bytes->size <= most) {
        la_ssize_t size = reader->library.archive_read_data(reader->handle, chunk, sizeof chunk);
        if (size < 0)
            return fail(reader, error);
        if (size == 0)
            return true;
        packet_put(bytes, chunk, (size_t)size);
    }
    return error_set(error, ERROR_OVER_LIMIT, "it is over %s", text_bytes(most).s);
}
