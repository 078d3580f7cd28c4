#include "ui/state/cursor.h"

#include "analysis/replay/trace.h"
#include "ui/queries/check.h"
#include "ui/state/element_moves.h"

#include <stdlib.h>

bool cursor_queue(SceneState *shown, MoveKind kind, int amount, Error *error) {
    StepCursor *cursor = &shown->cursor;
    Move *last = cursor->move_count ? &cursor->moves[cursor->move_count - 1] : NULL;
    bool repeats = last && last->kind == kind && last->view == shown->view;
    if (repeats && kind == MOVE_BY && (last->amount > 0) == (amount > 0))
        last->amount += amount;
    else if (repeats && kind == MOVE_TO_PLACE)
        last->amount = amount;
    else if (cursor->move_count == MOST_MOVES)
        return error_set(error, ERROR_OVER_LIMIT, "%d moves are waiting for the block to be run",
                         MOST_MOVES);
    else
        cursor->moves[cursor->move_count++] =
            (Move){.kind = kind, .amount = amount, .view = shown->view};
    cursor->missed_line = 0;
    if (kind != MOVE_TO_FINDING)
        cursor->finding = 0;
    return true;
}

Dim3 cursor_cell(const SceneState *shown) {
    const Scene *scene = shown->settings.scene;
    Dim3 default_cell = scene->default_cell ? scene->default_cell(&shown->settings) : (Dim3){0};
    default_cell.z = MAX(default_cell.z, shown->first_layer);
    return shown->pointing == POINT_DEFAULT ? default_cell : shown->point;
}

// The block is -1 if no block covers the cell, which happens when the grid is too small.
LaunchThread cursor_thread(const SceneState *shown) {
    Plan plan = settings_plan(&shown->settings);
    const Launch *launch = plan_main_launch(&plan);
    Dim3 cell = cursor_cell(shown);
    Dim3 covered = launch_extent(launch);
    return cell.x < covered.x && cell.y < covered.y && cell.z < covered.z
               ? launch_thread_at(launch, cell)
               : (LaunchThread){.block = -1};
}

Focus *cursor_focus(const SceneState *shown, const Settings *settings, Scheduler *queries,
                    const Error **failure) {
    static const Error none = {.code = ERROR_NOT_APPLICABLE,
                               .message = "the grid has no block for this cell"};
    SceneState asked = *shown;
    asked.settings = settings->scene->drifts ? *settings : settings_at_time_zero(settings);
    int64_t block = cursor_thread(&asked).block;
    if (block < 0 && failure)
        *failure = &none;
    return block < 0 ? NULL
                     : query_ask_key(queries, &focus_query,
                                     &(QueryKey){.settings = asked.settings,
                                                 .about = {.block = block},
                                                 .numbers = {shown->warp_order}},
                                     failure);
}

bool cursor_element_is_global(const SceneState *shown) {
    Plan plan = settings_plan(&shown->settings);
    return plan_find_buffer(&plan, shown->element.array) >= 0;
}

const Explained *cursor_explained(const SceneState *shown, Scheduler *queries,
                                  const Error **failure) {
    const Settings *settings = &shown->settings;
    if (shown->wanted_launch)
        return NULL; // the element is the next launch's
    QueryKey key = {.settings =
                        settings->scene->drifts ? *settings : settings_at_time_zero(settings),
                    .element = shown->element};
    if (!cursor_element_is_global(shown))
        key.about = cursor_thread(shown);
    if (shown->element.count)
        key.about.thread = 0;
    else if (shown->pointing == POINT_DEFAULT && settings->scene->default_explained)
        key = (QueryKey){.settings = key.settings,
                         .about = settings->scene->default_explained(settings),
                         .numbers = {1}};
    return query_ask_key(queries, &explain_query, &key, failure);
}

void cursor_select(SceneState *shown, LaunchThread thread) {
    Settings correct = settings_without_bug(&shown->settings);
    Plan plan = settings_plan(&correct);
    shown->point = launch_cell_of(plan_main_launch(&plan), thread);
    shown->pointing = POINT_PINNED;
}

double cursor_place_of(const Outline *outline, int tick) {
    int stretch = outline_step_at(outline, GRAIN_PHASE, tick);
    Ticks ticks = outline_ticks(outline, GRAIN_PHASE, stretch);
    return (stretch - 1 + (double)(tick - ticks.from) / (ticks.to - ticks.from)) /
           outline->stretches.count;
}

