// The moves that wait for an element's explanation. cursor_settle makes them.
#pragma once

#include "ui/state/move_status.h"
#include "ui/state/state.h"

// In a view that follows the element, selects the thread that wrote it. If such a view has no steps
// and no element, this first chooses an output of the selected thread.
void element_settle(SceneState *shown, Scheduler *queries);

// Makes a MOVE_TO_WRITER or MOVE_TO_SOURCE. The move's view is the one in which to show a store.
MoveStatus element_go_to_writer(State *state, Scheduler *queries, Move move);
