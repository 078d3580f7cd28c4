// Reads what the compiler and the linker said, for failures that are not the program's fault.
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>

// Names of what newer toolkits have removed, or empty if the log has none.
Text diagnosis_removed(const char *log, bool *has_texture_references);

// Replaces the error if a step of nvcc failed because of the machine: a full disk, or a signal.
// `status` is the step's, as from waitpid, and `folder` is where it was writing.
void diagnosis_machine(const char *log, int status, const char *folder, Error *error);

// True, with the error, if something is missing from this machine or from the simulator.
bool diagnosis_lack(const char *log, bool is_simulated, Error *error);

// The first line that tells of an error.
Text diagnosis_first_error(const char *log);

// One line that names a function which the program calls but never defines. It is empty if the
// log reports none.
Text diagnosis_unlinked(const char *log);

// Writes C source with a stub for each of NVIDIA's functions that the linker has missed. A stub
// ends the run if it is called. Returns how many there are.
int diagnosis_write_stubs(const char *log, FILE *source);
