// Each core keeps a tally of its own, by operation, so counting needs no locks. When the core is
// done, its tally is sorted into source lines and added to the launch's counts.
//
// Two things keep this cheap. Instructions are not counted one by one, but from how often each
// basic block is entered. And an operation's requests nearly always repeat one pattern of addresses
// (see sim/pattern.h), whose cost depends only on its phase: the lowest lane's offset within a
// sector, or within a bank's word. So the cost of each phase is worked out once and remembered.
//
// A *request* is one warp's access. Its cost is in *pieces*, which are sectors of global memory or
// passes over the banks of shared memory, and `ideal` is the fewest that could do. If only a sample
// of blocks runs, each has a *weight*: how many of the grid's blocks it stands for.
#include "analysis/counts/counters.h"

#include "analysis/counts/request.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE,
    // Along a row of threads, a guard changes its answer only where the data begins and ends.
    MOST_CHANGES_OF_A_GUARD = 2,
};

// The requests that an operation has made since its pattern last changed.
typedef struct {
    uint32_t serial; // of the pattern; 0 if there was none
    int lanes;       // how many take part in each request
    PtxSpace space;
    uint64_t count, pieces, ideal;
    struct {
        uint8_t pieces, ideal; // 0 until they are known
    } costs[SECTOR_BYTES];     // of one request, by phase
    RequestCost merged;        // of one request, if the operation has a `merged_width`
} RequestBatch;

typedef struct {
    Work work;
    uint64_t warps_entered, lanes_entered; // for the basic block that starts at this operation
} OpTally;

// What one core has counted.
typedef struct {
    const Counters *counters;
    const SimKernel *linked;
    Counts counts;
    uint64_t weight; // of the block that is running
    // For each warp of that block, these are the lanes that have accessed global memory, and those
    // that have written to it.
    SimLanes accessed[MOST_WARPS], wrote[MOST_WARPS];
    RequestBatch *batches; // by `pattern`, which numbers the accesses; not yet in `ops`
    OpTally ops[];
} CoreTally;

// Returns the flops that one thread does in an operation. Glue is what the linker has added.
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
        if (op->access) // wmma's loads and stores have the same opcode
            return 0;
        return 2 * source->matrix.m * source->matrix.n * source->matrix.k / WARP_SIZE;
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
    sum->row_alignment = MAX(sum->row_alignment, part->row_alignment);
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

// Returns the work of a source line, which is added to the counts if it is new.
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
    CoreTally *tally = memory_alloc(1, sizeof *tally + (size_t)linked->ops.count * sizeof(OpTally));
    tally->counters = self;
    tally->linked = linked;
    tally->batches = memory_alloc(linked->pattern_count, sizeof(RequestBatch));
    return tally;
}

static OpTally *tally_of(CoreTally *tally, const SimOp *op) {
    return &tally->ops[op - tally->linked->ops.items];
}

// Returns what a batch's traffic becomes once ptxas has merged neighbouring accesses to shared
// memory. The first access of a merged group makes one wide request, and the others make none.
static Traffic after_merging(Traffic traffic, const SimOp *op, const RequestBatch *batch) {
    if (op->merged_width || op->is_merged_away) {
        traffic.requests = op->merged_width ? batch->count : 0;
        traffic.pieces = batch->count * (uint64_t)batch->merged.pieces;
        traffic.ideal = batch->count * (uint64_t)batch->merged.ideal;
    }
    return traffic;
}

// Adds an operation's batch of requests to its work.
static void add_batch(CoreTally *tally, const SimOp *op) {
    const RequestBatch *batch = &tally->batches[op->pattern];
    uint64_t values = batch->count * (uint64_t)batch->lanes;
    Traffic traffic = {
        .values = values,
        .requests = batch->count,
        .bytes = values * op->width,
        .pieces = batch->pieces,
        .ideal = batch->ideal,
    };

    Work *work = &tally_of(tally, op)->work;
    if (batch->space == PTX_SPACE_SHARED) {
        Traffic merged = after_merging(traffic, op, batch);
        add_traffic(&work->shared[op->access], &traffic);
        add_traffic(&work->merged[op->access], &merged);
    } else {
        add_traffic(&work->global[op->access], &traffic);
    }
}

