// Puts a step into plain words, for the step view's caption.
#pragma once

#include "ui/views/stepping.h"

// Returns what happened in the step, such as "Phase 1 of 3: 16 threads copy 16 values of A into
// shared memory and wait at the barrier."
Text narration_of_step(const Stepping *stepping);
