#include "analysis/replay/trace.h"

#include "analysis/counts/counters.h"
#include "sim/access_check.h"

#include <stdlib.h>

ThreadTally trace_tally_threads(const SimBlock *block) {
    ThreadTally tally = {0};
    for (const SimWarp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        tally.live += sim_lane_count(warp->live);
        for (int i = 0; i < warp->group_count; i++)
            if (warp->groups[i].wait == SIM_AT_BARRIER)
                tally.waiting += sim_lane_count(warp->groups[i].lanes);
    }
    return tally;
}

static TracedLine *line_of(const Trace *trace, PtxPlace place) {
    for (int i = trace->lines.count - 1; i >= 0; i--)
        if (ptx_same_place(trace->lines.items[i].place, place))
            return &trace->lines.items[i];
    return NULL;
}

// Flags the current line as doing work, and also the lines that called its function, if they are in
// the trace.
static void note_work(Trace *trace) {
    const LockstepTick *turn = &trace->last;
    int thread = turn->warp->index * WARP_SIZE + sim_first_lane(turn->lanes);
    const SimOp *op = turn->op;
    for (int depth = 0; op && depth < MOST_CALLERS;
         depth++, op = variables_caller(turn->warp->block, thread, op)) {
        TracedLine *line = line_of(trace, op->place);
        if (line)
            line->does_work = true;
    }
}

static void note_turn(void *self, int tick, const LockstepTick *turn) {
    Trace *trace = self;
    trace->tick = tick;
    trace->last = *turn;
    trace->ran[turn->warp->index] |= turn->lanes;
    if (!line_of(trace, turn->op->place))
        ARRAY_PUSH(&trace->lines)->place = turn->op->place;
    line_of(trace, turn->op->place)->ran[turn->warp->index] |= turn->lanes;
    if (counters_flops_of(turn->op))
        note_work(trace);
}

static void add_touch(Trace *trace, TracedAccess touch) {
    touch.tick = trace->tick;
    if (trace->accesses.count < TRACE_MOST_ACCESSES ||
        (touch.thread == trace->thread && trace->accesses.count < 2 * TRACE_MOST_ACCESSES))
        *ARRAY_PUSH(&trace->accesses) = touch;
}

static void note_copy(Trace *trace, Origin origin) {
    for (int i = trace->accesses.count - 1; i >= 0; i--) {
        TracedAccess *load = &trace->accesses.items[i];
        if (load->thread == trace->thread && load->region == origin.region &&
            load->offset == origin.offset) {
            load->is_copied = true;
            return;
        }
    }
}

void trace_find_shared(const Replay *replay, const char *variable, const SimRegion **region,
                       int64_t *offset) {
    const SharedArrays *arrays = replay_shared(replay);
    int found = shared_arrays_find(arrays, variable, *offset);
    if (found >= 0) {
        *region = &arrays->list[found].region;
        *offset -= arrays->list[found].start;
    }
}

// Returns a lane's region and offset as they are shown.
static TracedAccess touch_of(const Trace *trace, const SimAccess *access, int lane) {
    TracedAccess touch = {
        .op = access->op,
        .region = sim_access_region(access, lane),
        .offset = access->offsets[lane],
        .thread = (int16_t)(access->warp->index * WARP_SIZE + lane),
    };
    if (touch.region->space == PTX_SPACE_SHARED)
        trace_find_shared(trace->replay, touch.region->name, &touch.region, &touch.offset);
    return touch;
}

static void note_element(Trace *trace, const SimAccess *access, int lane, uint32_t byte,
                         uint32_t bytes) {
    const SimOp *op = access->op;
    TracedAccess touch = touch_of(trace, access, lane);
    touch.offset += byte;
    touch.follows = byte > 0;
    if (op->access == SIM_STORE)
        touch.value = element_stored(access, lane, byte, bytes);
    else
        memcpy(&touch.value, sim_access_bytes(access, lane) + byte, bytes);
    if (touch.region->space == PTX_SPACE_SHARED) {
        Origin origin =
            origins_at(replay_origins(trace->replay), touch.region, (uint32_t)touch.offset);
        touch.origin = op->access == SIM_STORE ? origin : (Origin){0};
        touch.is_unset = !origin.kind;
    }
    if (touch.origin.kind == ORIGIN_COPY && touch.thread == trace->thread)
        note_copy(trace, touch.origin);
    add_touch(trace, touch);
}

static void note_access(void *self, const SimAccess *access) {
    SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_GLOBAL) |
                     sim_access_lanes_in(access, PTX_SPACE_SHARED) |
                     sim_access_lanes_in(access, PTX_SPACE_CONST);
    if (lanes)
        note_work(self);
    FOR_LANES (lane, lanes) {
        uint32_t bytes = element_bytes(touch_of(self, access, lane).region, access->op->width);
        for (uint32_t byte = 0; byte < access->op->width; byte += bytes)
            note_element(self, access, lane, byte, bytes);
    }
}

