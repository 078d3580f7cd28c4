// Reads the files of an archive, such as a zip, one after another. Nothing is written to the disk.
#pragma once

#include "base/packet.h"
#include "base/text.h"

typedef struct ArchiveReader ArchiveReader;

typedef struct {
    const char *path; // as the archive has it; it lasts until the next entry
    uint64_t size;    // once unpacked, as the archive claims
    bool is_file;     // it is not a folder, a link or a device
} ArchiveEntry;

// Says whether a file's name ends as an archive's does.
bool archive_reader_takes(const char *name);

// These open a file on the disk, or bytes that outlast the reader. They return NULL on a failure.
ArchiveReader *archive_reader_open_file(const char *path, Error *error);
ArchiveReader *archive_reader_open_bytes(const Packet *bytes, Error *error);
void archive_reader_close(ArchiveReader *reader);

// Moves to the next entry. It returns false after the last, and then sets the error only if the
// archive is damaged.
bool archive_reader_next(ArchiveReader *reader, ArchiveEntry *entry, Error *error);

// Adds the current entry's bytes to a packet. It fails if there are more than `most` of them.
bool archive_reader_read(ArchiveReader *reader, size_t most, Packet *bytes, Error *error);
