// Chooses a sample of blocks to represent a grid. Blocks at the grid's far edges behave differently
// from the rest, so each edge and corner is sampled separately.
#pragma once

#include "sim/launch.h"

// The chosen blocks and their weights. If `list` is NULL, the sample is the whole grid.
typedef struct {
    int64_t count, all; // the blocks in the sample, and in the grid
    int64_t *list;      // their numbers, ascending
    int64_t *weights;   // how many of the grid's blocks each one represents
} Sample;

// Chooses about `wanted` blocks, or all blocks if `wanted` is 0. The caller frees the sample.
Sample sample_choose(Dim3 grid, int64_t wanted);
void sample_free(Sample *sample);

// Adds a block to a sample that lacks it. It represents none of the others, so its weight is 0.
void sample_include(Sample *sample, int64_t block);

// Returns how many of the grid's blocks `block` represents, or 0 if it is not in the sample.
int64_t sample_weight(const Sample *sample, int64_t block);

static inline SimBlocks sample_blocks(const Sample *sample) {
    return (SimBlocks){.count = sample->count, .list = sample->list};
}
