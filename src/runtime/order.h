// The order between the host and the streams. Work runs at once, but it counts as pending until the
// host has waited for it. Two pieces of work race if they use the same bytes, one writes, and
// neither is ordered before the other. Each stream and event has a vector clock for that.
//
// All the host's threads share one clock, since what orders them can't be seen from here.
#pragma once

#include "runtime/runtime.h"

// A launch, a copy or the like.
typedef struct {
    Activity activity;    // the caller sets its kind and amount
    const char *kernel;   // of a launch
    Footprint *footprint; // the order takes it over; may be NULL
    bool has_fence;       // it may hand data to other running work, or take it
    bool is_guarded;      // the host must not touch what it uses; see guard.h
    uint32_t time;        // on its stream's clock
} StreamWork;

typedef ARRAY(StreamWork) StreamWorks;

Order *order_open(void);

// The functions below do nothing in a run that does not follow the host.

// Whether the program has any stream but the default one, so that work can race.
bool order_has_streams(const Runtime *runtime);

// Adds work to a stream, and reports its races with pending work.
void order_add(Runtime *runtime, Handle *stream, StreamWork work, Site site);

void order_record_event(Runtime *runtime, Handle *event, Handle *stream);
void order_stream_waits(Runtime *runtime, Handle *stream, const Handle *event);

void order_wait_for_stream(Runtime *runtime, Handle *stream);
void order_wait_for_event(Runtime *runtime, const Handle *event);
void order_wait_for_all(Runtime *runtime);

// Whether the host has waited for an event, in any way.
bool order_has_passed(const Runtime *runtime, const Handle *event);

// The work that the host has not waited for, oldest first. The guard may change it.
StreamWorks *order_pending(Runtime *runtime);

// Reports that the host has touched what pending work uses.
void order_report_access(Runtime *runtime, const StreamWork *work, const SimRegion *region,
                         Overlap overlap, Site site);