static int tick_at_place(const Outline *outline, int place) {
    double along = (double)place / PLACES * outline->stretches.count;
    int stretch = MIN((int)along, outline->stretches.count - 1);
    Ticks ticks = outline_ticks(outline, GRAIN_PHASE, stretch + 1);
    return MIN(ticks.from + (int)((along - stretch) * (ticks.to - ticks.from)), ticks.to - 1);
}

static void say_end(State *state, bool is_last) {
    if (!state->is_playing)
        state->notice = text_format("No change: this is the %s step.", is_last ? "last" : "first");
    state->is_playing = false;
}

static void go_to(State *state, int *step, int64_t wanted, int first, int last) {
    if (CLAMP(wanted, first, last) == *step && wanted != *step)
        say_end(state, wanted > last);
    *step = (int)CLAMP(wanted, first, last);
}

// Returns the nearest step that accesses memory, searching from `step` forwards (`way` is 1) or
// backwards (-1). Returns 0 if there is none.
static int find_access(Replay *replay, Grain grain, int step, int way) {
    const Outline *outline = replay_outline(replay);
    if (step < 1 || step > outline_steps(outline, grain))
        return 0;
    int found = 0;
    int tick = outline_ticks(outline, grain, step).from;
    Trace trace = {0};
    for (int at = outline_step_at(outline, GRAIN_STATEMENT, tick);
         !found && at >= 1 && at <= outline->statements.count; at += way) {
        if (!(outline->statements.items[at - 1].does & DOES_ACCESS))
            continue;
        found = grain == GRAIN_STATEMENT ? at : 0;
        if (!found)
            trace_record(&trace, replay, outline_ticks(outline, GRAIN_STATEMENT, at), 0);
        for (int i = 0; !found && i < trace.accesses.count; i++) {
            const TracedAccess *touch =
                &trace.accesses.items[way > 0 ? i : trace.accesses.count - 1 - i];
            found = (touch->tick - tick) * way >= 0 &&
                            (touch->is_bad || touch->region->space != PTX_SPACE_CONST)
                        ? touch->tick + 1
                        : 0;
        }
    }
    trace_free(&trace);
    return found;
}

// Moves the cursor to a step that accesses memory, because a view of accesses can show no other.
static void rest_on_access(StepCursor *cursor, Replay *replay) {
    const Outline *outline = replay_outline(replay);
    if (cursor->grain == GRAIN_PHASE) {
        cursor->step = outline_step_at(outline, GRAIN_STATEMENT,
                                       outline_ticks(outline, GRAIN_PHASE, cursor->step).from);
        cursor->grain = GRAIN_STATEMENT;
    }
    int step = find_access(replay, cursor->grain, cursor->step, 1);
    step = step ? step : find_access(replay, cursor->grain, cursor->step, -1);
    cursor->step = step ? step : cursor->step;
}

static void move_by_accesses(State *state, Replay *replay, int amount) {
    StepCursor *cursor = &state_scene(state)->cursor;
    for (int way = amount > 0 ? 1 : -1; amount; amount -= way) {
        int step = find_access(replay, cursor->grain, cursor->step + way, way);
        if (!step) {
            say_end(state, way > 0);
            return;
        }
        cursor->step = step;
    }
}

// Changes the step size. A smaller step starts where the larger one did, so that stepping on shows
// the parts of the larger one.
static void change_grain(State *state, const Outline *outline, Move move) {
    StepCursor *cursor = &state_scene(state)->cursor;
    int grain = (int)cursor->grain + move.amount;
    if (grain >= GRAIN_COUNT ||
        grain < (move.view->steps == STEPS_OF_ACCESSES ? GRAIN_STATEMENT : GRAIN_PHASE)) {
        state->notice = text_format("No change: this is the %s step.",
                                    move.amount > 0 ? "smallest" : "largest");
        return;
    }
    cursor->step = outline_step_at(outline, (Grain)grain,
                                   outline_ticks(outline, cursor->grain, cursor->step).from);
    cursor->grain = (Grain)grain;
}

// Goes to the next statement on a line, and round to the start if there is no later one. A negative
// line is looked for from the present step on.
static void move_to_line(StepCursor *cursor, const Outline *outline, int line) {
    Ticks now = outline_ticks(outline, cursor->grain, cursor->step);
    int count = outline->statements.count;
    int first = outline_step_at(outline, GRAIN_STATEMENT, now.from) -
                (line < 0 || cursor->grain == GRAIN_PHASE);
    cursor->missed_line = abs(line);
    for (int i = 0; i < count && cursor->missed_line; i++)
        if (outline->statements.items[(first + i) % count].place.line == abs(line)) {
            cursor->grain = GRAIN_STATEMENT;
            cursor->step = (first + i) % count + 1;
            cursor->missed_line = 0;
        }
}

