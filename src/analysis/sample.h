// Chooses blocks to stand for a grid. Blocks at its far edges behave differently from the rest, so
// each edge and corner is sampled apart.
#pragma once

#include "sim/launch.h"

// With no list, it is the whole grid.
typedef struct {
    int64_t count, all;
    int64_t *list; // ascending
    int64_t *weights;
} Sample;

// About `wanted` blocks, or all of them if that is 0. The caller frees it.
Sample sample_choose(Dim3 grid, int64_t wanted);
void sample_free(Sample *sample);

// How many blocks this one stands for; 0 if it is not in the sample.
int64_t sample_weight(const Sample *sample, int64_t block);

static inline SimBlocks sample_blocks(const Sample *sample) {
    return (SimBlocks){0, sample->count, sample->list};
}
