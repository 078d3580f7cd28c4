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

// No work is in the host's lane, so a clock uses that key for the step at which all the work that
// it knows of has ended.
enum { STEP_KEY = HOST_LANE };

struct Order {
    VectorClock *host;     // the work that the host has waited for
    VectorClock *ended;    // that, and what a host function or a kernel's flag may have told it of
    VectorClock *blocking; // the work of all blocking streams
    VectorClock *all;      // the work of all streams
    int last_lane;
    OrderTally tally;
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

    pending_free(&order->pending);
    vector_clock_clear(&order->host);
    vector_clock_clear(&order->ended);
    vector_clock_clear(&order->blocking);
    vector_clock_clear(&order->all);
    free(order);
}

bool order_has_streams(const Runtime *runtime) {
    return streams_next(runtime->streams, NULL) ||
           (runtime->order && runtime->order->last_lane > DEFAULT_LANE);
}

static uint32_t step_of(const VectorClock *clock) {
    return vector_clock_at(clock, STEP_KEY);
}

static VectorClock *copy_of(VectorClock *clock) {
    VectorClock *copy = NULL;
    vector_clock_join(&copy, clock);
    return copy;
}

bool order_is_before(OrderMark mark, const VectorClock *clock) {
    uint64_t lane = (uint64_t)mark.lane;
    return vector_clock_at(clock, lane) >= vector_clock_at(mark.clock, lane);
}

// Numbers an activity and sends it. One more is sent than a timeline holds, so that warpglass can
// tell that there were too many.
static void send_activity(Runtime *runtime, Activity *activity) {
    activity->number = ++runtime->order->tally.activities;
    if (activity->number > MOST_ACTIVITIES + 1)
        return;

    Packet packet = {.kind = RECORD_ACTIVITY};
    PACKET_PUT(&packet, *activity);
    runtime_send(runtime, packet);
}

// Whatever is done with the default stream comes after the work of every blocking stream. The
// reverse holds only for work, so a wait for an idle stream does not wait for the default one.
OrderMark order_end_of_stream(const Runtime *runtime, const Stream *stream) {
    if (!runtime->order)
        return (OrderMark){0};

    OrderMark end = {.lane = stream->lane, .clock = copy_of(stream->clock)};
    if (stream->is_default) {
        end.lane = DEFAULT_LANE;
        vector_clock_join(&end.clock, runtime->order->blocking);
    }
    return end;
}

OrderMark order_end_of_all(const Runtime *runtime) {
    if (!runtime->order)
        return (OrderMark){0};
    return (OrderMark){.lane = HOST_LANE, .clock = copy_of(runtime->order->all)};
}

VectorClock *order_before_work(const Runtime *runtime, const Stream *stream) {
    VectorClock *clock = order_end_of_stream(runtime, stream).clock;
    if (stream->is_blocking)
        vector_clock_join(&clock, streams_find(runtime->streams, DEFAULT_STREAM)->clock);
    return clock;
}

// Brings a stream up to a clock, which this clears, and to all that the host has waited for.
static void catch_up(Order *order, Stream *stream, VectorClock *clock) {
    if (!stream->lane)
        stream->lane = stream->is_default ? DEFAULT_LANE : ++order->last_lane;

    vector_clock_join(&stream->clock, order->host);
    vector_clock_join(&stream->clock, clock);
    vector_clock_clear(&clock);
}

// Adds what a stream has done to the clocks that stand for several streams.
static void publish(Order *order, const Stream *stream) {
    vector_clock_join(&order->all, stream->clock);
    if (stream->is_blocking)
        vector_clock_join(&order->blocking, stream->clock);
}

// Takes the next time in a stream's lane, for something that lasts `steps` steps.
static uint32_t tick(Runtime *runtime, Stream *stream, uint32_t steps) {
    catch_up(runtime->order, stream, order_before_work(runtime, stream));

    uint32_t time = vector_clock_at(stream->clock, (uint64_t)stream->lane) + 1;
    vector_clock_raise(&stream->clock, (uint64_t)stream->lane, time);
    vector_clock_raise(&stream->clock, STEP_KEY, step_of(stream->clock) + steps);
    publish(runtime->order, stream);
    return time;
}

static bool uses_host_memory(const Footprint *footprint) {
    for (int i = 0; i < footprint->uses.count; i++)
        if (sim_is_host_address(footprint->uses.items[i].address))
            return true;
    return false;
}

void order_add(Runtime *runtime, Stream *stream, StreamWork work, const Site *site) {
    Order *order = runtime->order;
    if (!order)
        return;

    if (work.activity.kind == ACTIVITY_LAUNCH)
        order->tally.launches++;
    else
        order->tally.copies++;

    work.time = tick(runtime, stream, 1);
    work.activity.site = runtime_identify(runtime, site);
    work.activity.lane = stream->lane;
    work.activity.is_in_branch = stream->is_branch;
    work.activity.end = step_of(stream->clock);
    work.activity.start = work.activity.end - 1;
    if (!work.footprint) {
        send_activity(runtime, &work.activity);
        return;
    }

    const GraphLaunch *graph_launch = runtime->caller->graph_launch;
    work.graph_launch = graph_launch ? graph_launch->number : 0;
    work.is_guarded &= uses_host_memory(work.footprint);
    work.caller = runtime->caller;
    work.clock = copy_of(stream->clock);
    pending_find_races(runtime, &order->pending, order->ended, &work, site);
    send_activity(runtime, &work.activity);

    runtime_lift_guard(runtime);
    pending_add(&order->pending, work);
}

