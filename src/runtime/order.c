#include "runtime/order.h"

#include "runtime/guard.h"

// Older work than this is forgotten, and a race with it is missed.
enum { MOST_PENDING = 256 };

// A clock has a time for each stream's lane. The host's lane is not needed there, so its key holds
// the step at which all that the clock knows of has ended.
enum { STEP = HOST_LANE };

struct Order {
    VectorClock *host;
    VectorClock *blocking, *all; // the work of all blocking streams, and of all streams
    int last_lane;
    uint32_t activity_count;
    StreamWorks pending;
};

Order *order_open(void) {
    Order *order = memory_alloc(1, sizeof *order);
    order->last_lane = DEFAULT_LANE;
    return order;
}

bool order_has_streams(const Runtime *runtime) {
    for (int i = 0; i < runtime->handles.count; i++)
        if (runtime->handles.items[i].is_stream)
            return true;
    return runtime->order && runtime->order->last_lane > DEFAULT_LANE;
}

StreamWorks *order_pending(Runtime *runtime) {
    return &runtime->order->pending;
}

static void send_activity(Runtime *runtime, Activity *activity) {
    activity->number = ++runtime->order->activity_count;
    Packet packet = {.kind = RECORD_ACTIVITY};
    if (activity->number > MOST_ACTIVITIES + 1)
        return;
    PACKET_PUT(&packet, *activity);
    runtime_send(runtime, packet);
}

// Orders the stream's next work after the host's past. The default stream's work also comes after
// that of every blocking stream, and theirs after its own.
static void catch_up(Runtime *runtime, Handle *stream) {
    Order *order = runtime->order;
    bool is_default = stream == &runtime->default_stream;
    if (!stream->lane)
        stream->lane = is_default ? DEFAULT_LANE : ++order->last_lane;
    vector_clock_join(&stream->clock, order->host);
    vector_clock_join(&stream->clock, is_default            ? order->blocking
                                      : stream->is_blocking ? runtime->default_stream.clock
                                                            : NULL);
}

static void publish(Order *order, const Handle *stream) {
    vector_clock_join(&order->all, stream->clock);
    if (stream->is_blocking)
        vector_clock_join(&order->blocking, stream->clock);
}

// Takes the next time on a stream's clock.
static uint32_t tick(Runtime *runtime, Handle *stream, uint32_t steps) {
    uint32_t time = vector_clock_at(stream->clock, (uint64_t)stream->lane) + 1;
    vector_clock_raise(&stream->clock, (uint64_t)stream->lane, time);
    vector_clock_raise(&stream->clock, STEP, vector_clock_at(stream->clock, STEP) + steps);
    publish(runtime->order, stream);
    return time;
}

static bool comes_before(const StreamWork *work, const VectorClock *clock) {
    return vector_clock_at(clock, (uint64_t)work->activity.lane) >= work->time;
}

static Text name_of(const StreamWork *work) {
    ActivityKind kind = work->activity.kind;
    return kind == ACTIVITY_LAUNCH ? text_format("launch of %.100s", work->kernel)
                                   : text_format("%s", kind == ACTIVITY_MEMSET    ? "memset"
                                                       : kind == ACTIVITY_LIBRARY ? "library call"
                                                       : kind == ACTIVITY_FREE    ? "cudaFreeAsync"
                                                                                  : "copy");
}

static Text place_in(const SimRegion *region, uint32_t offset) {
    Element element = element_at(region, offset, 1);
    return region->shape.bytes ? element_name(&element)
                               : text_format("byte %s of a buffer", text_count(offset).s);
}

static void report_race(Runtime *runtime, const StreamWork *later, const StreamWork *earlier,
                        const SimRegion *region, Overlap overlap, Site site) {
    bool has_default = MIN(later->activity.lane, earlier->activity.lane) == DEFAULT_LANE;
    Text words = text_format(
        "This %s %s %s, which the %s on line " OTHER_LINE " %s in another stream. Nothing orders "
        "the two.%s",
        name_of(later).s,
        later->activity.kind == ACTIVITY_FREE ? "frees"
        : overlap.a_writes                    ? "writes"
                                              : "reads",
        place_in(region, overlap.offset).s, name_of(earlier).s,
        overlap.b_writes ? "writes" : "reads",
        has_default ? " A non-blocking stream and the default stream do not wait for each other."
                    : "");
    runtime_report(runtime,
                   (Finding){
                       .kind = FINDING_STREAM_RACE,
                       .other.site = earlier->activity.site,
                       .words = words.s,
                       .advice =
                           "Put both in one stream. Or call cudaEventRecord after the earlier "
                           "one, and cudaStreamWaitEvent before this one.",
                   },
                   site);
}

static bool find_race(Runtime *runtime, const StreamWork *later, const StreamWork *earlier,
                      Site site) {
    for (int i = 0; i < later->footprint->uses.count; i++)
        for (int j = 0; j < earlier->footprint->uses.count; j++) {
            const RegionUse *use = &later->footprint->uses.items[i];
            Overlap overlap = footprint_overlap(use, &earlier->footprint->uses.items[j]);
            if (!overlap.is_found)
                continue;
            report_race(runtime, later, earlier, sim_memory_region(runtime->memory, use->address),
                        overlap, site);
            return true;
        }
    return false;
}

