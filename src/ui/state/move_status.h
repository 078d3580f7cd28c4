// What came of trying to make one of the cursor's queued moves.
#pragma once

#include "base/error.h"

typedef enum {
    MOVE_MUST_WAIT, // it needs a query that has not been answered yet, so it stays in the queue
    MOVE_IS_OVER,   // it has been made, or never can be
} MoveStatus;

// Returns the status of a move whose query gave no answer. If the query has failed, the move is
// given up.
static inline MoveStatus move_without_answer(const Error *failure) {
    return failure ? MOVE_IS_OVER : MOVE_MUST_WAIT;
}
