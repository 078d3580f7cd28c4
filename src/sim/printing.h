// The two functions that device code takes from outside: printf's and assert's.
#pragma once

#include "sim/block.h"

// NULL for any other function.
SimStep sim_external_step(const PtxModule *module, const PtxFunction *function);
