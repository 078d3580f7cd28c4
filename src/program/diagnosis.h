// Reads what the compiler and the linker said, for failures that are not the program's fault.
#pragma once

#include "base/error.h"
#include "base/text.h"

// Names of what newer toolkits have removed, or empty if the log has none.
Text diagnosis_removed(const char *log, bool *has_texture_references);

// True, with the error, if something is missing from this machine or from the simulator.
bool diagnosis_lack(const char *log, bool is_simulated, Error *error);

// The first line that tells of an error.
Text diagnosis_first_error(const char *log);

// What the linker misses of the program's own, in one line. Empty if that is not the trouble.
Text diagnosis_unlinked(const char *log);
