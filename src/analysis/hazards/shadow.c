#include "analysis/hazards/shadow.h"

#include <stdlib.h>

int shadow_granule_bits(const SimKernel *linked) {
    uint32_t narrowest = 16;
    for (const SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++)
        if (op->access > SIM_LOAD && op->space <= PTX_SPACE_SHARED)
            narrowest = MIN(narrowest, op->width);
    return __builtin_ctz(narrowest);
}

Shadow shadows_find(Shadows *shadows, const SimRegion *region, bool writes) {
    pthread_mutex_lock(&shadows->lock);
    ShadowedArray *array = NULL;
    for (int i = 0; i < shadows->arrays.count; i++)
        if (shadows->arrays.items[i].region == region)
            array = &shadows->arrays.items[i];
    array = array ? array : ARRAY_PUSH(&shadows->arrays);
    array->region = region;
    shadows->is_late |= writes && !array->is_written && array->was_read;
    array->is_written |= writes;
    array->was_read |= !writes;
    size_t last =
        (((size_t)region->offset + region->size) >> shadows->granule_bits) / SHADOW_PAGE_GRANULES;
    if (array->is_written && !array->shadow.writers.tables)
        array->shadow = (Shadow){.writers = sparse_open(last), .readers = sparse_open(last)};
    Shadow shadow = array->shadow;
    pthread_mutex_unlock(&shadows->lock);
    return shadow;
}

void shadows_note_stored(Shadows *shadows, const SimRegion *region, StoredValues stored) {
    pthread_mutex_lock(&shadows->lock);
    for (int i = 0; i < shadows->arrays.count; i++)
        if (shadows->arrays.items[i].region == region)
            stored_values_add(&shadows->arrays.items[i].stored, stored);
    pthread_mutex_unlock(&shadows->lock);
}

StoredValues shadows_stored_in(const Shadows *shadows, const char *array) {
    StoredValues stored = {0};
    for (int i = 0; i < shadows->arrays.count; i++)
        if (shadows->arrays.items[i].region->name == array)
            stored_values_add(&stored, shadows->arrays.items[i].stored);
    return stored;
}

void shadows_clear(Shadows *shadows) {
    for (int i = 0; i < shadows->arrays.count; i++) {
        sparse_close(&shadows->arrays.items[i].shadow.writers);
        sparse_close(&shadows->arrays.items[i].shadow.readers);
    }
    shadows->is_late = false;
}

void shadows_free(Shadows *shadows) {
    shadows_clear(shadows);
    free(shadows->arrays.items);
    pthread_mutex_destroy(&shadows->lock);
}
