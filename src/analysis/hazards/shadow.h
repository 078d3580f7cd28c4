// Shadow memory: for each granule of memory that a launch writes, the epochs of its last write and
// of some reads. Global arrays that are only read have no shadow, and the others have it only for
// the pages that are touched. A Shadows owns every Shadow that it returns.
#pragma once

#include "analysis/hazards/happens_before.h"
#include "base/sparse.h"

#include <pthread.h>

enum { SHADOW_PAGE_GRANULES = 256 };

typedef struct {
    AccessEpoch epochs[SHADOW_PAGE_GRANULES];
    atomic_uint owners[SHADOW_PAGE_GRANULES]; // the block that came first, on several cores
} WritersPage;

// Two readers are enough to find a race, because the thread that writes next can be at most one of
// them.
typedef struct {
    AccessEpoch epochs[SHADOW_PAGE_GRANULES][2];
} ReadersPage;

typedef struct {
    Sparse writers, readers;
} Shadow;

// The different values that have been stored in an array: none, one, or 2 for more than one.
typedef struct {
    uint64_t first;
    int count;
} StoredValues;

// Returns whether `all` has changed.
static inline bool stored_values_add(StoredValues *all, StoredValues more) {
    int before = all->count;
    if (more.count && !before)
        *all = more;
    else if (more.count > 1 || (more.count && more.first != all->first))
        all->count = 2;
    return all->count != before;
}

typedef struct {
    const SimRegion *region;
    Shadow shadow;
    StoredValues stored;
    bool was_read, is_written;
} ShadowedArray;

// The shadow memory of all global arrays. To set one up, zero it and initialise its lock.
typedef struct {
    pthread_mutex_t lock;
    ARRAY(ShadowedArray) arrays;
    int granule_bits;
    bool is_late; // an array was read before its first write, so the run must be done again
    atomic_bool has_failed; // there was no memory for a page
} Shadows;

// Returns log2 of the granule size, which is that of the kernel's narrowest write. Every write then
// covers whole granules, so a write and another access that share a granule really overlap.
int shadow_granule_bits(const SimKernel *linked);

// Notes a read or write of an array, and returns the array's shadow. The shadow is zero until the
// array is written. Any thread may call this.
Shadow shadows_find(Shadows *shadows, const SimRegion *region, bool writes);

// The array must have been found already. Any thread may call this.
void shadows_note_stored(Shadows *shadows, const SimRegion *region, StoredValues stored);
StoredValues shadows_stored_in(const Shadows *shadows, const char *array);

// Forgets all epochs, but remembers which arrays are written.
void shadows_clear(Shadows *shadows);
void shadows_free(Shadows *shadows);
