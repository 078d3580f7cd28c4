// Implements .ftz, .sat, .relu and the directed roundings, for any floating-point operation. It is
// one step that wraps the operation's plain step, and it keeps no state.
#pragma once

#include "sim/kernel.h"

// These round toward zero, toward minus infinity and toward plus infinity.
#define SIM_DIRECTED_ROUNDINGS (PTX_MOD(RZ) | PTX_MOD(RM) | PTX_MOD(RP))

enum { SIM_MOST_ADJUSTED = 3 }; // the most inputs that such an operation may have

// Runs the operation's `plain` step, which rounds to nearest, and corrects its result for a
// directed rounding. WebAssembly has no rounding modes, so the CPU's are not used. For .ftz it
// flushes subnormal inputs and results to zero, for .sat it saturates the result, and for .relu it
// turns a negative one into 0.
bool sim_step_adjusted(const SimOp *op, SimWarp *warp, SimLanes lanes);
