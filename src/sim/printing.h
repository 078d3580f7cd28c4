// The two external functions that device code can call: those behind printf and assert.
#pragma once

#include "sim/block.h"

// Returns the step that implements vprintf or __assertfail, or NULL for any other function.
SimStep sim_external_step(const PtxModule *module, const PtxFunction *function);
