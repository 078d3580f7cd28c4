#include "analysis/counts/counters.h"

#include "analysis/counts/request.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE };

// An operation's requests since its pattern last changed. A pattern's cost depends only on its
// phase: the lowest lane's offset within a sector, or within a bank's word.
typedef struct {
    uint32_t serial; // of the pattern; 0 if there was none
    int lanes;
    PtxSpace space;
    uint64_t count, pieces, ideal;
    struct {
        uint8_t pieces, ideal; // 0 until they are known
    } costs[SECTOR_BYTES];
    RequestCost merged; // of each request, if the operation has a `merged_width`
} Requests;

typedef struct {
    Work work;
    uint64_t warps_entered, lanes_entered; // for the basic block that starts at this operation
} OpTally;

typedef struct {
    const Counters *counters;
    const SimKernel *linked;
    Counts counts;
    uint64_t weight;
    SimLanes touched[MOST_WARPS], wrote[MOST_WARPS]; // in the block that is running
    Requests *requests; // by pattern: those that have not been added to `ops` yet
    OpTally ops[];
} Tally;

int counters_flops_of(const SimOp *op) {
    if (op->is_glue || !ptx_type_is_float(op->source->type))
        return 0;
    const PtxInstruction *source = op->source;
    int items = ptx_type_item(source->type) == source->type ? 1 : 2;
    switch (source->opcode) {
    case PTX_ADD:
    case PTX_SUB:
    case PTX_MUL:
    case PTX_DIV: return items;
    case PTX_FMA:
    case PTX_MAD: return 2 * items;
    case PTX_MMA:
    case PTX_WMMA:
        return op->access ? 0
                          : 2 * source->matrix.m * source->matrix.n * source->matrix.k / WARP_SIZE;
    default: return 0;
    }
}

static void add_traffic(Traffic *sum, const Traffic *part) {
    sum->values += part->values;
    sum->requests += part->requests;
    sum->bytes += part->bytes;
    sum->pieces += part->pieces;
    sum->ideal += part->ideal;
}

Traffic traffic_sum(const Traffic kinds[ACCESS_KINDS]) {
    Traffic sum = {0};
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        add_traffic(&sum, &kinds[kind]);
    return sum;
}

static void add_work(Work *sum, const Work *part) {
    for (int kind = 0; kind < ACCESS_KINDS; kind++) {
        add_traffic(&sum->global[kind], &part->global[kind]);
        add_traffic(&sum->shared[kind], &part->shared[kind]);
        add_traffic(&sum->merged[kind], &part->merged[kind]);
    }
    sum->branches.executed += part->branches.executed;
    sum->branches.divergent += part->branches.divergent;
    sum->branches.scattered += part->branches.scattered;
    sum->has_library |= part->has_library;
    sum->instructions += part->instructions;
    sum->flops += part->flops;
}

static int compare_lines(const void *a, const void *b) {
    const LineWork *first = a;
    const LineWork *second = b;
    int order = strcmp(first->path, second->path);
    return order ? order : first->line - second->line;
}

static Work *line_of(Counts *counts, const char *path, int line) {
    LineWork wanted = {.path = path, .line = line};
    for (int i = 0; i < counts->lines.count; i++)
        if (compare_lines(&counts->lines.items[i], &wanted) == 0)
            return &counts->lines.items[i].work;
    *ARRAY_PUSH(&counts->lines) = wanted;
    return &counts->lines.items[counts->lines.count - 1].work;
}

void counts_add(Counts *sum, const Counts *part) {
    sum->threads.total += part->threads.total;
    sum->threads.idle += part->threads.idle;
    sum->threads.no_output += part->threads.no_output;
    sum->warps.total += part->warps.total;
    sum->warps.full += part->warps.full;
    sum->warps.divergent += part->warps.divergent;
    sum->warps.idle += part->warps.idle;
    sum->blocks_run += part->blocks_run;
    sum->is_cut_short |= part->is_cut_short;
    sum->blocks += part->blocks;
    add_work(&sum->work, &part->work);
    for (int i = 0; i < part->lines.count; i++) {
        const LineWork *line = &part->lines.items[i];
        add_work(line_of(sum, line->path, line->line), &line->work);
    }
    if (sum->lines.count)
        qsort(sum->lines.items, (size_t)sum->lines.count, sizeof(LineWork), compare_lines);
}

