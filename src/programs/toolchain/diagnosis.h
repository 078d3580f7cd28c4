// Reads the messages of the compiler and the linker, to tell why a build failed. Often the fault is
// not the program's, but the machine's, the toolkit's or the simulator's.
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>

// Lists what the program uses that newer toolkits have removed. The text is empty if the log has no
// error of that kind.
Text diagnosis_removed(const char *log, bool *has_texture_references);

// Replaces the error if a run of nvcc failed because of the machine: a full disk, or a signal.
// `status` is that run's, as from waitpid, and `folder` is where it was writing.
void diagnosis_machine(const char *log, int status, const char *folder, Error *error);

// Fails if the log shows that the program needs something that this machine or the simulator lacks.
bool diagnosis_check_available(const char *log, bool is_simulated, Error *error);

// Returns the first line that tells of an error, or else the first line of all.
Text diagnosis_first_error(const char *log);

// Returns one line that names a function which the program calls but never defines. It is empty if
// the log reports none.
Text diagnosis_unlinked(const char *log);

// Writes C source with a stub for each of NVIDIA's functions that the linker has missed. A stub
// ends the run if it is called. Returns how many there are.
int diagnosis_write_stubs(const char *log, FILE *source);

// Whether a function is NVIDIA's, and so gets a stub if the stand-in runtime lacks it.
bool diagnosis_needs_stub(const char *name);

// Writes the stub of such a function, in C.
void diagnosis_write_stub(const char *name, FILE *source);
