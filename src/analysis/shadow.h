// Shadow memory: for each granule of global memory that a launch writes, the epochs of its last
// write and of some reads. Arrays that are only read have no shadow. A Shadows owns every Shadow
// that it returns.
#pragma once

#include "analysis/happens_before.h"

#include <pthread.h>

// Arrays with an entry for each granule. Two readers are enough to find a race, because the thread
// that writes next can be at most one of them.
typedef struct {
    AccessEpoch *writers, *readers[2];
    atomic_uint *owners; // the block that came first, while blocks run on several cores
} Shadow;

typedef struct {
    const SimRegion *region;
    Shadow shadow;
    bool was_read, is_written;
} ShadowedArray;

// The shadow memory of all global arrays. To set one up, zero it and initialise its lock.
typedef struct {
    pthread_mutex_t lock;
    ARRAY(ShadowedArray) arrays;
    int granule_bits;
    bool is_late; // an array was read before its first write, so the run must be done again
    bool has_failed;
} Shadows;

// Allocates empty shadow memory, which the caller closes. False if there is no memory for it.
bool shadow_open(Shadow *shadow, size_t granules);
void shadow_close(Shadow *shadow);

// Notes a read or write of an array, and returns the array's shadow. The shadow's pointers are NULL
// until the array is written. Any thread may call this.
Shadow shadows_find(Shadows *shadows, const SimRegion *region, bool writes);

// Forgets all epochs, but remembers which arrays are written.
void shadows_clear(Shadows *shadows);
void shadows_free(Shadows *shadows);
