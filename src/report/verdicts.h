// The outcomes of a set of checks, as text, JSON and JUnit XML.
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    const char *group; // not owned
    Text name;
    Text failure; // empty if it passed
    double seconds;
} Verdict;

// The owner frees the list's items.
typedef struct {
    const char *device;
    ARRAY(Verdict) list;
} Verdicts;

int verdicts_failed(const Verdicts *verdicts);

// A line for each group and each failure, and last "N passed, N failed".
void verdicts_print(FILE *stream, const Verdicts *verdicts);

json_t *verdicts_json(const Verdicts *verdicts); // the caller owns it
bool verdicts_write_junit(const char *path, const Verdicts *verdicts, Error *error);
