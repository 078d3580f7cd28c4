// Works out how a block's shared memory should be drawn, by watching the block run. An array that
// is declared with one dimension may have rows, and an `extern` one may be carved into named parts.
// Closing a SharedUsage frees it, and the result owns no memory.
#pragma once

#include "analysis/element.h"

enum { MOST_SHARED_ARRAYS = 6 };

// A shared variable, or a part of one.
typedef struct {
    SimRegion region;     // its own name, shape, size and offset; `bytes` is not set
    const char *variable; // the name of the variable that it is in
    uint32_t start;       // in the variable, in bytes
    NumberRange range;    // of the values that it is seen to hold
} SharedArray;

// The arrays that the block uses, in the order of their addresses. Names belong to the kernel.
typedef struct {
    SharedArray list[MOST_SHARED_ARRAYS];
    int count;
} SharedArrays;

typedef struct SharedUsage SharedUsage;

// Starts watching one block. The arrays' declarations are taken from `debug`, the kernel's -G form.
SharedUsage *shared_usage_open(const SimLaunch *launch, const SimKernel *debug);

// Give this every access of the block. It can serve as an observer's `access` hook.
void shared_usage_note(void *usage, const SimAccess *access);

// Returns the arrays that the block has used.
SharedArrays shared_usage_close(SharedUsage *usage);

// Returns the index of the array that has a byte of the named variable, or -1.
int shared_arrays_find(const SharedArrays *arrays, const char *variable, int64_t offset);
