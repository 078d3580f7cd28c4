// A *flag* is an address through which threads have released their accesses. It has a vector clock
// of all that was released, and a thread that reads the flag or takes a lock there acquires that
// clock. A FlagTable owns its clocks, and is empty when zeroed.
#pragma once

#include "analysis/hazards/vector_clock.h"

#include <stddef.h>

typedef struct {
    uint64_t address; // 0 in an empty slot
    VectorClock *clock;
} FlagSlot;

typedef struct {
    FlagSlot *slots;
    size_t slot_count; // 0 or a power of two
    size_t flag_count;
} FlagTable;

// Returns what has been released through an address, or NULL if nothing has.
VectorClock *flags_find(const FlagTable *flags, uint64_t address);

// Joins `clock` into an address's clock. The caller keeps its own reference.
void flags_release(FlagTable *flags, uint64_t address, VectorClock *clock);

// Frees everything, and leaves the table empty.
void flags_clear(FlagTable *flags);
