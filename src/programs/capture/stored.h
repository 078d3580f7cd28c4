// Captures as files of a page's archive. A page holds the very build that wrote it, so these files
// have no version.
#pragma once

#include "base/archive.h"
#include "programs/capture/cache.h"

// Adds a capture, in place of any other of the same launch of the same program.
void stored_add(Archive *archive, Capture *capture);

// Adds the outputs that a run should have given.
void stored_expect(Archive *archive, const ProgramSpec *spec, const Expected *expected);

// Whether a file of an archive is one that stored_add makes of a run.
bool stored_is_capture(const Embedded *file);

// Finds the capture that a job asks for. The caller frees it, before the archive.
Capture *stored_take(const Archive *archive, const CaptureJob *job, Error *error);

// Lists launches briefly, as in "1 to 12, 59 and 61". The numbers are in order.
Text stored_list(const int *launches, int count);
