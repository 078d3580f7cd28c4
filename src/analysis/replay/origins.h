// Says where each element of a block's shared memory came from: which cell of global memory it is a
// copy of, or that it is zero fill or was computed. The caller closes a SharedOrigins.
#pragma once

#include "analysis/replay/byte_sources.h"

typedef enum {
    ORIGIN_NONE,      // Nothing has written it.
    ORIGIN_COPY,      // It was loaded from global memory, and perhaps converted to another type.
    ORIGIN_ZERO_FILL, // It is a constant zero that pads a tile.
    ORIGIN_COMPUTED,
    ORIGIN_STRAY, // It is a copy of what a load out of bounds gave.
} OriginKind;

typedef struct {
    OriginKind kind;
    uint32_t offset;         // for a copy, the byte of `region` that it came from
    const SimRegion *region; // for a copy, the array in global memory; otherwise NULL
    int barriers;            // how many the block had passed when the element was written
} Origin;

enum { ORIGINS_UNIT = 2 }; // the bytes of shared memory that have one Origin

typedef struct {
    int barriers; // how many the block has passed
    Origin *units;
    size_t unit_count;
    ByteSources sources;
    const SimOp *ops;  // the kernel's
    bool *is_relevant; // by operation: whether it must be followed. A snapshot has NULL.
    // Each of the block's variables has a bit for each kind of origin that it has ever been given.
    // Going back to a snapshot keeps these, so after one whole run they describe all of it.
    uint8_t kinds_held[SIM_MOST_VARIABLES];
} SharedOrigins;

// Returns the origins of a block that is at its start.
SharedOrigins *origins_open(const SimBlock *block);

// Returns a snapshot of a block's origins, which can only be restored or closed.
SharedOrigins *origins_snapshot(const SharedOrigins *origins, const SimBlock *block);
void origins_restore(SharedOrigins *origins, const SharedOrigins *snapshot);
void origins_close(SharedOrigins *origins);

static inline bool origins_follows(const SharedOrigins *origins, const SimOp *op) {
    return origins->is_relevant[op - origins->ops];
}

// Call each of these three just before the operation or access takes effect.
static inline void origins_note_operation(SharedOrigins *origins, const SimWarp *warp,
                                          const SimOp *op, SimLanes lanes) {
    if (origins_follows(origins, op))
        byte_sources_note_operation(&origins->sources, warp, op, lanes);
}

void origins_note_access(SharedOrigins *origins, const SimAccess *access);
void origins_note_bad_access(SharedOrigins *origins, const SimBlock *block, const SimFault *fault);

// Returns the origin of the element at a byte offset in a shared array.
Origin origins_at(const SharedOrigins *origins, const SimRegion *shared, uint32_t offset);

// Whether the variable that a shared array lies in is ever given an element of some kind.
bool origins_ever_holds(const SharedOrigins *origins, const SimRegion *shared, OriginKind kind);
