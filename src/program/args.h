// A user's program as the command line gives it: its sources, nvcc's flags and its own arguments.
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

// The words are not its own. Its owner frees `items`.
typedef ARRAY(const char *) Words;

void words_add(Words *words, const char *const *list); // which ends with NULL
#define WORDS_ADD(words, ...) words_add(words, (const char *const[]){__VA_ARGS__, NULL})

// Zero has no program. The words are its own.
typedef struct {
    Words sources, flags, arguments;
    Arena arena;
} ProgramArgs;

// How many words from this one on are an option of warpglass's, or 0. They end with NULL.
typedef int (*OwnOption)(char *const *words);

// If a .cu file is among the words, takes out those that are the program's. They end with NULL,
// then too. The caller frees the line, after a failure too.
bool program_args_take(ProgramArgs *args, char **words, OwnOption own, Error *error);
void program_args_free(ProgramArgs *args);

ProgramArgs program_args_copy(const ProgramArgs *args);
bool program_args_equal(const ProgramArgs *a, const ProgramArgs *b);

// The sources and flags, or the arguments after `--`, each with a space before it.
Text program_args_words(const ProgramArgs *args, bool of_arguments);

bool program_is_cuda(const char *path);

// Whether a flag is one of those in a list with spaces between, with or without `=VALUE`.
bool program_flag_is(const char *flag, const char *names);

// 2 if its value is the next word, and else 1.
int program_flag_words(const char *flag);
