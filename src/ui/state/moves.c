// The *cursor* is where the user stands in a launch: a selected thread, and a step of its block's
// run. Keys queue *moves* for it, since the block's steps are known only once a *query* has run it
// in the background. Moves are made strictly in order, so the first that has to wait for a query
// holds up the rest. Keys that are pressed while a block is being replayed thus end at the same
// step as if there had been no wait.
//
// A *finding* is an error or a warning from the checks, such as a race. A move to one is made here.
// The others are in step_moves.c and element_moves.c.
#include "ui/state/cursor.h"

#include "analysis/replay/trace.h"
#include "ui/queries/check.h"
#include "ui/state/element_moves.h"
#include "ui/state/step_moves.h"

// Folds a move into the last one in the queue, if one move can do for both. So a key that is held
// down, or a drag along the timeline, does not fill the queue.
static bool merge_with_last(StepCursor *cursor, Move move) {
    if (cursor->move_count == 0)
        return false;
    Move *last = &cursor->moves[cursor->move_count - 1];
    if (last->kind != move.kind || last->view != move.view)
        return false;

    bool is_same_way = (last->amount > 0) == (move.amount > 0);
    if (move.kind == MOVE_BY && is_same_way) {
        last->amount += move.amount;
        return true;
    }
    if (move.kind == MOVE_TO_PLACE) {
        last->amount = move.amount;
        return true;
    }
    return false;
}

// Queues a move. Fails if too many are waiting.
bool cursor_queue(SceneState *shown, MoveKind kind, int amount, Error *error) {
    StepCursor *cursor = &shown->cursor;
    Move move = {.kind = kind, .amount = amount, .view = shown->view};
    if (!merge_with_last(cursor, move)) {
        if (cursor->move_count == MOST_MOVES)
            return error_set(error, ERROR_OVER_LIMIT,
                             "%d moves are waiting for the block to be run", MOST_MOVES);
        cursor->moves[cursor->move_count++] = move;
    }

    cursor->missed_line = 0;
    if (kind != MOVE_TO_FINDING)
        cursor->finding = 0;
    return true;
}

// Selects the thread of a finding, and goes to the statement at which it happens.
static MoveStatus go_to_finding_step(SceneState *shown, Scheduler *queries, const Launch *launch,
                                     const Finding *finding) {
    LaunchThread thread = {.block = finding->location.block, .thread = finding->location.thread};
    shown->point = launch_cell_of(launch, thread);
    shown->pointing = POINT_PINNED;

    const Error *failure = NULL;
    Focus *focus = cursor_focus(shown, &shown->settings, queries, &failure);
    if (!focus)
        return move_without_answer(failure);

    int tick = trace_locate(focus->replay, finding, &finding->location);
    shown->cursor.grain = GRAIN_STATEMENT;
    shown->cursor.step = outline_step_at(replay_outline(focus->replay), GRAIN_STATEMENT, tick);
    return MOVE_IS_OVER;
}

// Goes to the finding with this number, counting from 1. After the last finding, the numbers wrap
// round.
static MoveStatus move_to_finding(SceneState *shown, Scheduler *queries, int number) {
    const Error *failure = NULL;
    const Check *check = query_ask(queries, &check_query, &shown->settings, &failure);
    if (!check)
        return move_without_answer(failure);

    // The cursor's own number is wrapped too, unless a later key has raised it again.
    const Findings *findings = &check->inspection.findings;
    int index = findings->count ? (number - 1) % findings->count : 0;
    if (shown->cursor.finding == number)
        shown->cursor.finding = index + 1;

    const Finding *finding = findings->count ? &findings->items[index] : NULL;
    if (finding && finding->kind != FINDING_WRONG_RESULT && !finding_is_on_host(finding))
        return go_to_finding_step(shown, queries, &check->launch, finding);

    // A wrong result or an error in host code has no step to go to, so the result view shows it.
    bool is_last_move = shown->cursor.move_count == 1;
    if (is_last_move)
        shown->view = &result_view;
    return MOVE_IS_OVER;
}

static MoveStatus make_move(State *state, Scheduler *queries, Move move) {
    if (move.kind == MOVE_TO_FINDING)
        return move_to_finding(state_scene(state), queries, move.amount);
    if (move.kind == MOVE_TO_WRITER || move.kind == MOVE_TO_SOURCE)
        return element_go_to_writer(state, queries, move);
    if (move.view->steps == STEPS_NUMBERED)
        return step_move_by_number(state, queries, move);
    if (view_steps_a_block(move.view))
        return step_move_in_block(state, queries, move);
    return MOVE_IS_OVER;
}

// Makes the queued moves that can be made now, and asks for the queries that the next one needs.
void cursor_settle(State *state, Scheduler *queries) {
    SceneState *shown = state_scene(state);
    element_settle(shown, queries);

    StepCursor *cursor = &shown->cursor;
    while (cursor->move_count > 0) {
        if (make_move(state, queries, cursor->moves[0]) == MOVE_MUST_WAIT)
            return;
        cursor->move_count--;
        memmove(cursor->moves, cursor->moves + 1, (size_t)cursor->move_count * sizeof(Move));
    }

    // Another block or view may have been chosen, in which the current step does not exist.
    make_move(state, queries, (Move){.kind = MOVE_NOWHERE, .view = shown->view});
}
