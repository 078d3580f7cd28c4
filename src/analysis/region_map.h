// Keeps an observer's notes on the global memory that a launch uses. Each region gets an entry when
// it is first used. The entry has the kinds of use so far, and pages of notes, each of which
// describes one *span* of the region's bytes. What a kind of use means and what a page holds are
// the observer's own business. The map owns its entries and their pages.
#pragma once

#include "base/sparse.h"
#include "sim/memory.h"

#include <pthread.h>

// An entry never moves. An observer that needs more fields makes this the first of its own struct.
typedef struct {
    const SimRegion *region;
    atomic_uint uses; // a bit for each kind of use
    Sparse pages;     // numbered by region_page_number
} RegionEntry;

typedef struct {
    size_t span_bytes;
    int layers;         // how many pages describe each span; 0 for one
    size_t entry_bytes; // the size of the observer's own entries; 0 for plain ones
} RegionMapLayout;

typedef struct {
    RegionMapLayout layout;
    pthread_mutex_t lock;
    ARRAY(RegionEntry *) entries; // in the order of their first use
} RegionMap;

void region_map_init(RegionMap *map, RegionMapLayout layout);
void region_map_free(RegionMap *map);

// Frees all pages. The entries stay, and so do their kinds of use.
void region_map_clear_pages(RegionMap *map);

// Returns a region's entry, or NULL if it has none. No thread may be adding entries meanwhile.
RegionEntry *region_map_find(const RegionMap *map, const SimRegion *region);

// Returns a region's entry, and adds it if there is none. Any thread may call this.
RegionEntry *region_map_get(RegionMap *map, const SimRegion *region);

// Returns the number of the page that describes a span in one layer, in a map with `layers` layers.
static inline size_t region_page_number(size_t span, int layer, int layers) {
    return span * (size_t)layers + (size_t)layer;
}

// Notes a kind of use, which is a number under 32, and returns the kinds that the region had
// before. Any thread may call this, and only one of them is told that a kind is new.
static inline unsigned region_entry_note_use(RegionEntry *entry, unsigned kind) {
    unsigned before = atomic_load_explicit(&entry->uses, memory_order_relaxed);
    return before >> kind & 1 ? before : atomic_fetch_or(&entry->uses, 1U << kind);
}

enum { REGION_CACHE_SLOTS = 8 };

// The entries that one core has used lately, so that it seldom takes the map's lock. To make a
// cache, set `map` and zero the rest.
typedef struct {
    RegionMap *map;
    const SimRegion *regions[REGION_CACHE_SLOTS];
    RegionEntry *entries[REGION_CACHE_SLOTS];
} RegionCache;

// Does what region_map_get does, but quickly.
static inline RegionEntry *region_cache_get(RegionCache *cache, const SimRegion *region) {
    size_t slot = (uintptr_t)region / sizeof *region % REGION_CACHE_SLOTS;
    if (cache->regions[slot] != region) {
        cache->entries[slot] = region_map_get(cache->map, region);
        cache->regions[slot] = region;
    }
    return cache->entries[slot];
}
