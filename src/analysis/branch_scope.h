// Finds the part of a function that a branch controls: all that runs before its paths join again.
// The caller frees a BranchScope.
#pragma once

#include "sim/kernel.h"

typedef struct {
    const SimOp *join; // where the paths meet: the branch's post-dominator. NULL if they never do.
    ARRAY(SimSlot) results; // registers that are written in the scope, and read outside it
    ARRAY(const SimOp *) calls_and_barriers; // those in the scope
} BranchScope;

// `branch` may be any operation that has a guard.
BranchScope *branch_scope_find(const SimKernel *linked, const SimOp *branch);

// `scope` may be NULL.
void branch_scope_free(BranchScope *scope);