static void *open_tally(void *self, const SimBlock *block) {
    const SimKernel *linked = block->launch->linked;
    Tally *tally = memory_alloc(1, sizeof *tally + (size_t)linked->ops.count * sizeof(OpTally));
    tally->counters = self;
    tally->linked = linked;
    tally->requests = memory_alloc(linked->pattern_count, sizeof(Requests));
    return tally;
}

static OpTally *tally_of(Tally *tally, const SimOp *op) {
    return &tally->ops[op - tally->linked->ops.items];
}

static void add_requests(Tally *tally, const SimOp *op) {
    const Requests *last = &tally->requests[op->pattern];
    Work *work = &tally_of(tally, op)->work;
    uint64_t values = last->count * (uint64_t)last->lanes;
    Traffic traffic = {.values = values,
                       .requests = last->count,
                       .bytes = values * op->width,
                       .pieces = last->pieces,
                       .ideal = last->ideal};
    add_traffic(&(last->space == PTX_SPACE_SHARED ? work->shared : work->global)[op->access],
                &traffic);
    if (op->merged_width || op->is_merged_away) {
        traffic.requests = op->merged_width ? last->count : 0;
        traffic.pieces = last->count * (uint64_t)last->merged.pieces;
        traffic.ideal = last->count * (uint64_t)last->merged.ideal;
    }
    if (last->space == PTX_SPACE_SHARED)
        add_traffic(&work->merged[op->access], &traffic);
}

static void close_tally(void *self, void *context) {
    Counts *sum = ((Counters *)self)->counts;
    Tally *tally = context;

    uint64_t warps = 0;
    uint64_t lanes = 0;
    for (int pc = 0; pc < tally->linked->ops.count; pc++) {
        const SimOp *op = &tally->linked->ops.items[pc];
        Work *work = &tally->ops[pc].work;
        if (op->access)
            add_requests(tally, op);
        warps += tally->ops[pc].warps_entered;
        lanes += tally->ops[pc].lanes_entered;
        work->instructions = op->is_glue || op->source->is_later_part ? 0 : warps;
        work->flops = lanes * (uint64_t)counters_flops_of(op);
        work->has_library = op->source->is_in_library && (op->access || work->branches.executed);
        if (warps && !op->is_glue) {
            add_work(&tally->counts.work, work);
            add_work(line_of(&tally->counts, ptx_file_path(tally->linked->module, op->place.file),
                             op->place.line),
                     work);
        }
        if (op->control != SIM_PLAIN)
            warps = lanes = 0;
    }
    counts_add(sum, &tally->counts);
    counts_free(&tally->counts);
    free(tally->requests);
    free(tally);
}

static void learn_cost(Tally *tally, const SimAccess *access, PtxSpace space, uint32_t phase) {
    Requests *last = &tally->requests[access->op->pattern];
    if (!access->pattern || last->serial != access->pattern->serial) {
        add_requests(tally, access->op);
        *last = (Requests){
            .serial = access->pattern ? access->pattern->serial : 0,
            .lanes = sim_lane_count(sim_access_lanes_in(access, space)),
            .space = space,
        };
        if (access->op->merged_width)
            last->merged = request_merged_cost(access);
    }
    RequestCost cost = request_cost(access, space);
    last->costs[phase].pieces = (uint8_t)cost.pieces;
    last->costs[phase].ideal = (uint8_t)cost.ideal;
}

static inline void count_requests(Tally *tally, const SimAccess *access, PtxSpace space,
                                  uint64_t count) {
    const SimPattern *pattern = access->pattern;
    Requests *last = &tally->requests[access->op->pattern];
    uint32_t phase = pattern ? (access->region->offset + access->offsets[pattern->lowest]) &
                                   (space == PTX_SPACE_SHARED ? BANK_BYTES - 1 : SECTOR_BYTES - 1)
                             : 0;
    if (!pattern || last->serial != pattern->serial || !last->costs[phase].pieces)
        learn_cost(tally, access, space, phase);
    count *= tally->weight;
    last->count += count;
    last->pieces += count * last->costs[phase].pieces;
    last->ideal += count * last->costs[phase].ideal;
}

