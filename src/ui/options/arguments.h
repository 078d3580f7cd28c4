// The one parser of arguments. It sorts the words of a command line, or of a line in a lesson, into
// warpglass's options, a program with its flags for nvcc, and the rest.
#pragma once

#include "ui/options/options.h"

#include <stdio.h>

// The parsed words, which are empty when zeroed. The struct holds copies of all the words, and its
// owner frees it, after a failure too.
struct Arguments {
    const char *values[MOST_OPTIONS]; // indexed like the option table; NULL if not given
    Words operands;                   // such as a command and a scene
    ProgramArgs program;              // it has no sources unless a .cu file is among the words
    bool asks_help, asks_version;
    Arena arena;
};

// Parses a list of words that ends with NULL. If an option is given twice, the later value wins,
// unless the option has OPTIONS_ADDS_UP.
bool arguments_read(Arguments *arguments, const char *const *words, Error *error);

// Splits a line at its spaces, and reads the words. Double quotes keep a word together, and \" is
// a quote within one. A pasted command may start with `warpglass`, or a path to it.
bool arguments_read_line(Arguments *arguments, const char *line, Error *error);

void arguments_free(Arguments *arguments);

// The value of the option with that name. It is empty for a switch, and NULL if it was not given.
const char *arguments_value(const Arguments *arguments, const char *name);

// Returns the first option that was given and is in none of `groups`, or NULL.
const Option *arguments_outside(const Arguments *arguments, unsigned groups);

// Writes a space and the word, in quotes if arguments_read_line would need them.
void arguments_write_word(FILE *stream, const char *word);

// Writes, as they were typed, the options that are in any of these groups. With `has_program` it
// also writes the program, its flags and its own arguments.
void arguments_write(FILE *stream, const Arguments *arguments, unsigned groups, bool has_program);

// Writes a program's sources and flags, which go before its options, or else its own arguments.
void arguments_write_program(FILE *stream, const ProgramArgs *program, bool is_before_options);
