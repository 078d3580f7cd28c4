// The moves from one step to another. cursor_settle makes them. A move that cannot go any further
// leaves a notice in the state, or stops playback.
#pragma once

#include "ui/state/move_status.h"
#include "ui/state/state.h"

// Makes a move in a view that steps through the block in focus.
MoveStatus step_move_in_block(State *state, Scheduler *queries, Move move);

// Makes a move in a view that has STEPS_NUMBERED.
MoveStatus step_move_by_number(State *state, Scheduler *queries, Move move);
