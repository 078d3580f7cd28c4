// What has been released through each address: a thread that reads a flag or takes a lock there
// acquires that clock. The table owns its clocks, and is empty when zeroed.
#pragma once

#include "analysis/hazards/vector_clock.h"

#include <stddef.h>

typedef struct {
    uint64_t address; // 0 in a vacant entry
    VectorClock *clock;
} Flag;

typedef struct {
    Flag *entries;
    size_t count, capacity;
} Flags;

VectorClock *flags_find(const Flags *flags, uint64_t address);
void flags_release(Flags *flags, uint64_t address, VectorClock *clock);
void flags_clear(Flags *flags);