static void note_bad_access(void *self, const SimFault *fault) {
    Trace *trace = self;
    const SimBlock *block = replay_block(trace->replay);
    note_work(trace);
    uint64_t start;
    const SimRegion *region = sim_region_near(block, fault->op->space, fault->address, &start);
    add_touch(trace, (TracedAccess){.op = fault->op,
                                    .region = region,
                                    .offset = fault->offset,
                                    .thread = (int16_t)fault->thread,
                                    .is_bad = true});
}

void trace_record(Trace *trace, Replay *replay, Ticks ticks, int thread) {
    *trace = (Trace){
        .accesses = trace->accesses, .lines = trace->lines, .thread = thread, .replay = replay};
    trace->accesses.count = trace->lines.count = 0;
    replay_seek(replay, ticks.from);
    trace->before = variables_of(replay_block(replay), thread);
    trace->live_before = trace_tally_threads(replay_block(replay)).live;
    replay_watch(replay, ticks,
                 (ReplayWatcher){.self = trace,
                                 .turn = note_turn,
                                 .access = note_access,
                                 .bad_access = note_bad_access});
    trace->after = variables_of(replay_block(replay), thread);
}

void trace_free(Trace *trace) {
    free(trace->accesses.items);
    free(trace->lines.items);
    *trace = (Trace){0};
}

int trace_threads(const Trace *trace) {
    SimLanes acted[COUNT_OF(trace->ran)] = {0};
    for (const TracedAccess *it = trace->accesses.items;
         it < trace->accesses.items + trace->accesses.count; it++)
        acted[it->thread / WARP_SIZE] |= 1U << it->thread % WARP_SIZE;
    const TracedLine *line = line_of(trace, trace->last.op->place);
    int count = 0;
    for (int i = 0; i < COUNT_OF(acted); i++)
        count += sim_lane_count(trace->accesses.count ? acted[i] : line->ran[i]);
    return count;
}

WarpRequest trace_request(const Trace *trace, const TracedAccess *touch) {
    const TracedAccess *first = touch;
    const TracedAccess *end = trace->accesses.items + trace->accesses.count;
    while (first > trace->accesses.items && first[-1].tick == touch->tick)
        first--;
    SimAccess access = {.op = touch->op};
    for (const TracedAccess *it = first; it < end && it->tick == touch->tick; it++) {
        if (it->follows)
            continue;
        int lane = it->thread % WARP_SIZE;
        access.lanes |= (SimLanes)!it->is_bad << lane;
        access.regions[lane] = it->region;
        access.offsets[lane] = (uint32_t)it->offset;
    }
    return request_of(&access, touch->region->space);
}

static bool is_the_access(const Replay *replay, const TracedAccess *touch, const Finding *finding,
                          const FindingLocation *location) {
    const SimRegion *shown = NULL;
    int64_t offset = finding->element.offset;
    if (finding->element.space == PTX_SPACE_SHARED && !touch->is_bad)
        trace_find_shared(replay, finding->element.array, &shown, &offset);
    const char *array = touch->region ? touch->region->name : NULL;
    const char *wanted = shown ? shown->name : finding->element.array;
    return touch->thread == location->thread && touch->op->access == location->access &&
           touch->offset == offset &&
           (array && wanted ? strcmp(array, wanted) == 0 : array == wanted);
}

int trace_locate(Replay *replay, const Finding *finding, const FindingLocation *location) {
    const Outline *outline = replay_outline(replay);
    int near = outline->ticks - 1;
    int found = -1;
    Trace trace = {0};
    for (int step = 1; step <= outline->statements.count && found < 0; step++) {
        const Statement *statement = &outline->statements.items[step - 1];
        if (statement->place.line != location->line ||
            (finding->kind < FINDING_DEADLOCK && statement->after.barriers != finding->barriers))
            continue;
        if (!location->access && finding->kind < FINDING_DEADLOCK) // its first run is at fault
            found = outline_ticks(outline, GRAIN_STATEMENT, step).to - 1;
        Ticks ticks = outline_ticks(outline, GRAIN_STATEMENT, step);
        near = ticks.to - 1;
        if (!location->access)
            continue;
        trace_record(&trace, replay, ticks, location->thread);
        for (int i = 0; i < trace.accesses.count && found < 0; i++)
            if (is_the_access(replay, &trace.accesses.items[i], finding, location))
                found = trace.accesses.items[i].tick;
    }
    trace_free(&trace);
    return found < 0 ? near : found;
}