OrderMark order_mark(Runtime *runtime, Stream *stream) {
    if (!runtime->order)
        return (OrderMark){0};

    runtime->order->tally.marks++;
    tick(runtime, stream, 0);
    return (OrderMark){.lane = stream->lane, .clock = copy_of(stream->clock)};
}

// Joins a mark into the clock of a lane, and sends the wait if it takes any steps. `wait` has the
// lane.
static void wait_in_lane(Runtime *runtime, Activity wait, VectorClock **clock, OrderMark mark) {
    wait.kind = ACTIVITY_WAIT;
    wait.start = step_of(*clock);
    wait.end = step_of(mark.clock);
    wait.awaited = mark.lane == HOST_LANE ? wait.lane : mark.lane;
    if (wait.end > wait.start) {
        if (runtime->order->tally.activities < MOST_ACTIVITIES)
            wait.site = runtime_identify_call(runtime);
        send_activity(runtime, &wait);
    }
    vector_clock_join(clock, mark.clock);
}

void order_stream_waits(Runtime *runtime, Stream *stream, OrderMark mark) {
    if (!runtime->order)
        return;

    catch_up(runtime->order, stream, order_end_of_stream(runtime, stream).clock);
    Activity wait = {.lane = stream->lane, .is_in_branch = stream->is_branch};
    wait_in_lane(runtime, wait, &stream->clock, mark);
    publish(runtime->order, stream);
}

void order_host_waits(Runtime *runtime, OrderMark mark) {
    Order *order = runtime->order;
    if (!order)
        return;

    wait_in_lane(runtime, (Activity){.lane = HOST_LANE}, &order->host, mark);
    vector_clock_join(&order->ended, mark.clock);
    runtime_lift_guard(runtime);
    pending_drop_before(&order->pending, order->ended);
}

// The work stays in the list until the next wait, since other nodes of its graph may race with it.
void order_note_ended(Runtime *runtime, VectorClock *clock) {
    Order *order = runtime->order;
    if (!order)
        return;

    vector_clock_join(&order->ended, clock);
    runtime_lift_guard(runtime);
    pending_unguard_before(&order->pending, clock);
}

bool order_has_passed(const Runtime *runtime, OrderMark mark) {
    return !runtime->order || order_is_before(mark, runtime->order->ended);
}

// What is left of a staged copy is soon done, and an allocation or a free takes no time.
static bool takes_a_while(const StreamWork *work) {
    ActivityKind kind = work->activity.kind;
    return !work->is_staged && kind != ACTIVITY_ALLOCATE && kind != ACTIVITY_FREE;
}

bool order_is_busy(const Runtime *runtime, const VectorClock *clock) {
    const Order *order = runtime->order;
    for (int i = 0; order && i < order->pending.count; i++) {
        const StreamWork *work = &order->pending.items[i];
        if (takes_a_while(work) && pending_is_before(work, clock) &&
            !pending_is_before(work, order->ended))
            return true;
    }
    return false;
}

const StreamWork *order_unawaited_launch(const Runtime *runtime) {
    const Order *order = runtime->order;
    for (int i = order ? order->pending.count - 1 : -1; i >= 0; i--) {
        const StreamWork *work = &order->pending.items[i];
        if (work->activity.kind == ACTIVITY_LAUNCH && !pending_is_before(work, order->ended))
            return work;
    }
    return NULL;
}

const StreamWork *order_unawaited_user(const Runtime *runtime, uint64_t buffer) {
    const Order *order = runtime->order;
    for (int i = order ? order->pending.count - 1 : -1; i >= 0; i--) {
        const StreamWork *work = &order->pending.items[i];
        if (takes_a_while(work) && footprint_has_buffer(work->footprint, buffer) &&
            !pending_is_before(work, order->ended))
            return work;
    }
    return NULL;
}

OrderTally order_tally(const Runtime *runtime) {
    return runtime->order->tally;
}

const StreamWorks *order_pending(const Runtime *runtime) {
    return &runtime->order->pending;
}

bool order_is_guarded(const Runtime *runtime, HostAccess access) {
    return pending_find_guarded(&runtime->order->pending, access) != NULL;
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

// The guard is given up so that one missing wait is reported once, and not for every byte.
void order_note_access(Runtime *runtime, HostAccess access, const Site *site) {
    StreamWorks *pending = &runtime->order->pending;
    const StreamWork *work = pending_find_guarded(pending, access);
    if (!work)
        return;
    if (conflicts_is_flag(work, access)) {
        order_note_ended(runtime, work->clock);
        return;
    }

    conflicts_report_missing_wait(runtime, work, access, site);
    send_early_access(runtime, work, site);
    runtime_lift_guard(runtime);
    pending_unguard_before(pending, work->clock);
}
