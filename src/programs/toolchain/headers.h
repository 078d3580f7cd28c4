// Tells the toolkit's headers from the user's own files, so that a finding can stand at a line that
// the user wrote.
#pragma once

#include <stdbool.h>

// Whether a file is a header of a toolkit or of the system, however its path is spelled.
bool headers_is_library(const char *path);

// Respells the toolkit's paths in a file of PTX, so that ptx_is_library_path knows them all.
void headers_mark_in_ptx(const char *path);
