// A user's program as the command line gives it: its sources, nvcc's flags and its own arguments.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"

// A zeroed ProgramArgs names no program. The strings are in `arena`, and the owner frees everything
// with program_args_free.
typedef struct {
    Words sources, flags, arguments;
    Arena arena;
} ProgramArgs;

void program_args_free(ProgramArgs *args);
ProgramArgs program_args_copy(const ProgramArgs *args);
bool program_args_equal(const ProgramArgs *a, const ProgramArgs *b);

// Adds words[0] as a flag for nvcc, and words[1] too if that is the flag's value. The list of words
// ends with NULL.
bool program_args_add_flag(ProgramArgs *args, const char *const *words, Error *error);

// These look only at the file's extension; .cu may be in upper or lower case. A source is any file
// that nvcc accepts.
bool program_is_cuda(const char *path);
bool program_is_object(const char *path); // or a library
bool program_is_source(const char *path);

// Says whether a word is taken for a program that `warpglass nvcc` has built: it is a path with a
// slash, and is not a source, a header or a lesson.
bool program_is_built(const char *path);

// Says whether `flag`, ignoring any `=VALUE`, is in a space-separated list of names.
bool program_flag_is(const char *flag, const char *names);

// Returns how many words a flag takes: 2 if its value is the next word, and otherwise 1.
int program_flag_words(const char *flag);
