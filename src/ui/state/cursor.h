// The *cursor* is where the user stands in a launch: a selected thread, and a step of its block's
// run. That block is the *block in focus*.
//
// A key's handler can't know how many steps the run has, so it queues a move, which is made as soon
// as the block has been replayed. What the functions here return belongs to the scheduler.
#pragma once

#include "ui/queries/explain.h"
#include "ui/queries/focus.h"
#include "ui/state/state.h"

// Returns the selected cell, or else the scene's default cell.
Dim3 cursor_cell(const SceneState *shown);

// Returns that cell's thread. Its block is -1 if the grid is too small to cover the cell.
LaunchThread cursor_thread(const SceneState *shown);

// Selects a thread, and so its block.
void cursor_select(SceneState *shown, LaunchThread thread);

// Asks for the replay of the block in focus, in the launch that `settings` make. Returns NULL until
// the block has been replayed, or if there is no block to replay.
Focus *cursor_focus(const SceneState *shown, const Settings *settings, Scheduler *queries,
                    const Error **failure);

// Asks for the explanation of the element, or of the selected thread's output if there is no
// element. Returns NULL until it is known.
const Explained *cursor_explained(const SceneState *shown, Scheduler *queries,
                                  const Error **failure);

// Whether the element is in one of the launch's buffers, and not in a block's own memory.
bool cursor_element_is_global(const SceneState *shown);

// These convert between a tick and its place on the timeline, from 0 to 1. Every stretch of the
// outline has the same length there, however many ticks it has.
double cursor_place_of(const Outline *outline, int tick);
int cursor_tick_at(const Outline *outline, double place);

// Queues a move. Fails if too many moves are waiting.
bool cursor_queue(SceneState *shown, MoveKind kind, int amount, Error *error);

// Makes the queued moves that can be made now, and asks for the queries that the rest need.
void cursor_settle(State *state, Scheduler *queries);
