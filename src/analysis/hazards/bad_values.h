// Follows the *bad values* of one block, the ints that have overflowed and the floats that are not
// finite, as they are copied between registers and memory. A register that holds one is tainted,
// and the taint's origin is the operation that made the value. The caller zeroes a BadValues, sets
// `linked`, and frees it.
#pragma once

#include "analysis/hazards/taint.h"

typedef struct {
    uint64_t bits; // 0 if the value is good; for an overflow, see overflows.c
    TaintOrigin origin;
} BadValue;

// The bad values that an operation is about to give its outputs, by lane.
typedef struct {
    SimLanes lanes;
    BadValue values[WARP_SIZE];
} BadResults;

typedef struct {
    const SimKernel *linked;
    Taints taints;
    struct BadByte *bytes; // a hash table of the bytes of memory that have held a bad value
    size_t byte_count, capacity;
} BadValues;

void bad_values_reset(BadValues *values); // for a new block
void bad_values_free(BadValues *values);

// Returns what one lane of a register holds.
BadValue bad_values_in(const BadValues *values, const SimWarp *warp, SimSlot slot, int lane);

// Returns a bad value that an operation has just made.
BadValue bad_values_new(const SimWarp *warp, const SimOp *op, int lane, FindingCause cause);

// Puts a value among an operation's results, unless it is good.
void bad_results_add(BadResults *results, int lane, BadValue value);

// Gives some lanes of an operation's outputs their results, which are good unless listed.
void bad_values_set_outputs(BadValues *values, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                            const BadResults *results);

// Returns what one lane stores in an item of a store or an atomic.
BadValue bad_values_stored(const BadValues *values, const SimAccess *access, int lane, int item);

// Returns what is at an address in global memory.
BadValue bad_values_at(const BadValues *values, uint64_t address);

// These follow an access, and a load, a store or a copy of a call's parameters.
void bad_values_follow_access(BadValues *values, const SimAccess *access);
void bad_values_follow_parameter(BadValues *values, const SimWarp *warp, const SimOp *op,
                                 SimLanes lanes);

// Whether a kernel has a constant with these 32 bits.
bool bad_values_is_literal(const BadValues *values, const SimWarp *warp, uint32_t bits);

// Returns a warning at the origin of a value that `use` has used.
Finding bad_values_finding(const BadValues *values, FindingKind kind, const SimWarp *warp,
                           TaintOrigin origin, const SimOp *use);
