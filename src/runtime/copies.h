// What graphs and libraries share with the copies.
#pragma once

#include "runtime/runtime.h"

// A memset of elements of 1, 2 or 4 bytes.
cudaError_t copies_fill(const struct cudaMemsetParams *how, cudaStream_t stream);

// Rows of device memory that a library's call reads or writes.
typedef struct {
    const char *name; // for messages: "matrix A"
    const void *start;
    size_t pitch, width, height; // the first two in bytes
    bool is_read, is_written;
    uint8_t *bytes; // set by copies_use: the host's view of `start`
} UsedRows;

// Checks the rows of one call, and adds it to a stream. If any are invalid or unset, it reports
// that. Returns whether the call can go ahead.
bool copies_use(Runtime *runtime, UsedRows *rows, int count, cudaStream_t stream);
