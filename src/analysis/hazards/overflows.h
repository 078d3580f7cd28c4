// Finds the ints that overflow in a traced block and are then widened, and the atomic sums that
// overflow an array of ints. The caller opens and closes an Overflows, which borrows the rest.
#pragma once

#include "analysis/hazards/bad_values.h"

typedef struct {
    BadValues *values;
    Findings *findings;
    bool *is_unsigned; // by a register's offset, in words: the source gives it an unsigned type
} Overflows;

Overflows overflows_open(BadValues *values, Findings *findings);
void overflows_close(Overflows *overflows);

// Reports the overflows that an operation widens, and adds those that it makes or passes on to
// `results`. The operation has yet to run, and does not access memory.
void overflows_follow(Overflows *overflows, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                      BadResults *results);

// Learns the type of a register from the array that it is loaded from.
void overflows_note_load(Overflows *overflows, const SimAccess *access);

// Whether an access is an atomic add to an array of ints.
bool overflows_is_signed_sum(const SimAccess *access);

// Reports the lanes of such an add that make it overflow. Blocks must be running one at a time.
void overflows_check_sum(Overflows *overflows, const SimAccess *access);
