#include "analysis/shadow.h"

#include <stdlib.h>

// The four arrays are allocated separately, so that the pages of an unused one are never touched.
bool shadow_open(Shadow *shadow, size_t granules) {
    *shadow = (Shadow){
        calloc(granules + 1, sizeof(AccessEpoch)),
        {calloc(granules + 1, sizeof(AccessEpoch)), calloc(granules + 1, sizeof(AccessEpoch))},
        calloc(granules + 1, sizeof(atomic_uint))};
    if (!shadow->writers || !shadow->readers[0] || !shadow->readers[1] || !shadow->owners)
        shadow_close(shadow);
    return shadow->writers;
}

void shadow_close(Shadow *shadow) {
    free(shadow->writers);
    free(shadow->readers[0]);
    free(shadow->readers[1]);
    free(shadow->owners);
    *shadow = (Shadow){0};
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
    if (array->is_written && !array->shadow.writers && !shadows->has_failed)
        shadows->has_failed = !shadow_open(&array->shadow, region->size >> shadows->granule_bits);
    Shadow shadow = array->shadow;
    pthread_mutex_unlock(&shadows->lock);
    return shadow;
}

void shadows_clear(Shadows *shadows) {
    for (int i = 0; i < shadows->arrays.count; i++)
        shadow_close(&shadows->arrays.items[i].shadow);
    shadows->is_late = false;
}

void shadows_free(Shadows *shadows) {
    shadows_clear(shadows);
    free(shadows->arrays.items);
    pthread_mutex_destroy(&shadows->lock);
}
