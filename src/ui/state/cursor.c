// Says what the cursor is on. The state holds only a cell, and not a thread or a block, so that the
// selection stays in the same place when the block's size changes. The thread is worked out from
// the plan each time. The cursor's moves are in moves.c.
#include "ui/state/cursor.h"

static Dim3 selected_cell(const SceneState *shown, const Settings *settings) {
    if (shown->pointing != POINT_DEFAULT)
        return shown->point;

    const Scene *scene = settings->scene;
    Dim3 cell = scene->default_cell ? scene->default_cell(settings) : (Dim3){0};
    cell.z = MAX(cell.z, shown->first_layer);
    return cell;
}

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

bool cursor_element_is_global(const SceneState *shown) {
    Plan plan = settings_plan(&shown->settings);
    return plan_find_buffer(&plan, shown->element.array) >= 0;
}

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

double cursor_place_of(const Outline *outline, int tick) {
    int stretch = outline_step_at(outline, GRAIN_PHASE, tick);
    Ticks ticks = outline_ticks(outline, GRAIN_PHASE, stretch);
    double part_done = (double)(tick - ticks.from) / (ticks.to - ticks.from);
    return (stretch - 1 + part_done) / outline->stretches.count;
}

int cursor_tick_at(const Outline *outline, double place) {
    double in_stretches = place * outline->stretches.count;
    int stretches_done = MIN((int)in_stretches, outline->stretches.count - 1);
    double part_done = in_stretches - stretches_done;
    Ticks ticks = outline_ticks(outline, GRAIN_PHASE, stretches_done + 1);
    return MIN(ticks.from + (int)(part_done * (ticks.to - ticks.from)), ticks.to - 1);
}
