// How often each element of some arrays is read from global memory.
#pragma once

#include "sim/block.h"

enum { HEAT_MOST_ARRAYS = 8 };

typedef struct {
    const SimRegion *region;
    int cols;
    int *reads; // by element
    // Rows and columns that have been read at all.
    int first_row, end_row, first_col, end_col;
} HeatMap;

// Zero has no arrays.
typedef struct {
    HeatMap maps[HEAT_MOST_ARRAYS];
    int count;
    int change; // what a read adds: -1 takes reads back
} Heat;

// The array must have a shape. False on ERROR_NO_MEMORY.
bool heat_add(Heat *heat, const SimRegion *region, int cols, Error *error);
void heat_free(Heat *heat);

// An access hook, for a launch on one core or for a replay.
void heat_note(void *self, const SimAccess *access);

int heat_most(const Heat *heat);
