// The launches of matmul that the ladder and the sweep show, and their speeds: measured on the GPU
// at hand, or read from what `bench --json` wrote.
#pragma once

#include "queries/speed.h"
#include "scenes/matmul/matmul.h"
#include "views/frame.h"

enum { SPEEDS_RUNGS = 7, SPEEDS_TILES = 32 };

// What one card has measured. Rates are FLOP or bytes a second, or 0 if they are not known. Saved
// speeds are matmul's own part of the state.
typedef struct SCENE_OWN {
    Text path;      // if they were saved
    char card[128]; // empty if there are none
    Dim3 size, sweep_size;
    double rungs[SPEEDS_RUNGS], cublas[2], tiles[SPEEDS_TILES];
    double arithmetic, copy;
} Speeds;

static inline const Speeds *speeds_saved(const SceneState *state) {
    return (const Speeds *)&state->own;
}

// Rungs count from 0, the naive kernel.
Settings speeds_rung(int rung, Dim3 size);
Settings speeds_tile(int tile, Dim3 size);
Settings speeds_copied(void); // a launch whose buffers are too large for any cache

// The place of the settings among the rungs, or among the tiles. It is -1 if they have none.
int speeds_place_of(const Settings *settings, bool in_ladder);

// The hooks that the ladder and the sweep have in common.
bool speeds_check_view(const SceneState *state, Error *error);
bool speeds_choose(SceneState *state, bool in_ladder, Choice choice, Error *error);

// The same product by cuBLAS. Timing it fails with ERROR_UNSUPPORTED if that is not installed.
extern const Workload cublas_workload;

// The names of rows in the file. The second cuBLAS has half inputs.
extern const char *const speeds_cublas_names[2];
Text speeds_tile_name(int tile);

// --speeds. Of several ladders in the file it takes the largest.
bool speeds_read_option(SceneState *state, const char *path, Error *error);
Text speeds_write_option(const SceneState *state);

// The saved speeds if there are any, and otherwise as many as the GPU has measured so far. Each of
// these fills in only what its view shows.
Speeds speeds_of_ladder(const Frame *frame);
Speeds speeds_of_sweep(const Frame *frame);

// "measured on NVIDIA H200", or "saved from" it.
Text speeds_origin(const Speeds *speeds);