static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    (void)context, (void)op, (void)region;
    return true;
}

static void count_muted_loads(void *context, const SimAccess *access, uint64_t count) {
    if (access->region->space == PTX_SPACE_GLOBAL || access->region->space == PTX_SPACE_SHARED)
        count_requests(context, access, access->region->space, count);
}

static void count_access(void *context, const SimAccess *access) {
    Tally *tally = context;
    SimLanes global = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    SimLanes shared = sim_access_lanes_in(access, PTX_SPACE_SHARED);
    if (shared)
        count_requests(tally, access, PTX_SPACE_SHARED, 1);
    if (!global)
        return;
    count_requests(tally, access, PTX_SPACE_GLOBAL, 1);
    tally->touched[access->warp->index] |= global;
    if (access->op->access != SIM_LOAD)
        tally->wrote[access->warp->index] |= global;
}

// A guard at the data's edges changes its answer at most twice along a row of the block.
static bool is_scattered(const SimWarp *warp, SimLanes lanes, SimLanes taken) {
    int width = warp->block->launch->block.x;
    int row = -1;
    int changes = 0;
    bool was_taken = false;
    FOR_LANES (lane, lanes) {
        int own_row = (warp->index * WARP_SIZE + lane) / width;
        bool is_taken = taken >> lane & 1;
        changes = own_row == row ? changes + (is_taken != was_taken) : 0;
        if (changes > 2)
            return true;
        row = own_row;
        was_taken = is_taken;
    }
    return false;
}

static void count_branch(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                         SimLanes taken) {
    Tally *tally = context;
    Work *work = &tally_of(tally, op)->work;
    work->branches.executed += tally->weight;
    if (!taken || taken == lanes)
        return;
    work->branches.divergent += tally->weight;
    work->branches.scattered += is_scattered(warp, lanes, taken) ? tally->weight : 0;
}

static void count_run(void *context, const SimOp *first, const SimOp *last, const SimWarp *warp,
                      SimLanes lanes) {
    (void)last, (void)warp;
    Tally *tally = context;
    tally_of(tally, first)->warps_entered += tally->weight;
    tally_of(tally, first)->lanes_entered +=
        tally->weight * (uint64_t)(lanes == ~0U ? WARP_SIZE : sim_lane_count(lanes));
}

static void weigh_block(void *context, const SimBlock *block) {
    Tally *tally = context;
    tally->weight = (uint64_t)sample_weight(tally->counters->sample, block->number);
}

static void count_block(void *context, const SimBlock *block) {
    Tally *tally = context;
    Counts *counts = &tally->counts;
    uint64_t weight = tally->weight;
    for (int i = 0; i < block->warp_count; i++) {
        SimLanes present = block->warps[i].present;
        SimLanes touched = tally->touched[i] | block->warps[i].muted_lanes;
        counts->threads.total += weight * (uint64_t)sim_lane_count(present);
        counts->threads.idle += weight * (uint64_t)sim_lane_count(present & ~touched);
        counts->threads.no_output += weight * (uint64_t)sim_lane_count(present & ~tally->wrote[i]);
        counts->warps.total += weight;
        counts->warps.full += weight * (touched == present);
        counts->warps.idle += weight * (touched == 0);
        counts->warps.divergent += weight * (touched != present && touched != 0);
        tally->touched[i] = tally->wrote[i] = 0;
    }
    if (tally->counters->blocks_done)
        atomic_fetch_add_explicit(tally->counters->blocks_done, 1, memory_order_relaxed);
}

SimObserver counters_observer(Counters *counters) {
    counters->counts->blocks_run = counters->sample->count;
    counters->counts->blocks = counters->sample->all;
    return (SimObserver){
        .self = counters,
        .open = open_tally,
        .close = close_tally,
        .block_begin = weigh_block,
        .block_end = count_block,
        .access = count_access,
        .branch = count_branch,
        .run = count_run,
        .only_counts = only_counts,
        .muted_loads = count_muted_loads,
    };
}

void counts_free(Counts *counts) {
    free(counts->lines.items);
    *counts = (Counts){0};
}
