// Moves the step cursor. A key's handler can't know how many steps the run has, so it queues a
// move, which is made as soon as the block has been replayed.
#pragma once

#include "ui/queries/explain.h"
#include "ui/queries/focus.h"
#include "ui/state/state.h"

// Queues a move. Fails if too many moves are waiting.
bool cursor_queue(SceneState *shown, MoveKind kind, int amount, Error *error);

// Makes the queued moves that can be made now, and asks for the queries that the rest need.
void cursor_settle(State *state, Scheduler *queries);

// These return the selected cell, or else the scene's default cell, and that cell's thread. The
// thread's block is the block in focus.
Dim3 cursor_cell(const SceneState *shown);
LaunchThread cursor_thread(const SceneState *shown);

// Asks for the replay of the block in focus. Returns NULL until the block has been replayed, or if
// there is no block to replay.
Focus *cursor_focus(const SceneState *shown, const Settings *settings, Scheduler *queries,
                    const Error **failure);

// Asks for the explanation of the element, or of the selected thread's output if there is no
// element.
const Explained *cursor_explained(const SceneState *shown, Scheduler *queries,
                                  const Error **failure);

// Whether the element is in one of the launch's buffers, and not in a block's own memory.
bool cursor_element_is_global(const SceneState *shown);

// Selects a thread, and so its block.
void cursor_select(SceneState *shown, LaunchThread thread);

// Returns a tick's position on the timeline, from 0 to 1. Every stretch has the same length there.
double cursor_place_of(const Outline *outline, int tick);
