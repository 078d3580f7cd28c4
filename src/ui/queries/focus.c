#include "ui/queries/focus.h"

#include "ui/queries/check.h"

#include <stdlib.h>

static bool heat_inputs(Heat *heat, const SimInstance *instance, Error *error) {
    const Plan *plan = &instance->run.plan;
    for (int i = 0; i < plan->buffer_count; i++)
        if (plan_is_input(plan, i) &&
            !heat_add(heat, instance->regions[i], plan->buffers[i].size.x, error))
            return false;
    return true;
}

static bool find_focus(const Query *query, void *answer, Error *error) {
    Focus *focus = answer;
    return (focus->instance = query_open_instance(query, KERNEL_DEBUG, error)) &&
           (focus->replay = replay_open(&focus->instance->launch, query->key.about.block,
                                        (WarpOrder)query->key.numbers[0], error)) &&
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

const QueryKind focus_query = {.size = sizeof(Focus),
                               .find = find_focus,
                               .release = release_focus,
                               .pace = QUERY_URGENT,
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
        replay_watch(
            focus->replay,
            (Ticks){.from = MIN(tick, focus->heated_to), .to = MAX(tick, focus->heated_to)},
            (ReplayWatcher){.self = &focus->heat, .access = heat_note});
    focus->heated_to = tick;
}

static bool find_heat(const Query *query, void *answer, Error *error) {
    LaunchHeat *whole = answer;
    if (check_quick_sample(&query->key.settings))
        return true;
    InstanceJob job = {
        .simulator = query->devices->simulator, .form = KERNEL_OPTIMISED, .cancel = query->cancel};
    whole->instance = settings_open_instance(&query->key.settings, job, error);
    if (!whole->instance || !heat_inputs(&whole->heat, whole->instance, error))
        return false;
    SimLaunch launch = whole->instance->launch;
    launch.observer = &(SimObserver){
        .self = &whole->heat, .access = heat_note, .bad_access = sim_drop_bad_access};
    launch.cores = 1;
    SimFault fault = sim_launch(&launch);
    return !fault.kind || sim_fault_error(&fault, launch.linked, error);
}

static void release_heat(void *answer) {
    LaunchHeat *whole = answer;
    heat_free(&whole->heat);
    instance_close(whole->instance);
}

const QueryKind heat_query = {
    .size = sizeof(LaunchHeat), .find = find_heat, .release = release_heat, .most_kept = 4};