static bool move_in_block(State *state, Scheduler *queries, Move move) {
    SceneState *shown = state_scene(state);
    StepCursor *cursor = &shown->cursor;
    const Error *failure = NULL;
    Focus *focus = cursor_focus(shown, &shown->settings, queries, &failure);
    if (!focus)
        return failure;
    const Outline *outline = replay_outline(focus->replay);
    cursor->step = CLAMP(cursor->step, 1, outline_steps(outline, cursor->grain));
    if (move.view->steps == STEPS_OF_ACCESSES)
        rest_on_access(cursor, focus->replay);
    int last = outline_steps(outline, cursor->grain);
    if (move.kind == MOVE_BY && move.view->steps == STEPS_OF_ACCESSES)
        move_by_accesses(state, focus->replay, move.amount);
    else if (move.kind == MOVE_BY)
        go_to(state, &cursor->step, (int64_t)cursor->step + move.amount, 1, last);
    else if (move.kind == MOVE_TO_PLACE)
        cursor->step = outline_step_at(outline, cursor->grain, tick_at_place(outline, move.amount));
    else if (move.kind == MOVE_REWIND && cursor->step == last)
        cursor->step = 1;
    else if (move.kind == MOVE_GRAIN)
        change_grain(state, outline, move);
    else if (move.kind == MOVE_TO_LINE)
        move_to_line(cursor, outline, move.amount);
    return true;
}

static bool move_by_number(State *state, Scheduler *queries, Move move) {
    int *step = &state_scene(state)->cursor.numbered_step;
    if (move.kind == MOVE_NOWHERE && *step == 0)
        return true;
    int last = move.view->last_step(state_scene(state), queries);
    if (last < 0)
        return last != LAST_STEP_PENDING;
    *step = MIN(*step, last);
    if (move.kind == MOVE_BY)
        go_to(state, step, (int64_t)*step + move.amount, 0, last);
    else if (move.kind == MOVE_TO_PLACE)
        *step = (int)(((int64_t)move.amount * last + PLACES / 2) / PLACES);
    else if (move.kind == MOVE_REWIND && *step == last)
        *step = 0;
    return true;
}

static bool move_to_finding(State *state, Scheduler *queries, int number) {
    SceneState *shown = state_scene(state);
    StepCursor *cursor = &shown->cursor;
    const Error *failure = NULL;
    const Check *check = query_ask(queries, &check_query, &shown->settings, &failure);
    if (!check)
        return failure;
    const Findings *findings = &check->inspection.findings;
    const Finding *finding =
        findings->count ? &findings->items[(number - 1) % findings->count] : NULL;
    if (cursor->finding == number)
        cursor->finding = finding ? (int)(finding - findings->items) + 1 : 1;
    // A wrong result or an error in host code has no step to go to, so the result view shows it.
    if (!finding || finding->kind == FINDING_WRONG_RESULT || finding_is_on_host(finding)) {
        shown->view = cursor->move_count == 1 ? &result_view : shown->view;
        return true;
    }
    shown->point =
        launch_cell_of(&check->launch, (LaunchThread){.block = finding->location.block,
                                                      .thread = finding->location.thread});
    shown->pointing = POINT_PINNED;
    Focus *focus = cursor_focus(shown, &shown->settings, queries, &failure);
    if (!focus)
        return failure;
    int tick = trace_locate(focus->replay, finding, &finding->location);
    cursor->grain = GRAIN_STATEMENT;
    cursor->step = outline_step_at(replay_outline(focus->replay), GRAIN_STATEMENT, tick);
    return true;
}

// Returns false if the move has to wait for a query.
static bool make_move(State *state, Scheduler *queries, Move move) {
    if (move.kind == MOVE_TO_FINDING)
        return move_to_finding(state, queries, move.amount);
    if (move.kind == MOVE_TO_WRITER || move.kind == MOVE_TO_SOURCE)
        return element_go_to_writer(state, queries, move);
    if (move.view->steps == STEPS_NUMBERED)
        return move_by_number(state, queries, move);
    return !view_steps_a_block(move.view) || move_in_block(state, queries, move);
}

void cursor_settle(State *state, Scheduler *queries) {
    SceneState *shown = state_scene(state);
    StepCursor *cursor = &shown->cursor;
    element_settle(shown, queries);
    while (cursor->move_count && make_move(state, queries, cursor->moves[0]))
        memmove(cursor->moves, cursor->moves + 1, (size_t)--cursor->move_count * sizeof(Move));
    if (cursor->move_count == 0)
        make_move(state, queries, (Move){.kind = MOVE_NOWHERE, .amount = 0, .view = shown->view});
}
