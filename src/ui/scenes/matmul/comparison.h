// Compares matmul's tiled kernel with the naive or the swapped one: how much each loads, and how
// fast it runs. Nothing here allocates.
#pragma once

#include "ui/views/compare.h"

// The scene's hooks for the compare view.
extern const Comparer matmul_comparer;

// Draws a card with the number of values that each of the two kernels loads, and cuts its space
// from the bottom of `column`. It does nothing if the shown kernel has none to be compared with.
void matmul_cut_traffic(Frame *frame, Box *column);

// The same with their modelled times. On a GPU, their measured speeds take the place of the loads.
void matmul_cut_times(Frame *frame, Box *column);
