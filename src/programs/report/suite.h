// The outcomes of a set of checks, as text and as JUnit XML.
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>

typedef struct {
    const char *group; // not owned
    Text name;
    Text failure; // empty if it passed
    double seconds;
    bool is_error; // the failure is that it could not be tried
} TestCase;

// The owner frees the list's items.
typedef struct {
    const char *device;
    ARRAY(TestCase) list;
} TestSuite;

int suite_failed(const TestSuite *suite);

// A line for each group and each failure, and last "N passed, N failed".
void suite_print(FILE *stream, const TestSuite *suite);

bool suite_write_junit(const char *path, const TestSuite *suite, Error *error);
