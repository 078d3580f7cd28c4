// Finds the hazards that need no shadow memory: bad accesses, divergent barriers, and lanes that
// leave themselves out of a mask.
#pragma once

#include "analysis/hazards/finding.h"

// Empties `findings` for a new run, and returns an observer that fills it. It must outlive the run.
SimObserver misuse_observer(Findings *findings);
