#include "analysis/hazards/flags.h"

#include "base/memory.h"

#include <stdlib.h>
#include <xxhash.h>

static Flag *entry_for(const Flags *flags, uint64_t address) {
    size_t at = (size_t)XXH3_64bits(&address, sizeof address) & (flags->capacity - 1);
    while (flags->entries[at].address && flags->entries[at].address != address)
        at = (at + 1) & (flags->capacity - 1);
    return &flags->entries[at];
}

VectorClock *flags_find(const Flags *flags, uint64_t address) {
    return flags->count ? entry_for(flags, address)->clock : NULL;
}

static void grow(Flags *flags) {
    Flags old = *flags;
    flags->capacity = MAX(2 * old.capacity, (size_t)16);
    flags->entries = memory_alloc(flags->capacity, sizeof(Flag));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].address)
            *entry_for(flags, old.entries[i].address) = old.entries[i];
    free(old.entries);
}

void flags_release(Flags *flags, uint64_t address, VectorClock *clock) {
    if (!clock)
        return;
    if (2 * flags->count >= flags->capacity)
        grow(flags);
    Flag *flag = entry_for(flags, address);
    flags->count += !flag->address;
    flag->address = address;
    vector_clock_join(&flag->clock, clock);
}

void flags_clear(Flags *flags) {
    for (size_t i = 0; i < flags->capacity; i++)
        vector_clock_clear(&flags->entries[i].clock);
    free(flags->entries);
    *flags = (Flags){0};
}
