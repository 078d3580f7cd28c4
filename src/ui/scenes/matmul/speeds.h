// The speeds of the launches in matmul's ladder and sweep, which series.h describes. They are
// measured on the GPU at hand, or read from what `bench --json` wrote. Speeds are plain data.
#pragma once

#include "ui/queries/speed.h"
#include "ui/scenes/matmul/series.h"
#include "ui/scenes/scenes.h"
#include "ui/views/frame.h"

// The precisions of the inputs with which cuBLAS is timed.
enum { CUBLAS_OF_FLOATS, CUBLAS_OF_HALVES, CUBLAS_PRECISIONS };

// The speeds measured on one GPU. Rates are in FLOP or bytes per second, or 0 if unknown.
typedef struct SCENE_OWN {
    Text path;       // the file that the speeds were read from, or empty
    char card[128];  // the GPU's name; empty if there are no speeds
    Dim3 size;       // that of the rungs and of cuBLAS
    Dim3 sweep_size; // that of the tiles
    double rungs[SPEEDS_RUNGS];
    double cublas[CUBLAS_PRECISIONS];
    double tiles[SPEEDS_TILES];
    double swept_naive;      // the naive kernel's rate at `sweep_size`
    double arithmetic, copy; // the GPU's ceilings: a kernel of only multiply-adds, and a copy
} Speeds;

// Whether the speeds come from a GPU. If not, they have only their two sizes.
static inline bool speeds_are_measured(const Speeds *speeds) {
    return speeds->card[0] != '\0';
}

// Returns the speeds that --speeds has read, which the matmul scene keeps in its part of the state.
static inline const Speeds *speeds_saved(const SceneState *shown) {
    return (const Speeds *)&shown->own;
}

// Reads the file of --speeds into the state. If it has ladders at several sizes, the largest is
// used. This is defined in saved_speeds.c, of which the browser has its own version.
bool speeds_read_option(SceneState *state, const char *path, Error *error);

// These return the saved speeds if there are any, and otherwise as many as the GPU has measured so
// far. Each asks the GPU only for what its view shows.
Speeds speeds_of_ladder(const Frame *frame);
Speeds speeds_of_sweep(const Frame *frame);

// Returns "measured on NVIDIA H200", or "saved from NVIDIA H200" for speeds from a file.
Text speeds_origin(const Speeds *speeds);

// The rest is also for `bench`, which times the same launches and writes the file.

// These two return the settings of a rung of the ladder, and of the tiled kernel at a width.
static inline Settings speeds_rung(int rung, Dim3 size) {
    return series_rung(&matmul_scene, rung, size);
}

static inline Settings speeds_tile(int width, Dim3 size) {
    return series_tile(&matmul_scene, width, size);
}

// Returns the launch at which the ceilings are timed. Its buffers are too large for any cache.
Settings speeds_copied(void);

// The same product, computed by cuBLAS. Timing it fails with ERROR_UNSUPPORTED if cuBLAS is not
// installed.
extern const Workload cublas_workload;

// These name rows of the file.
extern const char *const speeds_cublas_names[CUBLAS_PRECISIONS];
Text speeds_tile_name(int width);
