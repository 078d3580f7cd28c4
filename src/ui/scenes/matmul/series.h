// The two series of launches that matmul's own views compare. Their settings are plain data.
//
// The *ladder* has a *rung* for each kernel, from the naive one up. The swapped kernel is left out,
// since it is no improvement. The *sweep* has the tiled kernel at every width of tile.
#pragma once

#include "ui/scenes/matmul/kernels.h"
#include "ui/state/state.h"

typedef enum { SERIES_LADDER, SERIES_SWEEP } Series;

enum {
    SPEEDS_RUNGS = MATMUL_KERNELS - 1,
    FIRST_HALF_RUNG = MATMUL_TENSOR - 1, // the first rung whose inputs are in half precision
    SPEEDS_TILES = SCENE_WIDEST_TILE,    // the sweep's member i has a tile of width i + 1
};

// Returns the kernel of a rung. Rungs count from 0.
int series_rung_kernel(int rung);

// These return the settings of a member at a size. `matmul` is the matmul scene, which is passed in
// because the scene's file uses this one.
Settings series_rung(const Scene *matmul, int rung, Dim3 size);
Settings series_tile(const Scene *matmul, int width, Dim3 size);

// Returns the index of the member that has the settings' kernel and tile, or -1 if none has.
int series_index_of(Series series, const Settings *settings);

// These two do the work of the View hooks of the same names, for the view of either series.
bool series_check(const SceneState *shown, const View *view, Error *error);
bool series_choose(SceneState *shown, Series series, Choice choice, Error *error);