// The tensor cores move rows of 16 bytes, or for sums of 32 bytes, in pieces that are narrower.
static uint8_t row_alignment_of(const SimOp *op) {
    enum { FACTOR_ROW_BYTES = 16, SUM_ROW_BYTES = 32 };
    const PtxInstruction *source = op->source;
    if (source->opcode == PTX_WMMA && source->type == PTX_F32)
        return SUM_ROW_BYTES;
    if (source->opcode == PTX_WMMA || source->expanded_from == PTX_LDMATRIX ||
        source->expanded_from == PTX_STMATRIX)
        return FACTOR_ROW_BYTES;
    return (uint8_t)op->width;
}

// Completes the work of an operation that so many warps and lanes have run, and adds it to the
// core's counts, for the launch and for its source line.
static void add_op(CoreTally *tally, const SimOp *op, uint64_t warps, uint64_t lanes) {
    if (op->access)
        add_batch(tally, op);

    Work *work = &tally_of(tally, op)->work;
    work->instructions = op->source->is_later_part ? 0 : warps; // an expansion counts as one
    work->flops = lanes * (uint64_t)counters_flops_of(op);
    if (work->shared[op->access].requests)
        work->row_alignment = row_alignment_of(op);
    work->has_library = op->source->is_in_library && (op->access || work->branches.executed);

    const char *path = ptx_file_path(tally->linked->module, op->place.file);
    add_work(&tally->counts.work, work);
    add_work(line_of(&tally->counts, path, op->place.line), work);
}

// Adds the work of every operation that has run. Whoever enters a basic block runs all the rest of
// it.
static void add_all_ops(CoreTally *tally) {
    uint64_t warps = 0;
    uint64_t lanes = 0;
    for (int pc = 0; pc < tally->linked->ops.count; pc++) {
        const SimOp *op = &tally->linked->ops.items[pc];
        warps += tally->ops[pc].warps_entered;
        lanes += tally->ops[pc].lanes_entered;
        if (warps && !op->is_glue)
            add_op(tally, op, warps, lanes);

        bool ends_basic_block = op->control != SIM_PLAIN;
        if (ends_basic_block) {
            warps = 0;
            lanes = 0;
        }
    }
}

static void close_tally(void *self, void *context) {
    const Counters *counters = self;
    CoreTally *tally = context;
    add_all_ops(tally);
    counts_add(counters->counts, &tally->counts);

    counts_free(&tally->counts);
    free(tally->batches);
    free(tally);
}

// Says whether an access has the pattern that a batch is for.
static inline bool belongs_to(const SimAccess *access, const RequestBatch *batch) {
    return access->pattern && batch->serial == access->pattern->serial;
}

// Works out the cost of an access's phase. If its pattern is new, this first starts a new batch.
static void learn_cost(CoreTally *tally, const SimAccess *access, PtxSpace space, uint32_t phase) {
    RequestBatch *batch = &tally->batches[access->op->pattern];
    if (!belongs_to(access, batch)) {
        add_batch(tally, access->op);
        *batch = (RequestBatch){
            .serial = access->pattern ? access->pattern->serial : 0,
            .lanes = sim_lane_count(sim_access_lanes_in(access, space)),
            .space = space,
        };
        if (access->op->merged_width)
            batch->merged = request_merged_cost(access);
    }

    RequestCost cost = request_cost(access, space);
    batch->costs[phase].pieces = (uint8_t)cost.pieces;
    batch->costs[phase].ideal = (uint8_t)cost.ideal;
}

static inline uint32_t phase_of(const SimAccess *access, PtxSpace space) {
    if (!access->pattern)
        return 0;
    uint32_t lowest = access->region->offset + access->offsets[access->pattern->lowest];
    return space == PTX_SPACE_SHARED ? lowest % BANK_BYTES : lowest % SECTOR_BYTES;
}

// Counts `count` requests that are like the part of an access which goes to one state space.
static inline void count_requests(CoreTally *tally, const SimAccess *access, PtxSpace space,
                                  uint64_t count) {
    RequestBatch *batch = &tally->batches[access->op->pattern];
    uint32_t phase = phase_of(access, space);
    if (!belongs_to(access, batch) || !batch->costs[phase].pieces)
        learn_cost(tally, access, space, phase);

    count *= tally->weight;
    batch->count += count;
    batch->pieces += count * batch->costs[phase].pieces;
    batch->ideal += count * batch->costs[phase].ideal;
}

