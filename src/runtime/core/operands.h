// Lets a library such as cuBLAS work on device memory directly, with no kernel, and still be
// checked as a launch would be. The bytes that it is given belong to their buffers.
#pragma once

#include "runtime/core/streams.h"

// Rows of device memory that a library's call reads or writes. One with no bytes is skipped.
typedef struct {
    const char *name;             // for messages: "matrix A"
    uint64_t start, pitch, width; // in bytes
    uint64_t height;
    bool is_read, is_written;
    uint8_t *bytes; // operands_use points this at `start`
} LibraryOperand;

// Checks the operands of one call, and adds the call to a stream. It reports operands that are
// invalid or unset. Returns whether the call can go ahead.
bool operands_use(Runtime *runtime, LibraryOperand *operands, int count, StreamHandle handle);
