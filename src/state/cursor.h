// Where stepping stands. A key can't know how long the run is, so it queues a move, which is made
// as soon as the block has been replayed.
#pragma once

#include "queries/focus.h"
#include "state/state.h"

// False if too many moves are waiting.
bool cursor_queue(SceneState *view, MoveKind kind, int amount, Error *error);

// Makes the moves that it can, and asks for what the rest need.
void cursor_settle(State *state, Scheduler *queries);

// The selected thread, or the scene's own choice. Its block is the one in focus.
Dim3 cursor_cell(const SceneState *view);
LaunchThread cursor_thread(const SceneState *view);

// NULL until the block has been replayed, or if there is none to replay.
Focus *cursor_focus(const SceneState *view, const Settings *settings, Scheduler *queries,
                    const Error **failure);

// Places on a timeline, from 0 to 1, where each stretch has the same length.
double cursor_place_of(const Outline *outline, int tick);
