// What a faulty kernel makes of each output, beside the sound one, under the first legal schedule
// that makes any go wrong.
#pragma once

#include "analysis/finding.h"
#include "queries/instance.h"

// In rising order of what is shown where a cell has several.
typedef enum {
    CELL_UNCHECKED,
    CELL_RIGHT,
    CELL_STRAY,
    CELL_UNWRITTEN,
    CELL_WRONG,
    CELL_FATES
} CellFate;

typedef struct {
    Dim3 cell;
    CellFate fate; // CELL_STRAY: its thread went out of bounds
    uint64_t value;
} FatedCell;

typedef struct {
    ARRAY(FatedCell) cells; // those that are not right, row by row in each block
    uint64_t counts[CELL_FATES];
    int lanes_together;
    Findings findings; // wrong results
} Outcome;

// `sample` is as for sample_choose. The caller frees the outcome, after a failure too.
bool outcome_find(Device *simulator, const Settings *settings, int64_t sample, bool has_race,
                  Cancel *cancel, Outcome *outcome, Error *error);
void outcome_free(Outcome *outcome);
