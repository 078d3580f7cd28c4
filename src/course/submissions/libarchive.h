// libarchive reads and writes zip files and their like. It is loaded only when one is met, so that
// the wheel need not link to it, and no other command waits for the ten libraries that it loads.
#pragma once

#include "base/error.h"

#include <archive.h>
#include <archive_entry.h>

// clang-format off
#define LIBARCHIVE_FUNCTIONS(X) \
    X(archive_error_string) X(archive_read_new) X(archive_read_free) \
    X(archive_read_support_filter_gzip) X(archive_read_support_filter_bzip2) \
    X(archive_read_support_filter_xz) X(archive_read_support_format_zip) \
    X(archive_read_support_format_tar) X(archive_read_support_format_7zip) \
    X(archive_read_support_format_rar) X(archive_read_support_format_rar5) \
    X(archive_read_open_memory) X(archive_read_open_filename) X(archive_read_next_header) \
    X(archive_read_data) X(archive_entry_pathname) X(archive_entry_filetype) \
    X(archive_entry_hardlink) X(archive_entry_size) \
    X(archive_write_new) X(archive_write_free) X(archive_write_set_format_zip) \
    X(archive_write_open_FILE) X(archive_write_header) X(archive_write_data) \
    X(archive_write_close) X(archive_entry_new) X(archive_entry_free) \
    X(archive_entry_set_pathname) X(archive_entry_set_size) X(archive_entry_set_mode)
// clang-format on

#define LIBARCHIVE_MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)

typedef struct {
    LIBARCHIVE_FUNCTIONS(LIBARCHIVE_MEMBER)
} Libarchive;

// Fails with ERROR_UNSUPPORTED if libarchive is not installed. The library is never unloaded.
bool libarchive_load(Libarchive *library, Error *error);
