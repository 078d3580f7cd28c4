#include "analysis/counts/sample.h"

#include <stdlib.h>

enum { PARTS = 8 }; // a block is last or not along each of x, y and z

typedef struct {
    int64_t block, weight;
} Pick;

// Compares two Picks or two block numbers. Both kinds of item start with the block's number.
static int compare_blocks(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static int pick_part(Pick *picks, Dim3 grid, int part, int64_t wanted) {
    Dim3 corner = {part & 1 ? grid.x - 1 : 0, part & 2 ? grid.y - 1 : 0, part & 4 ? grid.z - 1 : 0};
    Dim3 size = {part & 1 ? 1 : grid.x - 1, part & 2 ? 1 : grid.y - 1, part & 4 ? 1 : grid.z - 1};
    int64_t all = dim3_volume(size);
    int64_t count =
        MIN(MAX((int64_t)((double)wanted * (double)all / (double)dim3_volume(grid)), 1), all);
    for (int64_t i = 0, first = 0; i < count; i++) {
        int64_t weight = all / count + (i < all % count);
        // Vary the position within each share, or all picks could fall in one column of the grid.
        Dim3 at = dim3_at(first + i * 7919 % weight, size);
        at = (Dim3){corner.x + at.x, corner.y + at.y, corner.z + at.z};
        picks[i] = (Pick){.block = dim3_linear(at, grid), .weight = weight};
        first += weight;
    }
    return (int)count;
}

Sample sample_choose(Dim3 grid, int64_t wanted) {
    Sample sample = {.count = dim3_volume(grid), .all = dim3_volume(grid)};
    if (wanted == 0 || wanted >= sample.all)
        return sample;
    Pick *picks = memory_alloc((size_t)wanted + PARTS, sizeof *picks);
    sample.count = 0;
    for (int part = 0; part < PARTS; part++)
        sample.count += pick_part(picks + sample.count, grid, part, wanted);
    qsort(picks, (size_t)sample.count, sizeof *picks, compare_blocks);
    sample.list = memory_alloc((size_t)sample.count, sizeof *sample.list);
    sample.weights = memory_alloc((size_t)sample.count, sizeof *sample.weights);
    for (int64_t i = 0; i < sample.count; i++) {
        sample.list[i] = picks[i].block;
        sample.weights[i] = picks[i].weight;
    }
    free(picks);
    return sample;
}

void sample_free(Sample *sample) {
    free(sample->list);
    free(sample->weights);
    *sample = (Sample){0};
}

int64_t sample_weight(const Sample *sample, int64_t block) {
    if (!sample->list)
        return 1;
    const int64_t *found =
        bsearch(&block, sample->list, (size_t)sample->count, sizeof block, compare_blocks);
    return found ? sample->weights[found - sample->list] : 0;
}
