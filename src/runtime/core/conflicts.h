// Finds where two pieces of work, or the host and a piece of work, use the same bytes while one of
// them writes. It also words the findings. Whether the two are ordered is for order.h to say.
#pragma once

#include "analysis/hazards/footprint.h"
#include "analysis/hazards/vector_clock.h"
#include "runtime/core/buffers.h"

// Which bytes of a kernel's may be *flags*: those that the host is meant to use while it runs.
typedef enum { FLAGS_NONE, FLAGS_STRONG_BYTES, FLAGS_ALL_BYTES } FlagBytes;

// A launch, a copy or the like, which the program has put in a stream.
typedef struct {
    Activity activity;    // its maker sets only the kind, the amount and `has_error`
    const char *kernel;   // of a launch
    Footprint *footprint; // the bytes that it reads and writes; may be NULL
    bool has_fence;       // it may hand data to other running work
    bool may_wait;        // it may wait for a flag or a lock
    bool is_guarded;      // the host must not use its bytes before waiting for it
    bool is_staged;       // it is a copy from pageable memory that only seems to have ended
    bool starts_early;    // it is a dependent launch that never waits for its stream's last kernel
    FlagBytes flags;

    // The order sets these.
    uint32_t time;         // in its lane
    VectorClock *clock;    // itself, and all that is ordered before it
    const Caller *caller;  // the thread that asked for it, which may have ended
    uint64_t graph_launch; // the number of the launch whose node it is, or 0
    int rival_lane;        // where it has a race that has been reported, or 0
} StreamWork;

// A read or a write that the host's code makes in a buffer.
typedef struct {
    const SimRegion *region;
    uint64_t from, to; // addresses; the part outside the region is ignored
    bool writes;
} HostAccess;

// Adds the rows of a buffer to the footprint of a copy or a library call.
void conflicts_add_rows(Footprint *footprint, BufferRows rows, UseKind kind);

// Whether two pieces of work conflict, with no flag, lock or ticket of their own that may order
// them. Both must have footprints.
bool conflicts_between(const StreamWork *later, const StreamWork *earlier);

// Reports a race, at the later one's site, between two pieces of work that conflict.
void conflicts_report_race(const Runtime *runtime, const StreamWork *later,
                           const StreamWork *earlier, const Site *site);

// Returns the first byte at which an access by the host conflicts with some work.
Overlap conflicts_with_host(const StreamWork *work, HostAccess access);

// Whether an access by the host is to one of a kernel's flags.
bool conflicts_is_flag(const StreamWork *work, HostAccess access);

// Reports an access by the host that conflicts with work for which it has not waited.
void conflicts_report_missing_wait(const Runtime *runtime, const StreamWork *work,
                                   HostAccess access, const Site *site);
