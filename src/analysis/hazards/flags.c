// A *flag* is an address through which threads have *released* their earlier accesses, as by
// freeing a lock. Its vector clock has all that was released there.
//
// A kernel may have a lock for every element of an array, so the flags are kept in a hash table. It
// uses linear probing, and is kept at most half full.
#include "analysis/hazards/flags.h"

#include "base/memory.h"

#include <stdlib.h>
#include <xxhash.h>

enum { FIRST_SLOT_COUNT = 16 };

// Returns the slot that has an address, or else the empty one where it belongs.
static FlagSlot *slot_of(const FlagTable *flags, uint64_t address) {
    size_t mask = flags->slot_count - 1;
    size_t at = (size_t)XXH3_64bits(&address, sizeof address) & mask;
    while (flags->slots[at].address && flags->slots[at].address != address)
        at = (at + 1) & mask;
    return &flags->slots[at];
}

VectorClock *flags_find(const FlagTable *flags, uint64_t address) {
    return flags->flag_count ? slot_of(flags, address)->clock : NULL;
}

static void grow_table(FlagTable *flags) {
    FlagTable old = *flags;
    flags->slot_count = MAX(2 * old.slot_count, (size_t)FIRST_SLOT_COUNT);
    flags->slots = memory_alloc(flags->slot_count, sizeof(FlagSlot));

    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].address)
            *slot_of(flags, old.slots[i].address) = old.slots[i];
    free(old.slots);
}

void flags_release(FlagTable *flags, uint64_t address, VectorClock *clock) {
    if (!clock)
        return;
    if (2 * flags->flag_count >= flags->slot_count)
        grow_table(flags);

    FlagSlot *slot = slot_of(flags, address);
    if (!slot->address) {
        slot->address = address;
        flags->flag_count++;
    }
    vector_clock_join(&slot->clock, clock);
}

void flags_clear(FlagTable *flags) {
    for (size_t i = 0; i < flags->slot_count; i++)
        vector_clock_clear(&flags->slots[i].clock);
    free(flags->slots);
    *flags = (FlagTable){0};
}
