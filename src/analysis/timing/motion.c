// A *site* is one of the kernel's loads, stores or atomics, and its *motion* is how its addresses
// move from block to block. That is measured on the *probes*, which are one block and its neighbour
// along each axis. Addresses are in words, and a *line* is a cache line.
//
// Most kernels work an address out from blockIdx by multiplying and adding, so neighbouring blocks
// show a stride for each axis. Those strides are then held against the sample. A block whose lowest
// address is not where they predict is a stray, and a site with many strays is irregular.
//
// Nothing can predict an irregular site's addresses. So it is only kept within the range that it
// was seen to use, and spread over that in a likely way.
#include "analysis/timing/motion.h"

#include <stdlib.h>

// Leaps of this share of a range, the inverse of the golden ratio, spread most evenly over it.
#define GOLDEN_SHARE 0.618034

// A site is still regular if one block in this many strays.
enum { BLOCKS_FOR_A_STRAY = 3 };

// An irregular site is scattered if a block typically spans more than this share of its range.
#define SCATTERED_SHARE 0.25

// A block with no more than this share of the probe's lines is at an edge of the data. It may start
// anywhere, and is not a stray.
#define EDGE_SHARE 0.75

// The words that a site has used.
typedef struct {
    int64_t lowest;
    int64_t end; // of the highest line
    int lines;   // how many it has asked for; if none, the others are 0 too
} SiteExtent;

// What the sample shows of one site.
typedef struct {
    SiteExtent extent; // over all the blocks
    int blocks;        // that have used the site
    int strays;
    double spans; // the sum of the lengths of the blocks' own extents
} SiteEvidence;

typedef struct {
    SiteMotion *motions;
    int site_count;
    Dim3 grid;
    Dim3 probe;                // the first probe's place in the grid
    SiteExtent *probe_extents; // by site
} MotionFinder;

static int along(Dim3 place, int axis) {
    const int sides[GRID_AXES] = {place.x, place.y, place.z};
    return sides[axis];
}

// The first probe is a third of the way into the grid, to keep clear of its edges.
int motion_choose_probes(Dim3 grid, int64_t probes[1 + GRID_AXES]) {
    Dim3 first = {(grid.x - 1) / 3, (grid.y - 1) / 3, (grid.z - 1) / 3};
    probes[0] = dim3_linear(first, grid);

    int count = 1;
    int64_t step = 1;
    for (int axis = 0; axis < GRID_AXES; axis++) {
        if (along(grid, axis) > 1)
            probes[count++] = probes[0] + step;
        step *= along(grid, axis);
    }
    return count;
}

// Widens an extent to take in another, which is not empty.
static void widen(SiteExtent *extent, SiteExtent more) {
    extent->lowest = extent->lines ? MIN(extent->lowest, more.lowest) : more.lowest;
    extent->end = MAX(extent->end, more.end);
    extent->lines += more.lines;
}

// Returns a block's extent for each site. The caller frees them.
static SiteExtent *extents_of(const BlockLog *block, int site_count) {
    SiteExtent *extents = memory_alloc((size_t)site_count, sizeof *extents);
    for (int i = 0; i < block->lines.count; i++) {
        const LineAccess *access = &block->lines.items[i];
        int64_t start = (int64_t)access->line * LINE_WORDS;
        SiteExtent line = {
            .lowest = start + __builtin_ctz(access->words),
            .end = start + LINE_WORDS,
            .lines = 1,
        };
        widen(&extents[access->site], line);
    }
    return extents;
}

// Measures the strides from the first probe to each of the others. A site is regular so far if all
// the probes have used it.
static void find_strides(const MotionFinder *finder, const BlockLogs *probes) {
    for (int site = 0; site < finder->site_count; site++)
        finder->motions[site].is_regular = finder->probe_extents[site].lines > 0;

    int next_probe = 1;
    for (int axis = 0; axis < GRID_AXES; axis++) {
        if (along(finder->grid, axis) == 1)
            continue;
        SiteExtent *neighbour = extents_of(&probes->items[next_probe++], finder->site_count);
        for (int site = 0; site < finder->site_count; site++) {
            SiteMotion *motion = &finder->motions[site];
            motion->strides[axis] = neighbour[site].lowest - finder->probe_extents[site].lowest;
            if (neighbour[site].lines == 0)
                motion->is_regular = false;
        }
        free(neighbour);
    }
}

// Says whether a site's extent in the block at `place` is not where the strides predict.
static bool is_stray(const MotionFinder *finder, int site, Dim3 place, SiteExtent extent) {
    SiteExtent probed = finder->probe_extents[site];
    int64_t predicted = probed.lowest;
    for (int axis = 0; axis < GRID_AXES; axis++) {
        int steps = along(place, axis) - along(finder->probe, axis);
        predicted += finder->motions[site].strides[axis] * steps;
    }
    return predicted != extent.lowest && extent.lines > EDGE_SHARE * probed.lines;
}

// Adds what one block shows to the evidence of each site.
static void add_evidence(const MotionFinder *finder, const BlockLog *block,
                         SiteEvidence *evidence) {
    Dim3 place = dim3_at(block->number, finder->grid);
    SiteExtent *extents = extents_of(block, finder->site_count);
    for (int site = 0; site < finder->site_count; site++) {
        SiteExtent extent = extents[site];
        if (extent.lines == 0)
            continue;
        widen(&evidence[site].extent, extent);
        evidence[site].blocks++;
        evidence[site].spans += (double)(extent.end - extent.lowest);
        if (is_stray(finder, site, place, extent))
            evidence[site].strays++;
    }
    free(extents);
}

// Chooses an irregular site's *leap*: how far it moves from one block to the next. A site at which
// each block keeps to a small part of the range is taken to advance through it, once in the whole
// grid. Any other is scattered.
static void choose_leap(SiteMotion *motion, const SiteEvidence *evidence, Dim3 grid) {
    motion->lowest = evidence->extent.lowest / LINE_WORDS * LINE_WORDS;
    motion->range = evidence->extent.end - motion->lowest;

    double range = (double)motion->range;
    bool is_scattered = evidence->spans > SCATTERED_SHARE * range * evidence->blocks;
    motion->leap =
        is_scattered ? (int64_t)(GOLDEN_SHARE * range) : motion->range / dim3_volume(grid);
}

// Fills in each site's motion. Returns the share of the sample's lines that irregular sites ask
// for.
double motion_find_all(SiteMotion *motions, int site_count, Dim3 grid, const BlockLogs *probes,
                       const BlockLogs *sample) {
    MotionFinder finder = {
        .motions = motions,
        .site_count = site_count,
        .grid = grid,
        .probe = dim3_at(probes->items[0].number, grid),
        .probe_extents = extents_of(&probes->items[0], site_count),
    };
    find_strides(&finder, probes);

    SiteEvidence *evidence = memory_alloc((size_t)site_count, sizeof *evidence);
    for (int i = 0; i < sample->count; i++)
        add_evidence(&finder, &sample->items[i], evidence);

    double irregular_lines = 0;
    double all_lines = 1; // so that a kernel with none divides by something
    for (int site = 0; site < site_count; site++) {
        const SiteEvidence *seen = &evidence[site];
        all_lines += seen->extent.lines;
        if (BLOCKS_FOR_A_STRAY * seen->strays > seen->blocks)
            motions[site].is_regular = false;
        if (!motions[site].is_regular && seen->blocks > 0) {
            irregular_lines += seen->extent.lines;
            choose_leap(&motions[site], seen, grid);
        }
    }

    free(evidence);
    free(finder.probe_extents);
    return irregular_lines / all_lines;
}
