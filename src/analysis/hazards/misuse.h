// Finds the hazards that need no shadow memory: bad accesses, divergent barriers, and lanes that
// leave themselves out of a mask.
#pragma once

#include "analysis/hazards/finding.h"

// The observer adds to `findings`, which must outlive the launch.
SimObserver misuse_observer(Findings *findings);
