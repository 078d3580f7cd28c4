#include "queries/focus.h"

#include "queries/check.h"

#include <stdlib.h>

static bool heat_inputs(Heat *heat, const SimInstance *instance, Error *error) {
    const Plan *plan = &instance->run.plan;
    for (int i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].writer < plan_main_index(plan) &&
            !heat_add(heat, instance->regions[i], plan->buffers[i].size.x, error))
            return false;
    return true;
}

static bool find_focus(const Query *query, void *answer, Error *error) {
    Focus *focus = answer;
    return (focus->instance = instance_open(query->devices->simulator, &query->key.settings,
                                            KERNEL_DEBUG, true, query->cancel, error)) &&
           (focus->replay = replay_open(&focus->instance->launch, query->key.about.block, error)) &&
           heat_inputs(&focus->heat, focus->instance, error);
}

static void release_focus(void *answer) {
    Focus *focus = answer;
    for (int i = 0; i < FOCUS_MOST_FIRSTS; i++)
        trace_free(&focus->firsts[i].trace);
    heat_free(&focus->heat);
    replay_close(focus->replay);
    instance_close(focus->instance);
}

const QueryKind focus_query = {sizeof(Focus), find_focus, release_focus, QUERY_URGENT,
                               .most_kept = 3};

const Trace *focus_first(Focus *focus, unsigned does) {
    int slot = 0;
    while (slot + 1 < FOCUS_MOST_FIRSTS && focus->firsts[slot].does &&
           focus->firsts[slot].does != does)
        slot++;
    const Outline *outline = replay_outline(focus->replay);
    for (int i = 0; focus->firsts[slot].does != does && i < outline->statements.count; i++)
        if ((outline->statements.items[i].does & does) == does) {
            trace_record(&focus->firsts[slot].trace, focus->replay,
                         outline_ticks(outline, GRAIN_STATEMENT, i + 1), 0);
            focus->firsts[slot].does = does;
        }
    return focus->firsts[slot].does == does ? &focus->firsts[slot].trace : NULL;
}

void focus_heat_to(Focus *focus, int tick) {
    focus->heat.change = tick > focus->heated_to ? 1 : -1;
    if (tick != focus->heated_to)
        replay_watch(focus->replay,
                     (Ticks){MIN(tick, focus->heated_to), MAX(tick, focus->heated_to)},
                     (ReplayWatcher){&focus->heat, .access = heat_note});
    focus->heated_to = tick;
}

typedef struct {
    const Focus *focus;
    Provenance *provenance;
} Tracker;

static void track_turn(void *self, int tick, const Turn *turn) {
    (void)tick;
    ((Tracker *)self)->provenance->line = turn->op->place.line;
}

static void track_read(void *self, const SimAccess *access) {
    const Tracker *tracker = self;
    Provenance *provenance = tracker->provenance;
    int lane = provenance->thread % WARP_SIZE;
    if (access->op->access != SIM_LOAD || access->warp->index != provenance->thread / WARP_SIZE ||
        !(access->lanes >> lane & 1))
        return;
    Origin origin = {ORIGIN_COPY, access->offsets[lane], sim_access_region(access, lane)};
    bool is_shared = origin.region->space == PTX_SPACE_SHARED;
    provenance->global_reads += origin.region->space == PTX_SPACE_GLOBAL;
    provenance->shared_reads += is_shared;
    if (is_shared)
        origin = origins_at(replay_origins(tracker->focus->replay), origin.region, origin.offset);
    int buffer = origin.kind == ORIGIN_COPY
                     ? instance_buffer_of(tracker->focus->instance, origin.region)
                     : -1;
    // A global load from an array that is staged in shared memory is only a copy for the block, so
    // it does not count as a source of this thread's output.
    bool is_staged = false;
    const SimBlock *block = access->warp->block;
    for (int i = 0; !is_shared && i < block->launch->linked->variables.count; i++)
        is_staged |=
            replay_source_of(tracker->focus->replay, &block->variables[i]) == origin.region;
    if (buffer >= 0 && !is_staged)
        *ARRAY_PUSH(&provenance->sources) =
            (Source){buffer, origin.offset / (uint32_t)origin.region->shape.bytes};
}

static void track(const Focus *focus, LaunchThread about, Provenance *provenance) {
    const SimInstance *instance = focus->instance;
    int output = plan_output(&instance->run.plan), tick;
    const PlanBuffer *buffer = &instance->run.plan.buffers[output];
    Dim3 cell = launch_cell_of(&instance->main_launch, about);
    provenance->is_written =
        cell.x < buffer->size.x && cell.y < buffer->size.y && cell.z < buffer->size.z &&
        replay_writer_of(focus->replay,
                         instance->regions[output]->bytes +
                             dim3_linear(cell, buffer->size) * buffer->cell_bytes,
                         &tick, &provenance->thread);
    if (provenance->is_written)
        replay_watch(focus->replay, (Ticks){0, tick + 1},
                     (ReplayWatcher){&(Tracker){focus, provenance}, track_turn, track_read});
}

static bool find_provenance(const Query *query, void *answer, Error *error) {
    Focus focus = {0};
    bool fine = find_focus(query, &focus, error);
    if (fine)
        track(&focus, query->key.about, answer);
    release_focus(&focus);
    return fine;
}

static void release_provenance(void *answer) {
    free(((Provenance *)answer)->sources.items);
}

const QueryKind provenance_query = {sizeof(Provenance), find_provenance, release_provenance,
                                    QUERY_URGENT, .most_kept = 8};

static bool find_heat(const Query *query, void *answer, Error *error) {
    LaunchHeat *whole = answer;
    if (check_quick_sample(&query->key.settings))
        return true;
    whole->instance = instance_open(query->devices->simulator, &query->key.settings,
                                    KERNEL_OPTIMISED, false, query->cancel, error);
    if (!whole->instance || !heat_inputs(&whole->heat, whole->instance, error))
        return false;
    SimLaunch launch = whole->instance->launch;
    launch.observer =
        &(SimObserver){&whole->heat, .access = heat_note, .bad_access = sim_drop_bad_access};
    launch.cores = 1;
    SimFault fault = sim_launch(&launch);
    return !fault.kind || sim_fault_error(&fault, launch.linked, error);
}

static void release_heat(void *answer) {
    LaunchHeat *whole = answer;
    heat_free(&whole->heat);
    instance_close(whole->instance);
}

const QueryKind heat_query = {sizeof(LaunchHeat), find_heat, release_heat, .most_kept = 4};
