// The counts that a lesson may quote and an assignment may limit, by name. They are never freed.
#pragma once

#include "analysis/counts/counters.h"

typedef struct {
    const char *name;
    const char *words; // what it counts, for a sentence
    // A count is read at an offset in Counts, and divided by the one at `per` if that is not 0.
    size_t at, per;
    uint64_t (*sum)(const Work *work); // if not NULL, this gives the count
} NamedCount;

// Finds a count by its name, ignoring case. Returns NULL if there is none.
const NamedCount *named_count_find(const char *name);

double named_count_value(const NamedCount *count, const Counts *counts);
