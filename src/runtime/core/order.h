// The happens-before order between the host and the streams. Work runs at once, but it counts as
// pending until the host has waited for it. Two pieces of work race if they use the same bytes, one
// writes, and neither is ordered before the other. The Runtime owns the order and the pending work.
//
// All the host's threads count as one, since what orders them can't be seen from here.
#pragma once

#include "runtime/core/conflicts.h"
#include "runtime/core/streams.h"

typedef struct Order Order;
typedef ARRAY(StreamWork) StreamWorks;

Order *order_open(void);
void order_close(Order *order); // it may be NULL

// Whether the program has, or has used, any stream but the default one, so that work can race.
bool order_has_streams(const Runtime *runtime);

// The calls in this group do nothing in a runtime that does not follow the host.

// Adds work to a stream, and reports its races with pending work. The order takes the work's
// footprint over.
void order_add(Runtime *runtime, Stream *stream, StreamWork work, const Site *site);

void order_record_event(Runtime *runtime, StreamEvent *event, Stream *stream);
void order_stream_waits(Runtime *runtime, Stream *stream, const StreamEvent *event);

// These are the host's waits.
void order_wait_for_stream(Runtime *runtime, Stream *stream);
void order_wait_for_event(Runtime *runtime, const StreamEvent *event);
void order_wait_for_all(Runtime *runtime);

// Whether the host has waited for an event, in any way. True if the runtime does not follow it.
bool order_has_passed(const Runtime *runtime, const StreamEvent *event);

// The rest is for a host that sees its program's accesses, in a runtime that follows the host.

// Returns the work that the host has not waited for, oldest first. Each has a footprint.
const StreamWorks *order_pending(const Runtime *runtime);

// Whether an access by the host conflicts with pending work that is guarded.
bool order_is_too_early(const Runtime *runtime, HostAccess access);

// Reports such an access as a missing wait. The same mistake would be reported for every byte, so
// that work and the older work of its stream are no longer guarded.
void order_report_too_early(Runtime *runtime, HostAccess access, const Site *site);
