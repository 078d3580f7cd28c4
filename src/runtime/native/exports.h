// What the native runtime's files share as parts of a library that is linked into a user's program:
// the mark of a function that the program can call, and the conversions of its pointers.
#pragma once

#include <stdint.h>

// All other symbols of the library are hidden, so that none can clash with the program's.
#define EXPORT __attribute__((visibility("default")))

// The core takes every address as a number, whether it is the host's or the device's.
static inline uint64_t as_address(const void *pointer) {
    return (uintptr_t)pointer;
}

static inline void *as_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the core keeps numbers
}
