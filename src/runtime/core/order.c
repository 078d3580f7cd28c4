// The host, each stream and each event have a vector clock. A *lane* is a stream's key in these
// clocks, and each piece of work takes the next time in its stream's lane. Work is ordered before
// whatever has a clock that has reached that time, and a wait joins one clock into another.
//
// warpglass also draws a timeline, in which each piece of work takes one *step*. So every piece of
// work and every wait is sent as an Activity, with the steps at which it starts and ends.
//
// Work is *pending* until the host has waited for it. Its *footprint* is the memory that it reads
// and writes, and its *site* is its place in the host's code. If it is *guarded*, the host's use of
// that memory is too early; the *guard* protects those pages to catch such a use, and is lifted
// whenever the pending work changes. A plain run has no Order, and tracks none of this.
#include "runtime/core/order.h"

#include <stdlib.h>

// Older work than this is forgotten, and a race with it is missed.
enum { MOST_PENDING = 256 };

// No work is in the host's lane, so a clock uses that key for the step at which all the work that
// it knows of has ended.
enum { STEP_KEY = HOST_LANE };

struct Order {
    VectorClock *host;
    VectorClock *blocking; // the work of all blocking streams
    VectorClock *all;      // the work of all streams
    int last_lane;
    uint32_t activity_count;
    StreamWorks pending;
};

Order *order_open(void) {
    Order *order = memory_alloc(1, sizeof *order);
    order->last_lane = DEFAULT_LANE;
    return order;
}

void order_close(Order *order) {
    if (!order)
        return;

    for (int i = 0; i < order->pending.count; i++)
        footprint_close(order->pending.items[i].footprint);
    free(order->pending.items);
    vector_clock_clear(&order->host);
    vector_clock_clear(&order->blocking);
    vector_clock_clear(&order->all);
    free(order);
}

bool order_has_streams(const Runtime *runtime) {
    return streams_has_others(runtime->streams) ||
           (runtime->order && runtime->order->last_lane > DEFAULT_LANE);
}

static uint32_t step_of(const VectorClock *clock) {
    return vector_clock_at(clock, STEP_KEY);
}

static bool comes_before(const StreamWork *work, const VectorClock *clock) {
    return vector_clock_at(clock, (uint64_t)work->activity.lane) >= work->time;
}

// Numbers an activity and sends it. One more is sent than a timeline holds, so that warpglass can
// tell that there were too many.
static void send_activity(Runtime *runtime, Activity *activity) {
    activity->number = ++runtime->order->activity_count;
    if (activity->number > MOST_ACTIVITIES + 1)
        return;

    Packet packet = {.kind = RECORD_ACTIVITY};
    PACKET_PUT(&packet, *activity);
    runtime_send(runtime, packet);
}

// Orders a stream's next work after all that the host has waited for. The default stream's work
// also comes after that of every blocking stream, and theirs after its own.
static void catch_up(Runtime *runtime, Stream *stream) {
    Order *order = runtime->order;
    if (!stream->lane)
        stream->lane = stream->is_default ? DEFAULT_LANE : ++order->last_lane;

    vector_clock_join(&stream->clock, order->host);
    if (stream->is_default)
        vector_clock_join(&stream->clock, order->blocking);
    else if (stream->is_blocking)
        vector_clock_join(&stream->clock, streams_find(runtime->streams, DEFAULT_STREAM)->clock);
}

// Adds what a stream has done to the clocks that stand for several streams.
static void publish(Order *order, const Stream *stream) {
    vector_clock_join(&order->all, stream->clock);
    if (stream->is_blocking)
        vector_clock_join(&order->blocking, stream->clock);
}

// Takes the next time in a stream's lane, for something that lasts `steps` steps.
static uint32_t tick(Order *order, Stream *stream, uint32_t steps) {
    uint32_t time = vector_clock_at(stream->clock, (uint64_t)stream->lane) + 1;
    vector_clock_raise(&stream->clock, (uint64_t)stream->lane, time);
    vector_clock_raise(&stream->clock, STEP_KEY, step_of(stream->clock) + steps);
    publish(order, stream);
    return time;
}

// Reports the races of new work with pending work, latest first. Work races with every round of a
// loop that made the earlier work, which is reported just once.
static void find_races(const Runtime *runtime, const Stream *stream, StreamWork *work,
                       const Site *site) {
    const StreamWorks *pending = &runtime->order->pending;
    uint64_t reported_site = 0;
    for (int i = pending->count - 1; i >= 0; i--) {
        const StreamWork *earlier = &pending->items[i];
        bool may_synchronise = work->has_fence && earlier->has_fence;
        if (comes_before(earlier, stream->clock) || may_synchronise ||
            earlier->activity.site == reported_site)
            continue;

        if (conflicts_check_race(runtime, work, earlier, site)) {
            reported_site = earlier->activity.site;
            work->activity.races_with = MAX(work->activity.races_with, earlier->activity.number);
        }
    }
}

static bool has_bytes(const Footprint *footprint) {
    for (int i = 0; footprint && i < footprint->uses.count; i++)
        if (footprint->uses.items[i].from < footprint->uses.items[i].to)
            return true;
    return false;
}

static void keep_pending(Runtime *runtime, StreamWork work) {
    StreamWorks *pending = &runtime->order->pending;
    runtime_lift_guard(runtime);
    if (pending->count == MOST_PENDING) {
        footprint_close(pending->items[0].footprint);
        pending->count--;
        memmove(pending->items, pending->items + 1, (size_t)pending->count * sizeof work);
    }
    *ARRAY_PUSH(pending) = work;
}

