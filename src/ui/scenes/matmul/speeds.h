// The launches of matmul that the ladder and the sweep show, and their speeds: measured on the GPU
// at hand, or read from what `bench --json` wrote.
#pragma once

#include "ui/queries/speed.h"
#include "ui/scenes/matmul/matmul.h"
#include "ui/views/frame.h"

enum { SPEEDS_RUNGS = MATMUL_KERNELS - 1, FIRST_HALF_RUNG = MATMUL_TENSOR - 1, SPEEDS_TILES = 32 };

// The speeds measured on one GPU. Rates are in FLOP or bytes per second, or 0 if unknown. Speeds
// read from a file are kept in the matmul scene's own part of the state.
typedef struct SCENE_OWN {
    Text path;      // the file that the speeds were read from, or empty
    char card[128]; // the GPU's name; empty if there are no speeds
    Dim3 size, sweep_size;
    double rungs[SPEEDS_RUNGS], cublas[2], tiles[SPEEDS_TILES];
    double swept_naive; // the naive kernel's rate at `sweep_size`
    double arithmetic, copy;
} Speeds;

static inline const Speeds *speeds_saved(const SceneState *state) {
    return (const Speeds *)&state->own;
}

// Returns the settings of a rung of the ladder. Rungs count from 0, which is the naive kernel.
Settings speeds_rung(int rung, Dim3 size);
Settings speeds_tile(int tile, Dim3 size);
Settings speeds_copied(void); // a launch whose buffers are too large for any cache

// Returns the index of the settings among the ladder's rungs if `in_ladder` is set, and otherwise
// among the sweep's tile widths. Returns -1 if they are not among them.
int speeds_place_of(const Settings *settings, bool in_ladder);

// The hooks that the ladder and the sweep have in common.
bool speeds_check_view(const SceneState *state, Error *error);
bool speeds_choose(SceneState *state, bool in_ladder, Choice choice, Error *error);

// The same product, computed by cuBLAS. Timing it fails with ERROR_UNSUPPORTED if cuBLAS is not
// installed.
extern const Workload cublas_workload;

// The names of rows in the file that `bench --json` writes. The second cuBLAS row has
// half-precision inputs.
extern const char *const speeds_cublas_names[2];
Text speeds_tile_name(int tile);

// These read and write --speeds. If the file has ladders at several sizes, the largest size is
// used.
bool speeds_read_option(SceneState *state, const char *path, Error *error);
Text speeds_write_option(const SceneState *state);

// The saved speeds if there are any, and otherwise as many as the GPU has measured so far. Each of
// these fills in only what its view shows.
Speeds speeds_of_ladder(const Frame *frame);
Speeds speeds_of_sweep(const Frame *frame);

// Returns "measured on NVIDIA H200", or "saved from NVIDIA H200" for speeds from a file.
Text speeds_origin(const Speeds *speeds);
