// Works out how a block's shared memory should be drawn, by watching the block run. An array that
// is declared with one dimension may have rows, and an `extern` one may be carved into named parts.
#pragma once

#include "analysis/element.h"

enum { MOST_SHARED_ARRAYS = 6 };

// A shared variable, or a part of one.
typedef struct {
    SimRegion region; // its own name, shape, size and offset; `bytes` is not set
    const char *variable;
    uint32_t start; // in the variable, in bytes
    NumberRange range;
} SharedArray;

// The arrays that the block uses, in the order of their addresses. Names belong to the kernel.
typedef struct {
    SharedArray list[MOST_SHARED_ARRAYS];
    int count;
} SharedArrays;

typedef struct SharedUsage SharedUsage;

// Give it every access of one block. shared_usage_close frees it, and returns what it has found.
// The arrays' declarations are taken from `debug`, the kernel's -G form.
SharedUsage *shared_usage_open(const SimLaunch *launch, const SimKernel *debug);
void shared_usage_note(void *usage, const SimAccess *access);
SharedArrays shared_usage_close(SharedUsage *usage);

// Returns the index of the array that has a byte of the named variable, or -1.
int shared_arrays_find(const SharedArrays *arrays, const char *variable, int64_t offset);