// Adds work to a stream, reports its races, and keeps it as pending. It takes over the footprint.
void order_add(Runtime *runtime, Stream *stream, StreamWork work, const Site *site) {
    if (!runtime->order)
        return;

    catch_up(runtime, stream);
    work.activity.site = runtime_identify(runtime, site);
    work.activity.lane = stream->lane;
    work.activity.start = step_of(stream->clock);
    work.activity.end = work.activity.start + 1;
    work.time = tick(runtime->order, stream, 1);

    bool can_conflict = has_bytes(work.footprint);
    if (can_conflict)
        find_races(runtime, stream, &work, site);
    send_activity(runtime, &work.activity);

    if (can_conflict)
        keep_pending(runtime, work);
    else
        footprint_close(work.footprint);
}

void order_record_event(Runtime *runtime, StreamEvent *event, Stream *stream) {
    if (!runtime->order)
        return;

    catch_up(runtime, stream);
    tick(runtime->order, stream, 0);

    vector_clock_clear(&event->clock);
    vector_clock_join(&event->clock, stream->clock);
    event->lane = stream->lane;
    event->site = runtime_identify_call(runtime);
}

// Joins the awaited clock into that of a lane, and sends the wait if it takes any steps.
static void wait_in_lane(Runtime *runtime, int lane, VectorClock **clock, int awaited_lane,
                         VectorClock *awaited) {
    Activity wait = {
        .start = step_of(*clock),
        .end = step_of(awaited),
        .lane = lane,
        .awaited = awaited_lane,
        .kind = ACTIVITY_WAIT,
    };
    if (wait.end > wait.start) {
        if (runtime->order->activity_count < MOST_ACTIVITIES)
            wait.site = runtime_identify_call(runtime);
        send_activity(runtime, &wait);
    }
    vector_clock_join(clock, awaited);
}

void order_stream_waits(Runtime *runtime, Stream *stream, const StreamEvent *event) {
    if (!runtime->order)
        return;

    catch_up(runtime, stream);
    wait_in_lane(runtime, stream->lane, &stream->clock, event->lane, event->clock);
    publish(runtime->order, stream);
}

// Makes the host wait for a clock, and drops the work that is then no longer pending.
static void host_waits(Runtime *runtime, int awaited_lane, VectorClock *awaited) {
    Order *order = runtime->order;
    wait_in_lane(runtime, HOST_LANE, &order->host, awaited_lane, awaited);

    runtime_lift_guard(runtime);
    int kept = 0;
    for (int i = 0; i < order->pending.count; i++) {
        const StreamWork *work = &order->pending.items[i];
        if (comes_before(work, order->host))
            footprint_close(work->footprint);
        else
            order->pending.items[kept++] = *work;
    }
    order->pending.count = kept;
}

void order_wait_for_stream(Runtime *runtime, Stream *stream) {
    if (!runtime->order)
        return;

    catch_up(runtime, stream);
    host_waits(runtime, stream->lane, stream->clock);
}

void order_wait_for_event(Runtime *runtime, const StreamEvent *event) {
    if (runtime->order)
        host_waits(runtime, event->lane, event->clock);
}

void order_wait_for_all(Runtime *runtime) {
    if (runtime->order)
        host_waits(runtime, HOST_LANE, runtime->order->all);
}

// Says whether the host has waited for all the work that came before an event.
bool order_has_passed(const Runtime *runtime, const StreamEvent *event) {
    if (!runtime->order)
        return true;

    uint64_t lane = (uint64_t)event->lane;
    return vector_clock_at(runtime->order->host, lane) >= vector_clock_at(event->clock, lane);
}

const StreamWorks *order_pending(const Runtime *runtime) {
    return &runtime->order->pending;
}

// Returns the index of the latest guarded work that conflicts with the host's access, or -1.
static int find_guarded_conflict(const StreamWorks *pending, HostAccess access) {
    for (int i = pending->count - 1; i >= 0; i--)
        if (pending->items[i].is_guarded &&
            conflicts_with_host(&pending->items[i], access).is_found)
            return i;
    return -1;
}

bool order_is_too_early(const Runtime *runtime, HostAccess access) {
    return find_guarded_conflict(&runtime->order->pending, access) >= 0;
}

// Puts an access that came too early on the timeline, where it takes one of the host's steps.
static void send_early_access(Runtime *runtime, const StreamWork *work, const Site *site) {
    uint32_t step = step_of(runtime->order->host);
    Activity activity = {
        .site = runtime_identify(runtime, site),
        .races_with = work->activity.number,
        .start = step,
        .end = step + 1,
        .lane = HOST_LANE,
        .kind = ACTIVITY_ACCESS,
    };
    send_activity(runtime, &activity);
    vector_clock_raise(&runtime->order->host, STEP_KEY, activity.end);
}

// Reports the host's use of memory that pending work may still be using. That work, and all before
// it in its stream, is then no longer guarded, so one missing wait is reported once.
void order_report_too_early(Runtime *runtime, HostAccess access, const Site *site) {
    StreamWorks *pending = &runtime->order->pending;
    int index = find_guarded_conflict(pending, access);
    if (index < 0)
        return;

    const StreamWork *work = &pending->items[index];
    conflicts_report_missing_wait(runtime, work, access, site);
    send_early_access(runtime, work, site);

    for (int i = 0; i <= index; i++)
        if (pending->items[i].activity.lane == work->activity.lane)
            pending->items[i].is_guarded = false;
    runtime_lift_guard(runtime);
}
