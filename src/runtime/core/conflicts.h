// Finds where two pieces of work, or the host and a piece of work, use the same bytes while one of
// them writes. It also words the findings. Whether the two are ordered is for order.h to say.
#pragma once

#include "analysis/hazards/footprint.h"
#include "runtime/core/buffers.h"

// A launch, a copy or the like, which the program has put in a stream.
typedef struct {
    Activity activity;    // its maker sets only the kind, the amount and `has_error`
    const char *kernel;   // of a launch
    Footprint *footprint; // the bytes that it reads and writes; may be NULL
    bool has_fence;       // it may hand data to other running work, or take data from it
    bool is_guarded;      // the host must not use its bytes before waiting for it
    uint32_t time;        // on its stream's clock
} StreamWork;

// A read or a write that the host's code makes in a buffer.
typedef struct {
    const SimRegion *region;
    uint64_t from, to; // addresses; the part outside the region is ignored
    bool writes;
} HostAccess;

// Adds the rows of a buffer to the footprint of a copy or a library call.
void conflicts_add_rows(Footprint *footprint, BufferRows rows, UseKind kind);

// If two pieces of unordered work conflict, this reports a race at the later one's site and returns
// true. Both must have footprints.
bool conflicts_check_race(const Runtime *runtime, const StreamWork *later,
                          const StreamWork *earlier, const Site *site);

// Returns the first byte at which an access by the host conflicts with some work.
Overlap conflicts_with_host(const StreamWork *work, HostAccess access);

// Reports an access by the host that conflicts with work for which it has not waited.
void conflicts_report_missing_wait(const Runtime *runtime, const StreamWork *work,
                                   HostAccess access, const Site *site);
