// Compares each output of a kernel that has a bug with the correct kernel's. If there is a race, it
// tries several legal schedules, and reports the first that gives a wrong output.
#pragma once

#include "analysis/hazards/finding.h"
#include "ui/settings/settings.h"

// What happened to an output cell. If several of these apply, the one that is listed last is shown.
typedef enum {
    CELL_UNCHECKED,
    CELL_RIGHT,
    CELL_STRAY, // the cell's thread went out of bounds
    CELL_UNWRITTEN,
    CELL_WRONG,
    CELL_FATES,
} CellFate;

typedef struct {
    Dim3 cell;
    CellFate fate;
    uint64_t value; // the bits that the buggy kernel left there
} FatedCell;

typedef struct {
    ARRAY(FatedCell) cells;      // the cells that are not CELL_RIGHT, row by row in each block
    uint64_t counts[CELL_FATES]; // scaled up from the sample to the whole grid
    int lanes_together; // how many lanes of a warp ran in lockstep in the schedule reported
    Findings findings;  // wrong results
} Outcome;

// Runs about `sample` blocks, or all if it is 0. The caller frees the outcome, after a failure too.
bool outcome_find(Device *simulator, const Settings *settings, int64_t sample, bool has_race,
                  Cancel *cancel, Outcome *outcome, Error *error);
void outcome_free(Outcome *outcome);
