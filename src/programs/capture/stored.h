// Stores captures as files of a bundle, for a page or for the built-in lessons. A bundle is
// read only by the very build that wrote it, so these files have no version.
#pragma once

#include "base/bundle.h"
#include "programs/capture/cache.h"

// Adds a capture, in place of any other of the same launch of the same program.
void stored_add(Bundle *bundle, Capture *capture);

// Adds the outputs that a run should have given.
void stored_expect(Bundle *bundle, const ProgramSpec *spec, const Expected *expected);

// Says whether a file of a bundle is part of a stored capture. Expected outputs do not count.
bool stored_is_capture(const Embedded *file);

// Finds the capture that a job asks for. It points into the bundle's bytes, so the caller frees it
// before those.
Capture *stored_take(const Bundle *bundle, const CaptureJob *job, Error *error);

// Lists launches briefly, as in "1 to 12, 59 and 61". The numbers must be in ascending order.
Text stored_list(const int *launches, int count);
