// A *move* is a queued request to take the user to another step. These moves go to the writer of
// the chosen element of an array. A *replay* is a run of one block that can be moved to any *tick*
// (one instruction of one warp), and a *query* is work that is done in the background.
//
// An explanation says which thread wrote an element, and with which instruction, but not at which
// step. So going to the writer takes two queries: the explanation, and then the replay of that
// thread's block, in which the store is looked up. An input has no writer in this launch, but in a
// user's program an earlier launch may have written it, and the move then asks for that launch.
#include "ui/state/element_moves.h"

#include "ui/state/cursor.h"

// Whether the main launch wrote the element, and not one that follows it.
static bool is_written_by_main_launch(const Explained *explained) {
    const Plan *plan = &explained->instance->run.plan;
    return explained->buffer < 0 ||
           plan->buffers[explained->buffer].writer <= plan_main_index(plan);
}

static void select_writer(SceneState *shown, const Explained *explained) {
    const Explanation *explanation = &explained->explanation;
    LaunchThread writer = {.block = explanation->block, .thread = explanation->thread};
    cursor_select(shown, writer);
}

// In a view that follows the element, selects the thread that wrote it. If such a view has no steps
// and no element, this first chooses an output of the selected thread.
void element_settle(SceneState *shown, Scheduler *queries) {
    if (!shown->view->follows_element)
        return;
    bool needs_element = !shown->element.count && shown->view->steps == STEPS_NONE;
    if (!needs_element && !cursor_element_is_global(shown))
        return;

    const Explained *explained = cursor_explained(shown, queries, NULL);
    if (!explained)
        return;
    if (needs_element)
        shown->element = element_ref_of(explained->element.array, explained->element.shape,
                                        explained->index, ELEMENT_LAST_VALUE);
    if (explained->is_written && is_written_by_main_launch(explained))
        select_writer(shown, explained);
}

// Ends a move that cannot be made. A MOVE_TO_SOURCE comes with a click that has done something else
// already, so it needs no notice.
static MoveStatus give_up(State *state, Move move, const char *why) {
    if (move.kind == MOVE_TO_WRITER)
        state_say_no_change(state, why);
    return MOVE_IS_OVER;
}

// Asks for the launch that wrote an input's buffer, and names the same element in that launch.
static MoveStatus go_to_earlier_launch(State *state, Move move, const Explained *explained) {
    EarlierWriter earlier = explained_earlier(explained);
    if (!earlier.launch)
        return give_up(state, move, "no launch that can be shown wrote this value");

    SceneState *shown = state_scene(state);
    shown->wanted_launch = earlier.launch;
    shown->element =
        element_ref_of(earlier.name, (PtxShape){0}, explained->index, ELEMENT_LAST_VALUE);
    return MOVE_IS_OVER;
}

// Finds the tick of any store. trace_locate can find one side of a race from its line, its thread,
// its element and the barriers before it, so the store is described as if it were one.
static int locate_store(const Focus *focus, const Explained *explained) {
    const Explanation *explanation = &explained->explanation;
    FindingLocation location = {
        .line = explanation->store->place.line,
        .thread = explanation->thread,
        .access = explanation->store->access,
    };
    Finding store = {
        .kind = FINDING_SHARED_RACE,
        .location = location,
        .barriers = explanation->barriers,
        .element = explained->element,
    };

    // A shared array may be only a part of its variable, and a finding names the variable.
    if (explained->shared >= 0) {
        const SharedArray *array = &explanation->contents.arrays.list[explained->shared];
        store.element.array = array->variable;
        store.element.offset += array->start;
    }
    return trace_locate(focus->replay, &store, &store.location);
}

static int tick_of_store(const SceneState *shown, const Focus *focus, const Explained *explained) {
    // The replay has a log of its writes to buffers, which gives the last store at once.
    if (explained->buffer >= 0 && shown->element.nth == ELEMENT_LAST_VALUE) {
        const SimRegion *region = focus->instance->regions[explained->buffer];
        int tick;
        int thread;
        if (replay_writer_of(focus->replay, region->bytes + explained->element.offset, &tick,
                             &thread))
            return tick;
    }
    return locate_store(focus, explained);
}

// Opens the move's view at the statement that stores the element.
static MoveStatus go_to_store(SceneState *shown, Scheduler *queries, Move move,
                              const Explained *explained) {
    select_writer(shown, explained);
    const Error *failure = NULL;
    const Focus *focus = cursor_focus(shown, &shown->settings, queries, &failure);
    if (!focus)
        return move_without_answer(failure);

    int tick = tick_of_store(shown, focus, explained);
    shown->view = move.view;
    shown->cursor.grain = GRAIN_STATEMENT;
    shown->cursor.step = outline_step_at(replay_outline(focus->replay), GRAIN_STATEMENT, tick);
    return MOVE_IS_OVER;
}

// Makes a MOVE_TO_WRITER, which goes to the element's store or to the earlier launch that wrote it,
// or a MOVE_TO_SOURCE, which goes only to an earlier launch.
MoveStatus element_go_to_writer(State *state, Scheduler *queries, Move move) {
    SceneState *shown = state_scene(state);
    const Error *failure = NULL;
    const Explained *explained = cursor_explained(shown, queries, &failure);
    if (!explained)
        return failure ? give_up(state, move, failure->message) : MOVE_MUST_WAIT;

    if (!explained->is_written)
        return go_to_earlier_launch(state, move, explained);
    if (move.kind == MOVE_TO_SOURCE)
        return MOVE_IS_OVER;
    if (!is_written_by_main_launch(explained))
        return give_up(state, move, "a later launch writes this, and it cannot be stepped");
    return go_to_store(shown, queries, move, explained);
}
