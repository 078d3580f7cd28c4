// Shadow memory for the race search: for each *granule* of global memory, the epochs of its last
// write and of some reads. A granule is as large as the kernel's narrowest write. Arrays that are
// only read have no shadow, and the others have it only where they are used. A Shadows owns all
// that it returns, and any thread may use it during a run.
#pragma once

#include "analysis/hazards/happens_before.h"
#include "analysis/region_map.h"

enum { SHADOW_PAGE_GRANULES = 256 };

// Two readers are enough to find a race, because the thread that writes next can be at most one of
// them.
enum { SHADOW_READERS = 2 };

typedef struct {
    AccessEpoch epochs[SHADOW_PAGE_GRANULES];
    atomic_uint owners[SHADOW_PAGE_GRANULES]; // on several cores: the block that came first
} WritersPage;

typedef struct {
    AccessEpoch epochs[SHADOW_PAGE_GRANULES][SHADOW_READERS];
} ReadersPage;

// The shadow of SHADOW_PAGE_GRANULES neighbouring granules.
typedef struct {
    WritersPage *writers; // NULL if there was no memory for these pages
    ReadersPage *readers; // NULL if none of the granules has been read
} ShadowPages;

typedef enum { STORED_NOTHING, STORED_ONE_VALUE, STORED_MANY_VALUES } StoredValues;

typedef struct {
    RegionEntry entry;
    _Atomic(StoredValues) stored; // by all runs so far
    uint64_t stored_value;        // the first of them
} ShadowedArray;

typedef struct {
    RegionMap arrays;
    int granule_shift;      // log2 of a granule's size
    pthread_mutex_t lock;   // held while an array's stored values change
    atomic_bool is_late;    // an array was read before its first write, so the run must be repeated
    atomic_bool has_failed; // there was no memory for a page
} Shadows;

// Returns log2 of the size of a kernel's granules. Every write covers whole granules, so a write
// and another access that share a granule really overlap.
int shadow_granule_shift(const SimKernel *linked);

void shadows_init(Shadows *shadows, const SimKernel *linked);
void shadows_free(Shadows *shadows);

// Forgets all epochs before a new run, but remembers which arrays are written, and with what.
void shadows_clear(Shadows *shadows);

// Notes a read or a write of an array, and returns the array. Returns NULL if it needs no shadow,
// since nothing has written it. `cache` is the calling core's cache of `shadows->arrays`.
ShadowedArray *shadows_note_use(Shadows *shadows, RegionCache *cache, const SimRegion *region,
                                bool writes);

// Returns the shadow of the `span`-th page of an array's granules, ready for a store or else for
// any access.
ShadowPages shadows_get_pages(Shadows *shadows, const ShadowedArray *array, size_t span,
                              bool is_store);

// Notes the values that some lanes of a store or an atomic write to an array.
void shadows_note_stored(Shadows *shadows, ShadowedArray *array, const SimAccess *access,
                         SimLanes lanes);

// Whether more than one value has been stored in the arrays that have this name, by its address.
bool shadows_has_many_values(const Shadows *shadows, const char *name);
