// The launches of matmul that the ladder and the sweep show, and their speeds: measured on the GPU
// at hand, or read from what `bench --json` wrote.
#pragma once

#include "scenes/matmul.h"
#include "scenes/studies/speed.h"

// Rungs count from 0, the naive kernel.
Settings speeds_rung(int rung, Dim3 size);
Settings speeds_tile(int tile, Dim3 size);
Settings speeds_copied(void); // a launch whose buffers are too large for any cache

// The rung that the settings have, or else their tile less 1. It is -1 if they have none.
int speeds_place_of(const Settings *settings, bool in_ladder);

// Of rows in the file. The second cuBLAS has half inputs.
extern const char *const speeds_cublas_names[2];
Text speeds_tile_name(int tile);

// Of several ladders it takes the largest.
bool speeds_read(Speeds *speeds, const char *path, Error *error);

// The saved ones if there are any, and else as many as the GPU has measured so far. Either of these
// fills in only its own part. `gpu` may be NULL.
Speeds speeds_of_ladder(const State *state, const Device *gpu, Scheduler *queries);
Speeds speeds_of_sweep(const State *state, const Device *gpu, Scheduler *queries);

// "measured on NVIDIA H200", or "saved from" it.
Text speeds_origin(const Speeds *speeds);
