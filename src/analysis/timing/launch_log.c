#include "analysis/timing/launch_log.h"

#include "analysis/counts/sample.h"

#include <stdlib.h>

// The work of logging is counted in warp instructions. A line costs as much as LINE_COST of them.
enum { USUAL_BUDGET = 500000, LARGE_BUDGET = 12000000, LINE_COST = 6, BLOCK_COST = 50 };
enum { FEWEST_SAMPLED = 4, NEAR_LOGS = 64 };

typedef struct {
    int64_t lowest, highest; // `highest` is 0 if the block never makes the access
    int count;
} Extent;

// The caller frees the extents, of which there is one for each access.
static Extent *extents_of(const LaunchLog *log, const BlockLog *block) {
    Extent *extents = memory_alloc((size_t)log->access_count, sizeof *extents);
    for (const LineAccess *it = block->lines.items; it < block->lines.items + block->lines.count;
         it++) {
        Extent *own = &extents[it->access];
        int64_t start = (int64_t)it->line * LINE_WORDS;
        int64_t word = start + __builtin_ctz(it->words);
        own->lowest = own->count++ ? MIN(own->lowest, word) : word;
        own->highest = MAX(own->highest, start + LINE_WORDS);
    }
    return extents;
}

static int along(Dim3 place, int axis) {
    return axis == 0 ? place.x : axis == 1 ? place.y : place.z;
}

// `probes` are a block and its next neighbour along each axis that has one, in that order.
static void find_strides(LaunchLog *log, const BlockLogs *probes, const Extent *first) {
    for (int i = 0; i < log->access_count; i++)
        log->motions[i].is_regular = first[i].count;
    for (int axis = 0, next = 1; axis < 3; axis++) {
        if (along(log->context.launch->grid, axis) == 1)
            continue;
        Extent *other = extents_of(log, &probes->items[next++]);
        for (int i = 0; i < log->access_count; i++) {
            log->motions[i].strides[axis] = other[i].lowest - first[i].lowest;
            log->motions[i].is_regular &= other[i].count > 0;
        }
        free(other);
    }
}

// What the logged blocks show of one access.
typedef struct {
    Extent all;
    int blocks, strays; // those that make it, and those of them that the strides do not predict
    double spans;
} Evidence;

static void weigh_block(const LaunchLog *log, const BlockLog *block, Dim3 probe,
                        const Extent *first, Evidence *evidence) {
    Dim3 at = dim3_at(block->number, log->context.launch->grid);
    Extent *extents = extents_of(log, block);
    for (int i = 0; i < log->access_count; i++) {
        if (!extents[i].count)
            continue;
        int64_t predicted = first[i].lowest;
        for (int axis = 0; axis < 3; axis++)
            predicted += log->motions[i].strides[axis] * (along(at, axis) - along(probe, axis));
        Extent *all = &evidence[i].all;
        *all = (Extent){
            .lowest = all->count ? MIN(all->lowest, extents[i].lowest) : extents[i].lowest,
            .highest = MAX(all->highest, extents[i].highest),
            .count = all->count + extents[i].count,
        };
        evidence[i].blocks++;
        evidence[i].strays +=
            predicted != extents[i].lowest && extents[i].count * 4 > first[i].count * 3;
        evidence[i].spans += (double)(extents[i].highest - extents[i].lowest);
    }
    free(extents);
}

// An irregular access that keeps to a small part of its range is taken to advance through it. Any
// other is scattered, and leaps by the golden ratio. Returns the share of the lines that irregular
// accesses ask for.
static double find_motions(LaunchLog *log, const BlockLogs *probes) {
    Dim3 grid = log->context.launch->grid;
    Extent *first = extents_of(log, &probes->items[0]);
    find_strides(log, probes, first);
    Evidence *evidence = memory_alloc((size_t)log->access_count, sizeof *evidence);
    for (int i = 0; i < log->blocks.count; i++)
        weigh_block(log, &log->blocks.items[i], dim3_at(probes->items[0].number, grid), first,
                    evidence);
    double irregular = 0;
    double all = 1;
    for (int i = 0; i < log->access_count; i++) {
        AccessMotion *motion = &log->motions[i];
        const Evidence *own = &evidence[i];
        all += own->all.count;
        if ((motion->is_regular &= 3 * own->strays <= own->blocks) || !own->blocks)
            continue;
        irregular += own->all.count;
        motion->lowest = own->all.lowest / LINE_WORDS * LINE_WORDS;
        motion->range = own->all.highest - motion->lowest;
        bool is_scattered = 4 * own->spans > (double)motion->range * own->blocks;
        motion->strides[0] = is_scattered ? (int64_t)(0.618034 * (double)motion->range)
                                          : motion->range / dim3_volume(grid);
    }
    free(evidence);
    free(first);
    return irregular / all;
}

static double mean_cost(const BlockLogs *blocks) {
    double cost = 0;
    for (int i = 0; i < blocks->count; i++)
        cost += blocks->items[i].totals.instructions + LINE_COST * blocks->items[i].lines.count +
                BLOCK_COST;
    return cost / blocks->count;
}

