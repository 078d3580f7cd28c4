// Checks the ranges of memory that a program gives to a copy, a memset or a library. A bad one is
// reported as a finding, since few programs look at the call's error.
#pragma once

#include "runtime/core/runtime.h"

typedef struct {
    const char *name; // for messages: "copy's source"
    uint64_t start, size;
    bool must_be_on_device; // pinned and managed memory will do too
    uint64_t other_end;     // where a copy's other range starts, or 0
} CallRange;

// Returns the size of the range that covers some rows. There must be at least one.
static inline uint64_t ranges_size_of_rows(uint64_t pitch, uint64_t width, uint64_t height) {
    return pitch * (height - 1) + width;
}

// Returns a pointer to the range's bytes. If the range is invalid, this reports the present call
// and returns NULL.
uint8_t *ranges_reach(const Runtime *runtime, CallRange range);
