// The one parser of arguments. It sorts the words of a command line, or of a line in a lesson, into
// warpglass's options, a program with its flags for nvcc, and operands. It also writes words back
// in a form that it can read.
#pragma once

#include "ui/options/options.h"

#include <stdio.h>

// The parsed words, which are empty when zeroed. The struct holds copies of all the words, and its
// owner frees it, after a failure too.
typedef struct {
    const char *values[MOST_OPTIONS]; // indexed like the option table; NULL if not given
    Words operands;                   // such as a command and a scene
    ProgramArgs program;              // it has no sources unless a program is among the words
    bool asks_help, asks_version;
    Arena arena;
} Arguments;

// Parses a list of words that ends with NULL. If an option is given twice, the later value wins,
// unless the option has OPTIONS_ADDS_UP.
bool arguments_read(Arguments *arguments, const char *const *words, Error *error);

// Splits a line at its spaces, and reads the words. Double quotes keep a word together, and \" is
// a quote within one. A pasted command may start with `warpglass`, or a path to it.
bool arguments_read_line(Arguments *arguments, const char *line, Error *error);

void arguments_free(Arguments *arguments);

// Returns the value of the option with that name. It is empty for a flag, and NULL if the option
// was not given.
const char *arguments_value(const Arguments *arguments, const char *name);

// Returns an operand, counting from 0, or NULL if there are not that many.
const char *arguments_operand(const Arguments *arguments, int index);

static inline bool arguments_have_program(const Arguments *arguments) {
    return arguments->program.sources.count > 0;
}

// Returns the first option that was given and is in none of `groups`, or NULL.
const Option *arguments_outside(const Arguments *arguments, unsigned groups);

// Writes a space and the word, in quotes if arguments_read_line would need them.
void arguments_write_word(FILE *stream, const char *word);

// Writes, as they were typed, the options that are in any of these groups.
void arguments_write_options(FILE *stream, const Arguments *arguments, unsigned groups);

// A command names a program in two pieces. Its sources and nvcc's flags go before the options, and
// its own arguments, if it has any, go after the options and a "--".
void arguments_write_sources(FILE *stream, const ProgramArgs *program);
void arguments_write_own_arguments(FILE *stream, const ProgramArgs *program);
