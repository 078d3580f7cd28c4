// For each piece of global memory that a launch writes, who last wrote it and who has read it.
// Arrays that are only read have no shadow.
#pragma once

#include "analysis/happens_before.h"

#include <pthread.h>

// A place for each granule. Two readers are enough: a writer can be only one of them.
typedef struct {
    AccessEpoch *writers, *readers[2];
    atomic_uint *owners; // the block that came first, while blocks run on several cores
} Shadow;

typedef struct {
    const SimRegion *region;
    Shadow shadow;
    bool was_read, is_written;
} ShadowedArray;

// Zero, with its lock initialised, is ready.
typedef struct {
    pthread_mutex_t lock;
    ARRAY(ShadowedArray) arrays;
    int granule_bits;
    bool is_late; // an array was read before its first write, so the run must be done again
    bool has_failed;
} Shadows;

// False if there is no memory for it.
bool shadow_open(Shadow *shadow, size_t granules);
void shadow_close(Shadow *shadow);

// An array's shadow, which has no marks while the array has none. Any thread may ask.
Shadow shadows_find(Shadows *shadows, const SimRegion *region, bool writes);

// Forgets the marks, but not which arrays are written.
void shadows_clear(Shadows *shadows);
void shadows_free(Shadows *shadows);
