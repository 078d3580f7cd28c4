// Reads the values of options, as people type them. An error names the cause but not the option.
#pragma once

#include "base/dim3.h"
#include "base/error.h"
#include "base/text.h"

// Reads up to three dimensions, written as "16x16", "16X16", "16,16" or "16×16". Those left out are
// 1. Returns how many were given, or 0 on an error.
int values_sides(const char *text, Dim3 *sides, Error *error);

// Writes the first `count` sides as values_sides reads them: "16x16".
Text values_format_sides(Dim3 sides, int count);

// These read a number, or a whole number, from `least` to `most`.
bool values_number(const char *text, double least, double most, double *number, Error *error);
bool values_whole(const char *text, int least, int most, int *number, Error *error);

// Reads a range of lines, "12" or "12-20", with numbers from 1 to `most`.
bool values_range(const char *text, int most, int *first, int *last, Error *error);

// Reads named numbers such as "x=3,y=1". Each name is one of `letters`, and its value goes to the
// same index of `numbers`.
bool values_named(const char *text, const char *letters, double *numbers, Error *error);

// Finds `text` in a list of names that ends with NULL, ignoring case, and gives its index.
bool values_choice(const char *text, const char *const *names, int *index, Error *error);

// Returns the length of a list of names that ends with NULL.
int values_count(const char *const *names);

// Writes such a list as "a, b or c".
Text values_format_choices(const char *const *names);
