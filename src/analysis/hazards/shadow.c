// The race search keeps a *shadow* of global memory. For each *granule*, a few bytes, it has the
// *epochs* of the last write and of some reads: who made them, and when.
//
// The shadow is a RegionMap with one layer for writers and one for readers, so an output that is
// never read pays for only the first. Whether an array is written is learnt as the launch runs. If
// it was read before that, those reads left no epochs, and the launch has to run again.
#include "analysis/hazards/shadow.h"

#include "base/bits.h"

enum { LARGEST_GRANULE = 16 }; // in bytes
enum { WRITERS_LAYER, READERS_LAYER, LAYERS };
enum { ARRAY_READ, ARRAY_WRITTEN }; // the kinds of use

static bool may_write_global_or_shared(const SimOp *op) {
    bool writes = op->access == SIM_STORE || op->access == SIM_ATOMIC;
    // The spaces up to the shared one are generic, global and shared.
    return writes && op->space <= PTX_SPACE_SHARED;
}

// Returns log2 of a granule's size, which is that of the kernel's narrowest write.
int shadow_granule_shift(const SimKernel *linked) {
    uint32_t narrowest = LARGEST_GRANULE;
    for (int pc = 0; pc < linked->ops.count; pc++)
        if (may_write_global_or_shared(&linked->ops.items[pc]))
            narrowest = MIN(narrowest, linked->ops.items[pc].width);
    return __builtin_ctz(narrowest);
}

void shadows_init(Shadows *shadows, const SimKernel *linked) {
    *shadows = (Shadows){.granule_shift = shadow_granule_shift(linked)};
    RegionMapLayout layout = {
        .span_bytes = (size_t)SHADOW_PAGE_GRANULES << shadows->granule_shift,
        .layers = LAYERS,
        .entry_bytes = sizeof(ShadowedArray),
    };
    region_map_init(&shadows->arrays, layout);
    pthread_mutex_init(&shadows->lock, NULL);
}

void shadows_free(Shadows *shadows) {
    region_map_free(&shadows->arrays);
    pthread_mutex_destroy(&shadows->lock);
}

void shadows_clear(Shadows *shadows) {
    region_map_clear_pages(&shadows->arrays);
    atomic_store(&shadows->is_late, false);
}

// Notes a use of an array, and returns the array. NULL if it needs no shadow, since nothing has
// written it yet.
ShadowedArray *shadows_note_use(Shadows *shadows, RegionCache *cache, const SimRegion *region,
                                bool writes) {
    RegionEntry *entry = region_cache_get(cache, region);
    unsigned before = region_entry_note_use(entry, writes ? ARRAY_WRITTEN : ARRAY_READ);
    if (bits_has(before, ARRAY_WRITTEN))
        return (ShadowedArray *)entry;
    if (!writes)
        return NULL;

    if (bits_has(before, ARRAY_READ))
        atomic_store(&shadows->is_late, true);
    return (ShadowedArray *)entry;
}

// Returns the pages for one span of an array's granules. A store makes no page of readers.
ShadowPages shadows_get_pages(Shadows *shadows, const ShadowedArray *array, size_t span,
                              bool is_store) {
    const Sparse *all = &array->entry.pages;
    size_t writers = region_page_number(span, WRITERS_LAYER, LAYERS);
    size_t readers = region_page_number(span, READERS_LAYER, LAYERS);
    ShadowPages pages = {
        .writers = sparse_get(all, writers, sizeof(WritersPage)),
        .readers =
            is_store ? sparse_find(all, readers) : sparse_get(all, readers, sizeof(ReadersPage)),
    };
    if (pages.writers && (is_store || pages.readers))
        return pages;

    atomic_store(&shadows->has_failed, true);
    return (ShadowPages){0};
}

static void note_value(Shadows *shadows, ShadowedArray *array, uint64_t value) {
    if (atomic_load(&array->stored) == STORED_NOTHING) {
        pthread_mutex_lock(&shadows->lock);
        if (atomic_load(&array->stored) == STORED_NOTHING) {
            array->stored_value = value;
            atomic_store(&array->stored, STORED_ONE_VALUE);
        }
        pthread_mutex_unlock(&shadows->lock);
    }
    if (value != array->stored_value)
        atomic_store(&array->stored, STORED_MANY_VALUES);
}

// Keeps track of whether an array only ever gets one value, which makes some races harmless.
void shadows_note_stored(Shadows *shadows, ShadowedArray *array, const SimAccess *access,
                         SimLanes lanes) {
    if (atomic_load(&array->stored) == STORED_MANY_VALUES)
        return;

    // An atomic or a store of a vector is taken to write many values.
    const SimOp *op = access->op;
    if (op->access != SIM_STORE || op->items != 1) {
        pthread_mutex_lock(&shadows->lock);
        atomic_store(&array->stored, STORED_MANY_VALUES);
        pthread_mutex_unlock(&shadows->lock);
        return;
    }

    uint64_t mask = bits_low_bytes(op->width);
    FOR_LANES (lane, lanes)
        note_value(shadows, array, sim_lane_value(access->warp, op->in[1], lane) & mask);
}

bool shadows_has_many_values(const Shadows *shadows, const char *name) {
    const ShadowedArray *previous = NULL;
    for (int i = 0; i < shadows->arrays.entries.count; i++) {
        const ShadowedArray *array = (const ShadowedArray *)shadows->arrays.entries.items[i];
        StoredValues stored = atomic_load(&array->stored);
        if (array->entry.region->name != name || stored == STORED_NOTHING)
            continue;
        if (stored == STORED_MANY_VALUES)
            return true;
        if (previous && previous->stored_value != array->stored_value)
            return true;
        previous = array;
    }
    return false;
}
