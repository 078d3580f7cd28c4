#include "ui/state/element_moves.h"

#include "ui/state/cursor.h"

static bool is_by_main_launch(const Explained *explained) {
    const Plan *plan = &explained->instance->run.plan;
    return explained->buffer < 0 ||
           plan->buffers[explained->buffer].writer <= plan_main_index(plan);
}

void element_settle(SceneState *shown, Scheduler *queries) {
    bool needs_one = !shown->element.count && shown->view->steps == STEPS_NONE;
    const Explained *explained =
        shown->view->follows_element && (needs_one || cursor_element_is_global(shown))
            ? cursor_explained(shown, queries, NULL)
            : NULL;
    if (explained && needs_one)
        shown->element = element_ref_of(explained->element.array, explained->element.shape,
                                        explained->index, ELEMENT_LAST_VALUE);
    if (explained && explained->is_written && is_by_main_launch(explained))
        cursor_select(shown, (LaunchThread){.block = explained->explanation.block,
                                            .thread = explained->explanation.thread});
}

// Goes on with the same cell in the launch that wrote its buffer before.
static bool go_to_earlier_launch(SceneState *shown, const Explained *explained, Error *error) {
    EarlierWriter earlier = explained_earlier(explained);
    if (!earlier.launch)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "no launch that can be shown wrote this value");
    shown->wanted_launch = earlier.launch;
    shown->element =
        element_ref_of(earlier.name, (PtxShape){0}, explained->index, ELEMENT_LAST_VALUE);
    return true;
}

// The last store to a buffer is in the replay's log. Any other is found as a finding's access is.
static int tick_of_store(const SceneState *shown, const Focus *focus, const Explained *explained) {
    const Explanation *explanation = &explained->explanation;
    int tick;
    int thread;
    if (explained->buffer >= 0 && shown->element.nth == ELEMENT_LAST_VALUE &&
        replay_writer_of(focus->replay,
                         focus->instance->regions[explained->buffer]->bytes +
                             explained->element.offset,
                         &tick, &thread))
        return tick;
    Finding store = {.kind = FINDING_SHARED_RACE,
                     .barriers = explanation->barriers,
                     .element = explained->element};
    store.location.line = explanation->store->place.line;
    store.location.thread = explanation->thread;
    store.location.access = explanation->store->access;
    if (explained->shared >= 0) {
        store.element.array = explanation->contents.arrays.list[explained->shared].variable;
        store.element.offset += explanation->contents.arrays.list[explained->shared].start;
    }
    return trace_locate(focus->replay, &store, &store.location);
}

bool element_go_to_writer(State *state, Scheduler *queries, Move move) {
    SceneState *shown = state_scene(state);
    const Error *failure = NULL;
    const Explained *explained = cursor_explained(shown, queries, &failure);
    Error error = {0};
    if (!explained && !failure)
        return false;
    if (!explained) {
        error = *failure;
    } else if (!explained->is_written) {
        go_to_earlier_launch(shown, explained, &error);
    } else if (move.kind == MOVE_TO_WRITER && !is_by_main_launch(explained)) {
        error_set(&error, ERROR_NOT_APPLICABLE,
                  "a later launch writes this, and it cannot be stepped");
    } else if (move.kind == MOVE_TO_WRITER) {
        cursor_select(shown, (LaunchThread){.block = explained->explanation.block,
                                            .thread = explained->explanation.thread});
        const Focus *focus = cursor_focus(shown, &shown->settings, queries, &failure);
        if (!focus)
            return failure;
        shown->view = move.view;
        shown->cursor.grain = GRAIN_STATEMENT;
        shown->cursor.step = outline_step_at(replay_outline(focus->replay), GRAIN_STATEMENT,
                                             tick_of_store(shown, focus, explained));
    }
    if (error.code && move.kind == MOVE_TO_WRITER)
        state->notice = text_format("No change: %s.", error.message);
    return true;
}