// Work in a loop races with every earlier round of it, which is reported just once.
static void find_races(Runtime *runtime, const Handle *stream, StreamWork *work, Site site) {
    const StreamWorks *pending = &runtime->order->pending;
    uint64_t reported = 0;
    for (int i = pending->count - 1; i >= 0; i--) {
        const StreamWork *earlier = &pending->items[i];
        if (comes_before(earlier, stream->clock) || earlier->activity.site == reported ||
            (work->has_fence && earlier->has_fence) || !find_race(runtime, work, earlier, site))
            continue;
        reported = earlier->activity.site;
        work->activity.races_with = MAX(work->activity.races_with, earlier->activity.number);
    }
}

static bool has_bytes(const Footprint *footprint) {
    for (int i = 0; footprint && i < footprint->uses.count; i++)
        if (footprint->uses.items[i].from < footprint->uses.items[i].to)
            return true;
    return false;
}

void order_add(Runtime *runtime, Handle *stream, StreamWork work, Site site) {
    Order *order = runtime->order;
    if (!order)
        return;
    catch_up(runtime, stream);
    work.activity.site = runtime_identify(runtime, &site);
    work.activity.lane = stream->lane;
    work.activity.start = vector_clock_at(stream->clock, STEP);
    work.activity.end = work.activity.start + 1;
    work.time = tick(runtime, stream, 1);
    if (has_bytes(work.footprint))
        find_races(runtime, stream, &work, site);
    send_activity(runtime, &work.activity);
    if (!has_bytes(work.footprint)) {
        footprint_close(work.footprint);
        return;
    }
    guard_lift(runtime);
    if (order->pending.count == MOST_PENDING) {
        footprint_close(order->pending.items->footprint);
        memmove(order->pending.items, order->pending.items + 1,
                (size_t)--order->pending.count * sizeof work);
    }
    *ARRAY_PUSH(&order->pending) = work;
}

void order_record_event(Runtime *runtime, Handle *event, Handle *stream) {
    if (!runtime->order)
        return;
    catch_up(runtime, stream);
    tick(runtime, stream, 0);
    vector_clock_clear(&event->clock);
    vector_clock_join(&event->clock, stream->clock);
    event->lane = stream->lane;
    event->site = runtime_here(runtime);
}

// Joins the awaited clock to that of a lane, and shows the wait if it takes any time.
static void wait_in(Runtime *runtime, int lane, VectorClock **clock, int awaited_lane,
                    VectorClock *awaited) {
    Activity wait = {
        .start = vector_clock_at(*clock, STEP),
        .end = vector_clock_at(awaited, STEP),
        .lane = lane,
        .awaited = awaited_lane,
        .kind = ACTIVITY_WAIT,
    };
    if (wait.end > wait.start) {
        wait.site = runtime->order->activity_count < MOST_ACTIVITIES ? runtime_here(runtime) : 0;
        send_activity(runtime, &wait);
    }
    vector_clock_join(clock, awaited);
}

void order_stream_waits(Runtime *runtime, Handle *stream, const Handle *event) {
    if (!runtime->order)
        return;
    catch_up(runtime, stream);
    wait_in(runtime, stream->lane, &stream->clock, event->lane, event->clock);
    publish(runtime->order, stream);
}

static void host_waits(Runtime *runtime, int lane, VectorClock *clock) {
    Order *order = runtime->order;
    wait_in(runtime, HOST_LANE, &order->host, lane, clock);
    guard_lift(runtime);
    int kept = 0;
    for (int i = 0; i < order->pending.count; i++)
        if (comes_before(&order->pending.items[i], order->host))
            footprint_close(order->pending.items[i].footprint);
        else
            order->pending.items[kept++] = order->pending.items[i];
    order->pending.count = kept;
}

void order_wait_for_stream(Runtime *runtime, Handle *stream) {
    if (!runtime->order)
        return;
    catch_up(runtime, stream);
    host_waits(runtime, stream->lane, stream->clock);
}

void order_wait_for_event(Runtime *runtime, const Handle *event) {
    if (runtime->order)
        host_waits(runtime, event->lane, event->clock);
}

void order_wait_for_all(Runtime *runtime) {
    if (runtime->order)
        host_waits(runtime, HOST_LANE, runtime->order->all);
}

bool order_has_passed(const Runtime *runtime, const Handle *event) {
    uint64_t lane = (uint64_t)event->lane;
    return !runtime->order ||
           vector_clock_at(runtime->order->host, lane) >= vector_clock_at(event->clock, lane);
}

void order_report_access(Runtime *runtime, const StreamWork *work, const SimRegion *region,
                         Overlap overlap, Site site) {
    Text words =
        text_format("The host %s %s, which the %s on line " OTHER_LINE " may still be %s.",
                    overlap.a_writes ? "writes" : "reads", place_in(region, overlap.offset).s,
                    name_of(work).s, overlap.b_writes ? "writing" : "reading");
    runtime_report(
        runtime,
        (Finding){
            .kind = FINDING_MISSING_WAIT,
            .other.site = work->activity.site,
            .words = words.s,
            .advice = work->activity.lane == DEFAULT_LANE
                          ? "Call cudaDeviceSynchronize() before this line."
                          : "Call cudaStreamSynchronize on that stream before this line, or "
                            "cudaDeviceSynchronize().",
        },
        site);
    uint32_t step = vector_clock_at(runtime->order->host, STEP);
    send_activity(runtime, &(Activity){
                               .site = runtime_identify(runtime, &site),
                               .races_with = work->activity.number,
                               .start = step,
                               .end = step + 1,
                               .lane = HOST_LANE,
                               .kind = ACTIVITY_ACCESS,
                           });
    vector_clock_raise(&runtime->order->host, STEP, step + 1);
}
