// Questions about where an operation's result goes. They follow the code straight down from the
// operation, within its function, and ignore jumps. That is enough to choose a finding's cause.
#pragma once

#include "sim/kernel.h"

// Whether any later operation reads the result.
bool dataflow_is_used(const SimKernel *linked, const SimOp *op);

// Whether the result is compared, and nothing else is done with it.
bool dataflow_is_only_compared(const SimKernel *linked, const SimOp *op);

// Whether the value that `store` writes is computed from the result of `op`.
bool dataflow_feeds(const SimKernel *linked, const SimOp *op, const SimOp *store);
