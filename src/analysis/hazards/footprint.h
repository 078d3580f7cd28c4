// A *footprint* is the bytes of global memory that a launch or a copy reads and writes. Two pieces
// of work race if their footprints conflict and nothing orders them. A Footprint owns its parts.
#pragma once

#include "analysis/region_map.h"
#include "sim/block.h"

// Strong accesses are the atomic and volatile ones, which do not conflict with each other.
typedef enum { USE_READ, USE_WRITE, USE_STRONG_READ, USE_STRONG_WRITE, USE_KINDS } UseKind;

// The use of one allocation. It stays valid after the allocation is freed.
typedef struct {
    uint64_t address; // of the allocation
    uint32_t size;
    unsigned kinds;    // a bit for each UseKind
    uint32_t from, to; // a range that has all the used bytes; empty if they were not recorded
    // A copy uses rows of `width` bytes, which start `pitch` bytes apart.
    uint32_t width, pitch;
    // A launch has a bit for each byte and each kind of use.
    Sparse bits;
} RegionUse;

typedef struct {
    ARRAY(RegionUse) uses;
    int owners;
    bool records_device; // if not, the bytes are recorded only for memory that the host can reach
    RegionMap recorded;  // what the observer has seen, until footprint_finish makes uses of it
} Footprint;

// Whether a set of UseKinds includes a write.
static inline bool use_writes(unsigned kinds) {
    return kinds & (1U << USE_WRITE | 1U << USE_STRONG_WRITE);
}

// Whoever opens or shares a footprint closes it once. NULL may be shared and closed.
Footprint *footprint_open(bool records_device);
Footprint *footprint_share(Footprint *footprint);
void footprint_close(Footprint *footprint);

// Returns an observer that records a launch.
SimObserver footprint_observer(Footprint *footprint);

// Turns what the observer has recorded into `uses`. Call it once, when the launch has ended and
// before any of its regions is freed.
void footprint_finish(Footprint *footprint);

// Describes `height` rows of `width` bytes, for a footprint or to compare with one.
RegionUse footprint_rows(const SimRegion *region, UseKind kind, uint32_t offset, uint32_t width,
                         uint32_t pitch, uint32_t height);

// Whether a footprint has any use of the allocation at an address.
bool footprint_has_buffer(const Footprint *footprint, uint64_t address);

// Whether two footprints are known to use the same bytes in the same ways.
bool footprint_equals(const Footprint *a, const Footprint *b);

// Where two uses conflict: a byte that one writes and the other uses.
typedef struct {
    bool is_found;
    uint32_t offset;
    bool a_writes, b_writes;
} Overlap;

// Finds a conflict in the first page that has any.
Overlap footprint_overlap(const RegionUse *a, const RegionUse *b);

// Whether there is a byte that each of two footprints uses in the given way, in conflict or not.
bool footprints_meet(const Footprint *a, UseKind a_kind, const Footprint *b, UseKind b_kind);