// Tells the simulator that this observer need not see each load. It may instead mute loads that
// repeat a pattern, and later say how many there were.
static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    (void)context;
    (void)op;
    (void)region;
    return true;
}

static void count_muted_loads(void *context, const SimAccess *access, uint64_t count) {
    PtxSpace space = access->region->space;
    if (space == PTX_SPACE_GLOBAL || space == PTX_SPACE_SHARED)
        count_requests(context, access, space, count);
}

// The lanes of a generic access may go to both shared and global memory.
static void count_access(void *context, const SimAccess *access) {
    CoreTally *tally = context;
    SimLanes global = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    SimLanes shared = sim_access_lanes_in(access, PTX_SPACE_SHARED);
    if (shared)
        count_requests(tally, access, PTX_SPACE_SHARED, 1);
    if (!global)
        return;

    count_requests(tally, access, PTX_SPACE_GLOBAL, 1);
    tally->accessed[access->warp->index] |= global;
    if (access->op->access != SIM_LOAD)
        tally->wrote[access->warp->index] |= global;
}

// Says whether the lanes that took a branch are more scattered along a row of the block than a
// guard at the data's edges could make them.
static bool is_scattered(const SimWarp *warp, SimLanes lanes, SimLanes taken) {
    int width = warp->block->launch->block.x;
    int last_row = -1;
    bool was_taken = false;
    int changes = 0;
    FOR_LANES (lane, lanes) {
        int row = (warp->index * WARP_SIZE + lane) / width;
        bool is_taken = (taken >> lane) & 1;
        if (row != last_row)
            changes = 0;
        else if (is_taken != was_taken)
            changes++;
        if (changes > MOST_CHANGES_OF_A_GUARD)
            return true;

        last_row = row;
        was_taken = is_taken;
    }
    return false;
}

static void count_branch(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                         SimLanes taken) {
    CoreTally *tally = context;
    Work *work = &tally_of(tally, op)->work;
    work->branches.executed += tally->weight;
    if (!taken || taken == lanes)
        return;

    work->branches.divergent += tally->weight;
    if (is_scattered(warp, lanes, taken))
        work->branches.scattered += tally->weight;
}

// Counts a warp's entry into the basic block that starts at `first`.
static void count_run(void *context, const SimOp *first, const SimOp *last, const SimWarp *warp,
                      SimLanes lanes) {
    (void)last;
    (void)warp;
    CoreTally *tally = context;
    // Most warps are full, and testing for that is quicker than counting bits.
    int lane_count = lanes == ~0U ? WARP_SIZE : sim_lane_count(lanes);
    tally_of(tally, first)->warps_entered += tally->weight;
    tally_of(tally, first)->lanes_entered += tally->weight * (uint64_t)lane_count;
}

static void weigh_block(void *context, const SimBlock *block) {
    CoreTally *tally = context;
    tally->weight = (uint64_t)sample_weight(tally->counters->sample, block->number);
}

// Counts a warp that has ended, and its threads, by whether they used global memory.
static void count_warp(CoreTally *tally, const SimWarp *warp, int index) {
    Counts *counts = &tally->counts;
    uint64_t weight = tally->weight;
    SimLanes present = warp->present;
    SimLanes accessed = tally->accessed[index] | warp->muted_lanes;

    counts->threads.total += weight * (uint64_t)sim_lane_count(present);
    counts->threads.idle += weight * (uint64_t)sim_lane_count(present & ~accessed);
    counts->threads.no_output += weight * (uint64_t)sim_lane_count(present & ~tally->wrote[index]);

    counts->warps.total += weight;
    if (accessed == present)
        counts->warps.full += weight;
    else if (accessed == 0)
        counts->warps.idle += weight;
    else
        counts->warps.divergent += weight;
}

static void count_block(void *context, const SimBlock *block) {
    CoreTally *tally = context;
    for (int i = 0; i < block->warp_count; i++) {
        count_warp(tally, &block->warps[i], i);
        tally->accessed[i] = 0;
        tally->wrote[i] = 0;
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
