// Keeps track of which bytes of device memory have been given a value, across copies and launches,
// and warns when bytes with none are copied to the host.
#pragma once

#include "runtime/runtime.h"

// Rows of a copy in one buffer. `region` is NULL for the host's own memory.
typedef struct {
    const SimRegion *region;
    uint32_t offset, pitch;
} BufferRows;

// Starts a new buffer as unset, if its bytes are followed.
void unwritten_begin(Runtime *runtime, SimRegion *region);

// Notes a copy, or with no source a memset.
void unwritten_copy(Runtime *runtime, BufferRows to, BufferRows from, size_t width, size_t height);

void unwritten_note_launch(Runtime *runtime, const SimLaunch *launch, const Footprint *footprint,
                           LaunchRecord *record);
