// The list of work that the host has not waited for, and the searches in it. The list owns each
// piece's footprint and clock.
#pragma once

#include "runtime/core/conflicts.h"

typedef ARRAY(StreamWork) StreamWorks; // oldest first

// Whether a clock has reached a piece of work.
static inline bool pending_is_before(const StreamWork *work, const VectorClock *clock) {
    return vector_clock_at(clock, (uint64_t)work->activity.lane) >= work->time;
}

void pending_free(StreamWorks *pending);

// Takes over a piece of work, which must have a footprint.
void pending_add(StreamWorks *pending, StreamWork work);

// Drops the work that a clock has reached.
void pending_drop_before(StreamWorks *pending, const VectorClock *clock);

// Lets the host use the memory of the work that a clock has reached.
void pending_unguard_before(StreamWorks *pending, const VectorClock *clock);

// Reports the races of new work, which was asked for at `site`. The work that `ended` has reached
// is known to be over.
void pending_find_races(const Runtime *runtime, StreamWorks *pending, const VectorClock *ended,
                        StreamWork *work, const Site *site);

// Returns the latest guarded work that conflicts with the host's access, or NULL.
const StreamWork *pending_find_guarded(const StreamWorks *pending, HostAccess access);