// Whether the blocks' work has a standard deviation of over a quarter of its mean.
static bool work_varies(const BlockLogs *blocks) {
    double sum = 0;
    double squares = 0;
    double weights = 0;
    for (const BlockLog *it = blocks->items; it < blocks->items + blocks->count; it++) {
        weights += it->weight;
        sum += it->weight * it->totals.instructions;
        squares += it->weight * it->totals.instructions * it->totals.instructions;
    }
    return 16 * squares * weights > 17 * sum * sum;
}

static SimFault record_sample(LaunchLog *log, int64_t wanted) {
    Sample sample = sample_choose(log->context.launch->grid, wanted);
    block_logs_free(&log->blocks);
    SimFault fault = block_logs_record(&log->context, sample_blocks(&sample), &log->blocks);
    for (int i = 0; i < log->blocks.count; i++)
        log->blocks.items[i].weight = (double)sample_weight(&sample, log->blocks.items[i].number);
    sample_free(&sample);
    return fault;
}

static SimFault record_probes(LaunchLog *log, BlockLogs *probes) {
    Dim3 grid = log->context.launch->grid;
    int64_t list[4] = {
        dim3_linear((Dim3){(grid.x - 1) / 3, (grid.y - 1) / 3, (grid.z - 1) / 3}, grid)};
    int64_t count = 1;
    int64_t step = 1;
    for (int axis = 0; axis < 3; step *= along(grid, axis++))
        if (along(grid, axis) > 1)
            list[count++] = list[0] + step;
    return block_logs_record(&log->context, (SimBlocks){.first = 0, .count = count, .list = list},
                             probes);
}

static SimFault record_some(LaunchLog *log, BlockLogs *probes) {
    SimFault fault = record_probes(log, probes);
    if (fault.kind)
        return fault;
    double cost = mean_cost(probes);
    double all = (double)dim3_volume(log->context.launch->grid);
    if (cost * FEWEST_SAMPLED > USUAL_BUDGET || probes->count == all) { // they will have to do
        log->blocks = *probes;
        for (int i = 0; i < probes->count; i++)
            probes->items[i].weight = all / probes->count;
    } else if ((fault = record_sample(log, (int64_t)(USUAL_BUDGET / cost))).kind) {
        return fault;
    }
    bool is_uniform = find_motions(log, probes) < 0.03 && !work_varies(&log->blocks);
    int64_t more = (int64_t)(LARGE_BUDGET / mean_cost(&log->blocks));
    if (is_uniform || log->blocks.count == all || more <= log->blocks.count)
        return fault;
    if (log->blocks.items == probes->items)
        log->blocks = (BlockLogs){0};
    if (!(fault = record_sample(log, more)).kind)
        find_motions(log, probes);
    return fault;
}

bool launch_log_record(LaunchLog *log, const SimLaunch *launch, const GpuModel *card,
                       Error *error) {
    const SimKernel *linked = launch->linked;
    *log = (LaunchLog){.context = {.launch = &log->launch, .card = card},
                       .launch = *launch,
                       .access_count = (int)MIN(linked->pattern_count, UINT16_MAX + 1)};
    if (linked->is_oblivious) { // so its inputs need not be filled either
        log->stripped = sim_without_arithmetic(linked);
        log->launch.linked = &log->stripped;
        log->launch.observer = NULL;
    }
    log->motions = memory_alloc((size_t)log->access_count, sizeof *log->motions);
    for (const SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++)
        if (op->access)
            log->motions[MIN(op->pattern, UINT16_MAX)].op = op;
    BlockLogs probes = {0};
    SimFault fault = record_some(log, &probes);
    if (log->blocks.items != probes.items)
        block_logs_free(&probes);
    if (fault.kind == SIM_FAULT_DEADLOCK) // its blocks wait for each other, so all must run
        fault = record_sample(log, 0);
    for (int i = 0; i < log->blocks.count; i++)
        log_totals_add(&log->totals, &log->blocks.items[i].totals, log->blocks.items[i].weight);
    return !fault.kind || sim_fault_error(&fault, linked, error);
}

void launch_log_free(LaunchLog *log) {
    block_logs_free(&log->blocks);
    free(log->motions);
    free(log->stripped.ops.items);
}

// A bit for each axis along which a block is the last.
static int edges_of(int64_t block, Dim3 grid) {
    Dim3 at = dim3_at(block, grid);
    return (at.x == grid.x - 1) | (at.y == grid.y - 1) << 1 | (at.z == grid.z - 1) << 2;
}

// It is the nearest log at the same edges, or failing that the nearest of all.
int launch_log_stand_in(const LaunchLog *log, int64_t block) {
    const BlockLog *logs = log->blocks.items;
    Dim3 grid = log->context.launch->grid;
    int low = 0;
    int count = log->blocks.count;
    for (int high = count - 1; low < high;) {
        int middle = (low + high + 1) / 2;
        if (logs[middle].number <= block)
            low = middle;
        else
            high = middle - 1;
    }
    int edges = edges_of(block, grid);
    for (int i = 0; i < MIN(2 * count, NEAR_LOGS); i++) {
        int near = i % 2 ? low + (i + 1) / 2 : low - i / 2;
        if (near >= 0 && near < count && edges_of(logs[near].number, grid) == edges)
            return near;
    }
    return low;
}
