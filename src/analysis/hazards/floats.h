// Tells the infinities, NaNs and zeros among the bits of floats of any width, alone or packed in a
// register.
#pragma once

#include "sim/observer.h"

// A set of these says which special values some floats have. A subnormal counts as zero.
enum {
    FLOAT_ZERO = 1,
    FLOAT_PLUS_INFINITY = 2,
    FLOAT_MINUS_INFINITY = 4,
    FLOAT_NAN = 8,
    FLOAT_INFINITE = FLOAT_PLUS_INFINITY | FLOAT_MINUS_INFINITY,
    FLOAT_NON_FINITE = FLOAT_INFINITE | FLOAT_NAN,
};

// Returns the set for the floats in the lowest `bytes` bytes. It is empty if the type is no float.
int floats_classify(PtxType type, uint64_t bits, int bytes);

// Returns false if a register's floats are surely finite, in all its lanes. This is quick.
bool floats_may_be_non_finite(const SimWarp *warp, SimSlot slot, PtxType type);

// Returns the type of the floats that a store or an atomic puts in a region, or PTX_NO_TYPE.
PtxType floats_stored_type(const SimOp *op, const SimRegion *region);

// Whether an operation computes floats, rather than moving, choosing or comparing them.
bool floats_are_computed_by(const SimOp *op);
