// The happens-before order between the host and the streams. Work runs at once, but it counts as
// pending until the host has waited for it. Two pieces of work race if they use the same bytes, one
// writes, and neither is ordered before the other. The Runtime owns the order and the pending work.
//
// Once any thread's wait has returned, the work has ended for all threads. But a wait lasts until
// the other threads have gone as far as they can without it: see `let_others_run` in host.h.
#pragma once

#include "runtime/core/pending.h"
#include "runtime/core/streams.h"

typedef struct Order Order;

// A place in a lane, and all the work that is ordered before it. It is empty in a runtime that does
// not follow the host. Whoever is returned a mark or a clock clears that clock.
typedef struct {
    int lane;
    VectorClock *clock;
} OrderMark;

Order *order_open(void);
void order_close(Order *order); // it may be NULL

// Whether the program has, or has used, any stream but the default one, so that work can race.
bool order_has_streams(const Runtime *runtime);

// Whether a clock has reached a mark. Every clock has reached an empty one.
bool order_is_before(OrderMark mark, const VectorClock *clock);

// The calls in this group do nothing in a runtime that does not follow the host.

// Adds work to a stream, and reports its races with pending work. The order takes the work's
// footprint over.
void order_add(Runtime *runtime, Stream *stream, StreamWork work, const Site *site);

// Returns the place that a stream has reached, as an event would record it.
OrderMark order_mark(Runtime *runtime, Stream *stream);

void order_stream_waits(Runtime *runtime, Stream *stream, OrderMark mark);

// Returns all that a stream's next work would be ordered after.
VectorClock *order_before_work(const Runtime *runtime, const Stream *stream);

// These return what the host waits for, if it waits for a stream or for the whole device.
OrderMark order_end_of_stream(const Runtime *runtime, const Stream *stream);
OrderMark order_end_of_all(const Runtime *runtime);

void order_host_waits(Runtime *runtime, OrderMark mark);

// Notes that the program may have learnt, without a wait, that the work before a clock has ended.
void order_note_ended(Runtime *runtime, VectorClock *clock);

// Whether the host can know that a mark has been reached.
bool order_has_passed(const Runtime *runtime, OrderMark mark);

// Whether some work before a clock may well take a while yet.
bool order_is_busy(const Runtime *runtime, const VectorClock *clock);

// These return the latest launch, and the latest work that uses the buffer at an address, that the
// calling thread can't know to have ended; or NULL. The pointer lasts until the order next changes.
const StreamWork *order_unawaited_launch(const Runtime *runtime);
const StreamWork *order_unawaited_user(const Runtime *runtime, uint64_t buffer);

// The rest is for a runtime that follows the host.

// How much has been put in streams so far. Two tallies tell what happened between them.
typedef struct {
    uint32_t activities; // the number of the latest
    uint32_t launches;
    uint32_t copies; // and any other work that is no launch
    uint32_t marks;  // for events, host functions and graphs
} OrderTally;

OrderTally order_tally(const Runtime *runtime);

// Returns the work that the host has not waited for, oldest first. Each has a footprint.
const StreamWorks *order_pending(const Runtime *runtime);

// Whether an access by the host conflicts with pending work that is guarded.
bool order_is_guarded(const Runtime *runtime, HostAccess access);

// Reports such an access as a missing wait, unless it is to a flag through which a kernel talks to
// the host. Either way, that work and all before it are no longer guarded.
void order_note_access(Runtime *runtime, HostAccess access, const Site *site);
