// How each of a kernel's loads, stores and atomics moves through memory from block to block. With
// that, one block's log can stand for another block. Addresses here are in words, with the buffer's
// number above them as in a line's number.
#pragma once

#include "analysis/timing/block_log.h"

enum { GRID_AXES = 3 };

typedef struct {
    const SimOp *op;
    // A regular site moves by `strides` for each step of blockIdx.x, y and z.
    bool is_regular;
    int64_t strides[GRID_AXES];
    // Any other moves by `leap` from each block to the next, and wraps round within a range.
    int64_t leap;
    int64_t lowest, range;
} SiteMotion;

// How far one block is from another.
typedef struct {
    Dim3 in_grid;
    int64_t in_number;
} BlockDistance;

// Lists the probes, whose logs show the strides: a block, and the next one along each axis that has
// one. Returns how many there are.
int motion_choose_probes(Dim3 grid, int64_t probes[1 + GRID_AXES]);

// Fills in each site's motion, apart from its `op`, from the logs of the probes and of a sample of
// the grid. Returns the share of the sample's lines that irregular sites ask for.
double motion_find_all(SiteMotion *motions, int site_count, Dim3 grid, const BlockLogs *probes,
                       const BlockLogs *sample);

// Returns where a site's access to `word` would be in a block that is so far on. It may be
// negative.
static inline int64_t motion_apply(const SiteMotion *motion, int64_t word,
                                   const BlockDistance *distance) {
    if (motion->is_regular) {
        const int64_t *strides = motion->strides;
        Dim3 steps = distance->in_grid;
        return word + strides[0] * steps.x + strides[1] * steps.y + strides[2] * steps.z;
    }
    int64_t range = motion->range;
    if (distance->in_number == 0 || range == 0)
        return word;

    int64_t offset = (word - motion->lowest + motion->leap * (distance->in_number % range)) % range;
    return motion->lowest + (offset < 0 ? offset + range : offset);
}
