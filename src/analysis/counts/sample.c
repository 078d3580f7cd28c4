// This is stratified sampling. Along each axis a block is either the last or not, which divides the
// grid into eight boxes, the strata. Each gets its share of the sample, and at least one block. A
// stratum is cut into runs of equal length, and one block is picked to stand for each run. Nothing
// is random, so a launch always gets the same sample.
#include "analysis/counts/sample.h"

#include <stdlib.h>

// A stratum's number has a bit for each axis along which its blocks are the last.
enum { LAST_IN_X = 1, LAST_IN_Y = 2, LAST_IN_Z = 4, STRATA = 8 };

// From one run to the next, the pick moves on by this many blocks. Otherwise all picks could fall
// in one column of the grid. It is a prime, so that it has no factor in common with a grid's sides.
enum { PICK_STRIDE = 7919 };

typedef struct {
    int64_t block, weight;
} SamplePick;

// Compares two SamplePicks or two block numbers. Both kinds of item start with the block's number.
static int compare_blocks(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    if (first == second)
        return 0;
    return first < second ? -1 : 1;
}

static Dim3 stratum_corner(Dim3 grid, int stratum) {
    return (Dim3){
        .x = stratum & LAST_IN_X ? grid.x - 1 : 0,
        .y = stratum & LAST_IN_Y ? grid.y - 1 : 0,
        .z = stratum & LAST_IN_Z ? grid.z - 1 : 0,
    };
}

static Dim3 stratum_size(Dim3 grid, int stratum) {
    return (Dim3){
        .x = stratum & LAST_IN_X ? 1 : grid.x - 1,
        .y = stratum & LAST_IN_Y ? 1 : grid.y - 1,
        .z = stratum & LAST_IN_Z ? 1 : grid.z - 1,
    };
}

// Picks a stratum's share of `wanted` blocks, and returns how many that is.
static int64_t pick_in_stratum(SamplePick *picks, Dim3 grid, int stratum, int64_t wanted) {
    Dim3 corner = stratum_corner(grid, stratum);
    Dim3 size = stratum_size(grid, stratum);
    int64_t blocks = dim3_volume(size);
    int64_t share = (int64_t)((double)wanted * (double)blocks / (double)dim3_volume(grid));
    int64_t count = MIN(MAX(share, 1), blocks);

    int64_t run_start = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t run_length = blocks / count + (i < blocks % count ? 1 : 0);
        Dim3 within = dim3_at(run_start + i * PICK_STRIDE % run_length, size);
        Dim3 at = {corner.x + within.x, corner.y + within.y, corner.z + within.z};
        picks[i] = (SamplePick){.block = dim3_linear(at, grid), .weight = run_length};
        run_start += run_length;
    }
    return count;
}

// Chooses about `wanted` blocks. If that is 0 or covers the grid, the sample is all of them, and
// has no list.
Sample sample_choose(Dim3 grid, int64_t wanted) {
    int64_t all = dim3_volume(grid);
    if (wanted == 0 || wanted >= all)
        return (Sample){.count = all, .all = all};

    SamplePick *picks = memory_alloc((size_t)wanted + STRATA, sizeof *picks);
    int64_t count = 0;
    for (int stratum = 0; stratum < STRATA; stratum++)
        count += pick_in_stratum(picks + count, grid, stratum, wanted);
    qsort(picks, (size_t)count, sizeof *picks, compare_blocks);

    Sample sample = {
        .count = count,
        .all = all,
        .list = memory_alloc((size_t)count, sizeof(int64_t)),
        .weights = memory_alloc((size_t)count, sizeof(int64_t)),
    };
    for (int64_t i = 0; i < count; i++) {
        sample.list[i] = picks[i].block;
        sample.weights[i] = picks[i].weight;
    }
    free(picks);
    return sample;
}

// Returns a copy of `count` numbers that has one more at an index, and frees the original.
static int64_t *with_inserted(int64_t *numbers, int64_t count, int64_t at, int64_t number) {
    int64_t *longer = memory_alloc((size_t)count + 1, sizeof *longer);
    for (int64_t i = 0; i < count; i++)
        longer[i < at ? i : i + 1] = numbers[i];
    longer[at] = number;
    free(numbers);
    return longer;
}

void sample_include(Sample *sample, int64_t block) {
    if (!sample->list)
        return;

    int64_t at = 0;
    while (at < sample->count && sample->list[at] < block)
        at++;
    if (at < sample->count && sample->list[at] == block)
        return;

    sample->list = with_inserted(sample->list, sample->count, at, block);
    sample->weights = with_inserted(sample->weights, sample->count, at, 0);
    sample->count++;
}

void sample_free(Sample *sample) {
    free(sample->list);
    free(sample->weights);
    *sample = (Sample){0};
}

// Returns how many of the grid's blocks a block stands for, or 0 if it is not in the sample.
int64_t sample_weight(const Sample *sample, int64_t block) {
    if (!sample->list)
        return 1;
    const int64_t *found =
        bsearch(&block, sample->list, (size_t)sample->count, sizeof block, compare_blocks);
    return found ? sample->weights[found - sample->list] : 0;
}
