// A user's program as the command line gives it: its sources, nvcc's flags and its own arguments.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"

// Zero has no program. The strings are in its arena, and its owner frees it.
typedef struct {
    Words sources, flags, arguments;
    Arena arena;
} ProgramArgs;

void program_args_free(ProgramArgs *args);
ProgramArgs program_args_copy(const ProgramArgs *args);
bool program_args_equal(const ProgramArgs *a, const ProgramArgs *b);

// Adds the flag for nvcc that these words start with, and its value. The words end with NULL.
bool program_args_add_flag(ProgramArgs *args, const char *const *words, Error *error);

// These go by the ending of the name, in either case. A source is any file that nvcc takes.
bool program_is_cuda(const char *path);
bool program_is_source(const char *path);

// Whether a flag is in a list of names with spaces between, with or without `=VALUE`.
bool program_flag_is(const char *flag, const char *names);

// How many words a flag takes: 2 if its value is the next word, and otherwise 1.
int program_flag_words(const char *flag);
