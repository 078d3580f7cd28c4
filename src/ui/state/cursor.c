// The *cursor* is where the user stands in a launch: a selected thread, and a step of its block's
// run. This file says what it is on. The state holds only a *cell* (a thread's place in the
// output), and not a thread or a block, so that the selection stays in the same place when the
// block's size changes. The thread is worked out from the plan each time. The cursor's moves are in
// moves.c.
//
// `shown` is the part of the state for the scene (a subject such as matmul) that is on the screen.
// A *plan* lists buffers and launches: the *main* launch, which is shown, and those that fill its
// inputs or finish its work. A *tick* is one instruction of one warp, and a run's *outline* groups
// its ticks into *stretches*, which are the steps of the largest size.
#include "ui/state/cursor.h"

static Dim3 selected_cell(const SceneState *shown, const Settings *settings) {
    if (shown->pointing != POINT_DEFAULT)
        return shown->point;

    const Scene *scene = settings->scene;
    Dim3 cell = scene->default_cell ? scene->default_cell(settings) : (Dim3){0};
    cell.z = MAX(cell.z, shown->first_layer);
    return cell;
}

// Returns the selected cell's thread. Its block is -1 if the grid is too small to cover the cell.
static LaunchThread selected_thread(const SceneState *shown, const Settings *settings) {
    Plan plan = settings_plan(settings);
    const Launch *launch = plan_main_launch(&plan);
    Dim3 cell = selected_cell(shown, settings);
    Dim3 extent = launch_extent(launch);
    bool is_covered = cell.x < extent.x && cell.y < extent.y && cell.z < extent.z;
    return is_covered ? launch_thread_at(launch, cell) : (LaunchThread){.block = -1};
}

Dim3 cursor_cell(const SceneState *shown) {
    return selected_cell(shown, &shown->settings);
}

LaunchThread cursor_thread(const SceneState *shown) {
    return selected_thread(shown, &shown->settings);
}

void cursor_select(SceneState *shown, LaunchThread thread) {
    Settings correct = settings_without_bug(&shown->settings);
    Plan plan = settings_plan(&correct);
    shown->point = launch_cell_of(plan_main_launch(&plan), thread);
    shown->pointing = POINT_PINNED;
}

// Asks for the replay of the selected block, which can be moved to any step. Returns NULL until it
// is ready, or if there is no such block.
Focus *cursor_focus(const SceneState *shown, const Settings *settings, Scheduler *queries,
                    const Error **failure) {
    static const Error no_block = {
        .code = ERROR_NOT_APPLICABLE,
        .message = "the grid has no block for this cell",
    };
    Settings asked = settings_timed_if_drifting(settings);
    int64_t block = selected_thread(shown, &asked).block;
    if (block >= 0)
        return focus_ask(queries, &asked, block, shown->warp_order, failure);

    if (failure)
        *failure = &no_block;
    return NULL;
}

// Whether the element to explain is in one of the launch's buffers, and not in a block's own
// memory.
bool cursor_element_is_global(const SceneState *shown) {
    Plan plan = settings_plan(&shown->settings);
    return plan_find_buffer(&plan, shown->element.array) >= 0;
}

// Asks what the chosen element was made from, or with no element an output of the selected thread.
// Returns NULL until that is known.
const Explained *cursor_explained(const SceneState *shown, Scheduler *queries,
                                  const Error **failure) {
    // While another launch is being captured, the element is one of that launch's.
    if (shown->wanted_launch)
        return NULL;

    Settings asked = settings_timed_if_drifting(&shown->settings);
    if (shown->element.count) {
        // An element of a buffer has the same explanation whichever block is in focus.
        int64_t block = cursor_element_is_global(shown) ? 0 : cursor_thread(shown).block;
        return explain_ask_element(queries, &asked, &shown->element, block, failure);
    }

    const Scene *scene = shown->settings.scene;
    bool is_scenes_choice = shown->pointing == POINT_DEFAULT && scene->default_explained;
    LaunchThread thread =
        is_scenes_choice ? scene->default_explained(&shown->settings) : cursor_thread(shown);
    return explain_ask_output(queries, &asked, thread, is_scenes_choice, failure);
}

// Returns a tick's place on the timeline, from 0 to 1. Every stretch has the same length there.
double cursor_place_of(const Outline *outline, int tick) {
    int stretch = outline_step_at(outline, GRAIN_PHASE, tick);
    Ticks ticks = outline_ticks(outline, GRAIN_PHASE, stretch);
    double part_done = (double)(tick - ticks.from) / (ticks.to - ticks.from);
    return (stretch - 1 + part_done) / outline->stretches.count;
}

// This is the inverse of cursor_place_of.
int cursor_tick_at(const Outline *outline, double place) {
    double in_stretches = place * outline->stretches.count;
    int stretches_done = MIN((int)in_stretches, outline->stretches.count - 1);
    double part_done = in_stretches - stretches_done;
    Ticks ticks = outline_ticks(outline, GRAIN_PHASE, stretches_done + 1);
    return MIN(ticks.from + (int)(part_done * (ticks.to - ticks.from)), ticks.to - 1);
}
