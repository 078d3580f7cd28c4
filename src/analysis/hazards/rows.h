// Finds an index that leaves its row of a declared array, though it may stay inside the array. Only
// the -G form shows that. The caller closes what it opens.
#pragma once

#include "analysis/hazards/finding.h"

typedef struct Rows Rows;

// The kernel must outlive the result.
Rows *rows_open(const SimKernel *linked);
void rows_close(Rows *rows);

// Empties the findings, and returns the observer for a new run.
SimObserver rows_observer(Rows *rows);
const Findings *rows_findings(const Rows *rows);

// Removes the findings that only follow from an index outside its row, such as the race between the
// threads of two rows that now overlap.
void rows_drop_effects(Findings *findings);
