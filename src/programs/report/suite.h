// The outcomes of a set of checks, which can be printed as text or written as JUnit XML.
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>

typedef struct {
    const char *group; // borrowed; a kernel, a source or a student
    Text name;
    Text failure;  // empty if it passed
    bool is_error; // it failed because it could not be tried
    double seconds;
} TestCase;

// The owner frees the list's items.
typedef struct {
    const char *device; // on which the checks ran
    ARRAY(TestCase) list;
} TestSuite;

static inline bool test_case_passed(const TestCase *test_case) {
    return !*test_case->failure.s;
}

// Returns how many cases have not passed.
int suite_failed(const TestSuite *suite);

// Prints a line for each failure and for each group, and last "N passed, N failed".
void suite_print(FILE *stream, const TestSuite *suite);

bool suite_write_junit(const char *path, const TestSuite *suite, Error *error);
