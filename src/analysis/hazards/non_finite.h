// Finds where a traced block makes infinities and NaNs from finite numbers, and which of them it
// leaves in global memory. To make a NonFinite, set `values` and zero the rest. Its owner frees the
// items of `stores`.
#pragma once

#include "analysis/hazards/bad_values.h"

// A store that is a finding, unless the block writes over it.
typedef struct {
    uint64_t address;
    Finding finding;
} NonFiniteStore;

typedef struct {
    BadValues *values;
    ARRAY(NonFiniteStore) stores;
} NonFinite;

// Adds to `results` the infinities and NaNs that an operation makes or passes on. The operation has
// yet to run, and does not access memory.
void non_finite_follow(const NonFinite *search, const SimWarp *warp, const SimOp *op,
                       SimLanes lanes, BadResults *results);

// Notes what a store or an atomic puts in global memory.
void non_finite_note_store(NonFinite *search, const SimAccess *access);

// Adds a finding for each such store whose value is still there.
void non_finite_end_block(NonFinite *search, Findings *findings);
