// Watches how a launch uses the buffers whose rows are padded. The caller owns the list.
#pragma once

#include "analysis/hazards/finding.h"

// The reads or the writes of one buffer.
typedef struct {
    uint64_t extent;    // the end of the last bytes that were accessed; 0 if none were
    bool reaches_pitch; // some padding was accessed to its very end
    Finding padding;    // the first access to padding; its `count` is 0 if there was none
} PitchAccesses;

// A buffer with padded rows, and what one launch has done with it.
typedef struct {
    const SimRegion *region;
    uint32_t width, pitch; // in bytes
    PitchAccesses reads, writes;
    int64_t first_block;   // the lowest that used the buffer; INT64_MAX if none did
    bool begins_with_read; // in that block
} PitchUse;

typedef ARRAY(PitchUse) PitchUses;

// Returns an observer that fills in the uses, each of which must have its buffer and nothing else.
SimObserver pitch_uses_observer(PitchUses *uses);
