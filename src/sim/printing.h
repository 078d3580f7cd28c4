// The two external functions that device code can call: those behind printf and assert. Their text
// goes into the launch's SimOutput, which the launch's caller owns.
#pragma once

#include "sim/block.h"

// Returns the step that implements vprintf or __assertfail, or NULL for any other function. The
// step's inputs are the offsets in local memory of the call's arguments, and then of its result.
SimStep sim_external_step(const PtxModule *module, const PtxFunction *function);
