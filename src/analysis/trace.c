#include "analysis/trace.h"

#include "analysis/counters.h"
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
    const Turn *turn = &trace->last;
    int thread = turn->warp->index * WARP_SIZE + sim_first_lane(turn->lanes);
    const SimOp *op = turn->op;
    for (int depth = 0; op && depth < MOST_CALLERS;
         depth++, op = variables_caller(turn->warp->block, thread, op)) {
        TracedLine *line = line_of(trace, op->place);
        if (line)
            line->does_work = true;
    }
}

static void note_turn(void *self, int tick, const Turn *turn) {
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

static void add_touch(Trace *trace, Touch touch) {
    touch.tick = trace->tick;
    if (trace->touches.count < TRACE_MOST_TOUCHES ||
        (touch.thread == trace->thread && trace->touches.count < 2 * TRACE_MOST_TOUCHES))
        *ARRAY_PUSH(&trace->touches) = touch;
}

static void note_copy(Trace *trace, Origin origin) {
    for (int i = trace->touches.count - 1; i >= 0; i--) {
        Touch *load = &trace->touches.items[i];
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
static Touch touch_of(const Trace *trace, const SimAccess *access, int lane) {
    Touch touch = {access->op, sim_access_region(access, lane), access->offsets[lane],
                   .thread = (int16_t)(access->warp->index * WARP_SIZE + lane)};
    if (touch.region->space == PTX_SPACE_SHARED)
        trace_find_shared(trace->replay, touch.region->name, &touch.region, &touch.offset);
    return touch;
}

static void note_element(Trace *trace, const SimAccess *access, int lane, uint32_t byte,
                         uint32_t bytes) {
    const SimOp *op = access->op;
    Touch touch = touch_of(trace, access, lane);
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
    add_touch(trace, (Touch){fault->op, region, fault->offset, .thread = (int16_t)fault->thread,
                             .is_bad = true});
}

void trace_record(Trace *trace, Replay *replay, Ticks ticks, int thread) {
    *trace = (Trace){trace->touches, trace->lines, .thread = thread, .replay = replay};
    trace->touches.count = trace->lines.count = 0;
    replay_seek(replay, ticks.from);
    trace->before = variables_of(replay_block(replay), thread);
    trace->live_before = trace_tally_threads(replay_block(replay)).live;
    replay_watch(replay, ticks, (ReplayWatcher){trace, note_turn, note_access, note_bad_access});
    trace->after = variables_of(replay_block(replay), thread);
}

void trace_free(Trace *trace) {
    free(trace->touches.items);
    free(trace->lines.items);
    *trace = (Trace){0};
}

int trace_threads(const Trace *trace) {
    SimLanes acted[COUNT_OF(trace->ran)] = {0};
    for (const Touch *it = trace->touches.items; it < trace->touches.items + trace->touches.count;
         it++)
        acted[it->thread / WARP_SIZE] |= 1U << it->thread % WARP_SIZE;
    const TracedLine *line = line_of(trace, trace->last.op->place);
    int count = 0;
    for (int i = 0; i < COUNT_OF(acted); i++)
        count += sim_lane_count(trace->touches.count ? acted[i] : line->ran[i]);
    return count;
}

WarpRequest trace_request(const Trace *trace, const Touch *touch) {
    const Touch *first = touch, *end = trace->touches.items + trace->touches.count;
    while (first > trace->touches.items && first[-1].tick == touch->tick)
        first--;
    SimAccess access = {touch->op};
    for (const Touch *it = first; it < end && it->tick == touch->tick; it++) {
        if (it->follows)
            continue;
        int lane = it->thread % WARP_SIZE;
        access.lanes |= (SimLanes)!it->is_bad << lane;
        access.regions[lane] = it->region;
        access.offsets[lane] = (uint32_t)it->offset;
    }
    return request_of(&access, touch->region->space);
}

static bool is_the_access(const Replay *replay, const Touch *touch, const Finding *finding,
                          const Party *party) {
    const SimRegion *shown = NULL;
    int64_t offset = finding->element.offset;
    if (finding->element.space == PTX_SPACE_SHARED && !touch->is_bad)
        trace_find_shared(replay, finding->element.array, &shown, &offset);
    const char *array = touch->region ? touch->region->name : NULL,
               *wanted = shown ? shown->name : finding->element.array;
    return touch->thread == party->thread && touch->op->access == party->access &&
           touch->offset == offset &&
           (array && wanted ? strcmp(array, wanted) == 0 : array == wanted);
}

int trace_locate(Replay *replay, const Finding *finding, const Party *party) {
    const Outline *outline = replay_outline(replay);
    int near = outline->ticks - 1, found = -1;
    Trace trace = {0};
    for (int step = 1; step <= outline->statements.count && found < 0; step++) {
        const Statement *statement = &outline->statements.items[step - 1];
        if (statement->place.line != party->line ||
            (finding->kind < FINDING_DEADLOCK && statement->after.barriers != finding->barriers))
            continue;
        if (!party->access && finding->kind < FINDING_DEADLOCK) // its first run is at fault
            found = outline_ticks(outline, GRAIN_STATEMENT, step).to - 1;
        Ticks ticks = outline_ticks(outline, GRAIN_STATEMENT, step);
        near = ticks.to - 1;
        if (!party->access)
            continue;
        trace_record(&trace, replay, ticks, party->thread);
        for (int i = 0; i < trace.touches.count && found < 0; i++)
            if (is_the_access(replay, &trace.touches.items[i], finding, party))
                found = trace.touches.items[i].tick;
    }
    trace_free(&trace);
    return found < 0 ? near : found;
}
