// Copies and memsets, in one, two or three dimensions. Each is described as a box: some layers of
// rows of bytes. A plain cudaMemcpy is one layer of one row.
#pragma once

#include "runtime/core/streams.h"

// Where a box lies in memory.
typedef struct {
    uint64_t start;
    uint64_t pitch;       // the bytes from one row to the next
    uint64_t layer_pitch; // the bytes from one layer to the next
} CopyEnd;

typedef struct {
    CopyEnd to, from; // a memset has no `from`
    uint64_t width;   // in bytes
    uint64_t height, layers;
    enum cudaMemcpyKind kind;
    StreamHandle stream;
    bool is_async;
    uint32_t value;       // what a memset stores in each element
    uint32_t value_bytes; // the size of a memset's elements: 1, 2 or 4; 0 for a copy
} MemoryCopy;

// Describes a copy of one row, in the default stream.
MemoryCopy copies_of_bytes(uint64_t to, uint64_t from, uint64_t size, enum cudaMemcpyKind kind);

// Does a copy or a memset, or adds it to the graph that its stream is being captured into.
cudaError_t copies_submit(Runtime *runtime, MemoryCopy copy);
