// A program may launch for hours without a wait, so the list must not grow with every launch. Two
// things keep it short, and neither hides a race. Work that repeats earlier work of its stream, on
// the same bytes, takes that one's place: whatever is ordered after it is after both. And a GPU
// queues only so much in a stream before it makes the host wait.
//
// One missing wait between two streams makes many pairs of work race. So work that is part of a
// reported race notes the other one's lane as its *rival*, and later work there leaves it alone.
#include "runtime/core/pending.h"

#include <stdlib.h>

// An H200 made the host wait once a stream held 1,021 launches or copies.
enum { QUEUE_DEPTH = 1024 };

// How many of the latest pieces of work are compared with a new one, to see if it repeats them.
enum { REPEAT_REACH = 32 };

static void release(StreamWork *work) {
    footprint_close(work->footprint);
    vector_clock_clear(&work->clock);
}

void pending_free(StreamWorks *pending) {
    for (int i = 0; i < pending->count; i++)
        release(&pending->items[i]);
    free(pending->items);
}

static void remove_at(StreamWorks *pending, int index) {
    StreamWork *work = &pending->items[index];
    release(work);
    pending->count--;
    memmove(work, work + 1, (size_t)(pending->count - index) * sizeof *work);
}

// Returns the index of recent work that new work repeats, or -1.
static int find_repeated(const StreamWorks *pending, const StreamWork *work) {
    for (int i = pending->count - 1; i >= MAX(pending->count - REPEAT_REACH, 0); i--) {
        const StreamWork *earlier = &pending->items[i];
        if (earlier->activity.lane == work->activity.lane &&
            earlier->activity.site == work->activity.site && earlier->kernel == work->kernel &&
            footprint_equals(earlier->footprint, work->footprint))
            return i;
    }
    return -1;
}

// Returns the index of a lane's oldest work if its queue is full, or else -1.
static int find_overflow(const StreamWorks *pending, int lane) {
    int depth = 0;
    for (int i = pending->count - 1; i >= 0 && pending->count >= QUEUE_DEPTH; i--)
        if (pending->items[i].activity.lane == lane && ++depth == QUEUE_DEPTH)
            return i;
    return -1;
}

void pending_add(StreamWorks *pending, StreamWork work) {
    int needless = find_repeated(pending, &work);
    if (needless < 0)
        needless = find_overflow(pending, work.activity.lane);
    if (needless >= 0)
        remove_at(pending, needless);
    *ARRAY_PUSH(pending) = work;
}

void pending_drop_before(StreamWorks *pending, const VectorClock *clock) {
    int kept = 0;
    for (int i = 0; i < pending->count; i++) {
        if (pending_is_before(&pending->items[i], clock))
            release(&pending->items[i]);
        else
            pending->items[kept++] = pending->items[i];
    }
    pending->count = kept;
}

void pending_unguard_before(StreamWorks *pending, const VectorClock *clock) {
    for (int i = 0; i < pending->count; i++)
        if (pending_is_before(&pending->items[i], clock))
            pending->items[i].is_guarded = false;
}

static bool is_launch_just_before(const StreamWork *work, const StreamWork *earlier) {
    return earlier->activity.kind == ACTIVITY_LAUNCH &&
           earlier->activity.lane == work->activity.lane && earlier->time + 1 == work->time;
}

// Whether nothing orders new work after earlier work. Within one launch of a graph, only edges do.
static bool may_overlap(const StreamWork *work, const StreamWork *earlier,
                        const VectorClock *ended) {
    if (work->starts_early && is_launch_just_before(work, earlier))
        return !pending_is_before(earlier, ended);
    if (earlier->activity.lane == work->activity.lane || pending_is_before(earlier, work->clock))
        return false;

    bool are_of_one_graph = work->graph_launch && work->graph_launch == earlier->graph_launch;
    return are_of_one_graph || !pending_is_before(earlier, ended);
}

// The search starts from the latest work, since a wait for that cures the older races too.
void pending_find_races(const Runtime *runtime, StreamWorks *pending, const VectorClock *ended,
                        StreamWork *work, const Site *site) {
    const StreamWork *reported = NULL;
    for (int i = pending->count - 1; i >= 0; i--) {
        StreamWork *earlier = &pending->items[i];
        if (earlier->rival_lane == work->activity.lane || !may_overlap(work, earlier, ended) ||
            !conflicts_between(work, earlier))
            continue;

        earlier->rival_lane = work->activity.lane;
        if (reported && pending_is_before(earlier, reported->clock))
            continue;

        conflicts_report_race(runtime, work, earlier, site);
        work->activity.races_with = MAX(work->activity.races_with, earlier->activity.number);
        if (!earlier->is_staged) { // a mere warning must hide no error
            work->rival_lane = earlier->activity.lane;
            reported = earlier;
        }
    }
}

const StreamWork *pending_find_guarded(const StreamWorks *pending, HostAccess access) {
    for (int i = pending->count - 1; i >= 0; i--) {
        const StreamWork *work = &pending->items[i];
        if (work->is_guarded && conflicts_with_host(work, access).is_found)
            return work;
    }
    return NULL;
}
