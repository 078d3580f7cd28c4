// The bytes of global memory that a launch or a copy reads and writes. A Footprint owns its parts.
#pragma once

#include "base/sparse.h"
#include "sim/block.h"

#include <pthread.h>

// Strong accesses are the atomic and volatile ones, which do not conflict with each other.
typedef enum { USE_READ, USE_WRITE, USE_STRONG_READ, USE_STRONG_WRITE, USE_KINDS } UseKind;

// The use of one allocation. A copy has rows, and a launch has a bit for each byte.
typedef struct {
    uint64_t address; // of the allocation
    uint32_t size;
    unsigned kinds;    // a bit for each UseKind
    uint32_t from, to; // all the bytes are in this range; empty if they were not recorded
    uint32_t width, pitch;
    Sparse bits[USE_KINDS];
} RegionUse;

typedef struct {
    pthread_mutex_t lock;
    ARRAY(RegionUse) uses;
    int owners;
    bool records_device; // if not, the bytes are recorded only for memory that the host can reach
} Footprint;

static inline bool use_writes(unsigned kinds) {
    return kinds & (1U << USE_WRITE | 1U << USE_STRONG_WRITE);
}

// Each caller of these two closes the footprint once. NULL may be shared and closed.
Footprint *footprint_open(bool records_device);
Footprint *footprint_share(Footprint *footprint);
void footprint_close(Footprint *footprint);

// The observer records a launch. Once that has ended, footprint_finish sets the ranges.
SimObserver footprint_observer(Footprint *footprint);
void footprint_finish(Footprint *footprint);

// Describes `height` rows of `width` bytes, for a footprint or to compare with one.
RegionUse footprint_rows(const SimRegion *region, UseKind kind, uint32_t offset, uint32_t width,
                         uint32_t pitch, uint32_t height);

// Where two uses conflict: the first byte that one writes and the other uses.
typedef struct {
    bool is_found;
    uint32_t offset;
    bool a_writes, b_writes;
} Overlap;

Overlap footprint_overlap(const RegionUse *a, const RegionUse *b);
