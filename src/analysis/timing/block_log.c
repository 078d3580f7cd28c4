#include "analysis/timing/block_log.h"

#include "analysis/backup.h"
#include "analysis/observers.h"

#include <stdlib.h>

enum { MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE };

typedef struct {
    LogContext *context;
    BlockLogs *logs;
} Recorder;

// The cost of an operation's last request to shared memory, which holds while its pattern does.
typedef struct {
    uint32_t serial;
    RequestCost cost;
} KnownCost;

typedef struct {
    Recorder *recorder;
    const double *rates;
    BlockLog log;
    uint32_t rounds[MOST_WARPS];
    // The last shared atomic on floats, the warp that made it, and the last one of another warp.
    WarpRequest latest, rival;
    int latest_warp;
    KnownCost costs[];
} Logger;

static void *open_logger(void *self, const SimBlock *block) {
    Logger *logger =
        memory_alloc(1, sizeof *logger + block->launch->linked->pattern_count * sizeof(KnownCost));
    logger->recorder = self;
    logger->rates = logger->recorder->context->card->rates;
    return logger;
}

static void free_log(BlockLog *log) {
    free(log->lines.items);
    free(log->runs.items);
}

static void close_logger(void *self, void *context) {
    (void)self;
    free_log(&((Logger *)context)->log);
    free(context);
}

static uint32_t buffer_number(LogContext *context, const SimRegion *region) {
    int number = 0;
    while (number < context->buffer_count && context->buffers[number] != region)
        number++;
    if (number == MOST_LOGGED_BUFFERS) // any more share the last number
        return MOST_LOGGED_BUFFERS - 1;
    context->buffers[number] = region;
    context->buffer_count = MAX(context->buffer_count, number + 1);
    return (uint32_t)number;
}

// Returns the most lanes whose addresses agree in the bits of `mask`, among those of `lanes`.
static int most_alike(const WarpRequest *request, SimLanes lanes, uint64_t mask) {
    int most = 0;
    while (lanes) {
        uint64_t first = request->addresses[sim_first_lane(lanes)];
        SimLanes alike = 0;
        FOR_LANES (lane, lanes)
            alike |= (SimLanes) !((request->addresses[lane] ^ first) & mask) << lane;
        most = MAX(most, sim_lane_count(alike));
        lanes &= ~alike;
    }
    return most;
}

// ptxas has a warp combine its integers before an atomic, if all lanes have the same address.
static bool is_combined(const SimOp *op, const WarpRequest *request) {
    return !ptx_type_is_float(op->source->type) &&
           !(op->source->modifiers & (PTX_MOD(CAS) | PTX_MOD(EXCH))) &&
           most_alike(request, request->lanes, UINT64_MAX) == sim_lane_count(request->lanes);
}

static int atomic_turns(const WarpRequest *request, SimLanes lanes) {
    SimLanes by_sector[LINE_SECTORS] = {0};
    FOR_LANES (lane, lanes)
        by_sector[request->addresses[lane] / SECTOR_BYTES % LINE_SECTORS] |= 1U << lane;
    int turns = 0;
    for (int i = 0; i < LINE_SECTORS; i++)
        turns += most_alike(request, by_sector[i], UINT64_MAX);
    return turns;
}

static void log_global(Logger *logger, const SimAccess *access) {
    const SimOp *op = access->op;
    BlockLog *log = &logger->log;
    WarpRequest request = request_of(access, PTX_SPACE_GLOBAL);
    uint32_t round = logger->rounds[access->warp->index]++;
    uint32_t run = ~0U >> (LINE_WORDS - DIVIDE_UP(op->width, 4));
    int first = log->lines.count;
    int sectors = 0;
    int words = 0;
    for (SimLanes left = request.lanes, lanes; left; left &= ~lanes) {
        const SimRegion *region = sim_access_region(access, sim_first_lane(left));
        uint64_t line = request.addresses[sim_first_lane(left)] / LINE_BYTES;
        LineAccess own = {
            .line = buffer_number(logger->recorder->context, region) << LINE_BITS |
                    (uint32_t)(line - region->address / LINE_BYTES) % (1U << LINE_BITS),
            .words = 0,
            .round = round,
            .access = (uint16_t)MIN(op->pattern, UINT16_MAX),
            .warp = (uint8_t)access->warp->index,
        };
        lanes = 0;
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            uint32_t is_in = (left >> lane & 1) & (request.addresses[lane] / LINE_BYTES == line);
            lanes |= is_in << lane;
            own.words |= is_in * run << (request.addresses[lane] / 4 % LINE_WORDS);
        }
        if (op->access == SIM_ATOMIC)
            own.turns = (uint8_t)(is_combined(op, &request) ? 1 : atomic_turns(&request, lanes));
        sectors += __builtin_popcount(line_sectors(own.words));
        words += __builtin_popcount(own.words);
        *ARRAY_PUSH(&log->lines) = own;
    }
    // The L1 has the banks of shared memory, and can look up a few lines at a time.
    int lines = log->lines.count - first;
    int wavefronts =
        lines == 1 && op->width <= BANK_BYTES ? 1 : request_wavefronts(&request, NULL).pieces;
    log->totals.global_seconds +=
        MAX(wavefronts / logger->rates[RATE_WAVEFRONTS], lines / logger->rates[RATE_L1_LINES]);
    *(op->access == SIM_LOAD ? &log->totals.read_sectors : &log->totals.write_sectors) += sectors;
    log->totals.used_bytes += 4 * words;
}

// A shared atomic on floats is a loop of compare-and-swaps, which goes round again whenever another
// warp has changed the word. Each other warp is taken to clash with this one as often as the last
// did, and half of them to come first.
static double count_retries(Logger *logger, const SimWarp *warp, const WarpRequest *request) {
    if (warp->index != logger->latest_warp)
        logger->rival = logger->latest;
    logger->latest = *request;
    logger->latest_warp = warp->index;
    int clashes = 0;
    FOR_LANES (lane, request->lanes)
        FOR_LANES (other, logger->rival.lanes)
            clashes += request->addresses[lane] == logger->rival.addresses[other];
    return (warp->block->warp_count - 1) / 2.0 * clashes / sim_lane_count(request->lanes);
}

// An atomic serves one lane of a bank at a time, unless it only adds 1.
static void log_shared_atomic(Logger *logger, const SimAccess *access) {
    const PtxInstruction *source = access->op->source;
    WarpRequest request = request_of(access, PTX_SPACE_SHARED);
    const PtxOperand *added = &source->operands[source->operand_count - 1];
    bool counts =
        source->modifiers & PTX_MOD(ADD) && added->kind == PTX_OPERAND_INTEGER && added->value == 1;
    int turns = counts ? request_wavefronts(&request, NULL).pieces
                : is_combined(access->op, &request)
                    ? 1
                    : most_alike(&request, request.lanes, (uint64_t)(BANK_COUNT - 1) * BANK_BYTES);
    logger->log.totals.shared_seconds +=
        ptx_type_is_float(source->type) ? (turns + count_retries(logger, access->warp, &request)) /
                                              logger->rates[RATE_SHARED_FLOAT_ATOMICS]
                                        : turns / logger->rates[RATE_SHARED_ATOMICS];
}

static void log_shared(Logger *logger, const SimAccess *access, SimLanes lanes) {
    const SimOp *op = access->op;
    LogTotals *totals = &logger->log.totals;
    totals->shared_bytes += sim_lane_count(lanes) * op->width;
    if (op->access == SIM_ATOMIC) {
        log_shared_atomic(logger, access);
        return;
    }
    KnownCost *known = &logger->costs[op->pattern];
    if (!access->pattern || known->serial != access->pattern->serial)
        *known = (KnownCost){.serial = access->pattern ? access->pattern->serial : 0,
                             .cost = request_merged_cost(access)};
    totals->wavefronts += known->cost.pieces;
    totals->ideal_wavefronts += known->cost.ideal;
    totals->shared_load_wavefronts += op->access == SIM_LOAD ? known->cost.pieces : 0;
    // The cycle in which cp.async stores is the one that its load has been charged for.
    if (op->source->expanded_from != PTX_CP)
        totals->shared_seconds += known->cost.pieces / logger->rates[RATE_WAVEFRONTS];
}

// Constant memory serves one address at a time, and local memory one offset.
static int count_offsets(const SimAccess *access, SimLanes lanes) {
    int count = 0;
    for (; lanes; count++) {
        uint32_t first = access->offsets[sim_first_lane(lanes)];
        for (int lane = 0; lane < WARP_SIZE; lane++)
            lanes &= ~((SimLanes)(access->offsets[lane] == first) << lane);
    }
    return count;
}

static void log_access(void *context, const SimAccess *access) {
    Logger *logger = context;
    SimLanes shared = sim_access_lanes_in(access, PTX_SPACE_SHARED);
    if (shared)
        log_shared(logger, access, shared);
    if (sim_access_lanes_in(access, PTX_SPACE_GLOBAL))
        log_global(logger, access);
    int locals = count_offsets(access, sim_access_lanes_in(access, PTX_SPACE_LOCAL));
    int constants = count_offsets(access, sim_access_lanes_in(access, PTX_SPACE_CONST));
    if (locals)
        logger->log.totals.global_seconds +=
            MAX((int)DIVIDE_UP(access->op->width, 4), locals / 4) / logger->rates[RATE_WAVEFRONTS];
    if (constants > 1)
        logger->log.totals.constant_seconds += constants / logger->rates[RATE_CONSTANT_ADDRESSES];
}

static void log_run(void *context, const SimOp *first, const SimOp *last, const SimWarp *warp,
                    SimLanes lanes) {
    (void)lanes;
    BlockLog *log = &((Logger *)context)->log;
    *ARRAY_PUSH(&log->runs) =
        (uint32_t)((first - warp->block->launch->linked->ops.items) * WARP_SIZE + warp->index);
    log->totals.instructions += (double)(last - first + 1);
}

static uint32_t last_round(const Logger *logger) {
    uint32_t last = 0;
    for (int i = 0; i < MOST_WARPS; i++)
        last = MAX(last, logger->rounds[i]);
    return last;
}

static void log_barrier(void *context, const SimBlock *block) {
    Logger *logger = context;
    *ARRAY_PUSH(&logger->log.runs) = RUN_BARRIER;
    uint32_t last = last_round(logger);
    for (int i = 0; i < block->warp_count; i++)
        logger->rounds[i] = last;
}

// The simulator runs one warp after another, so this interleaves their requests.
static void sort_by_round(LineAccesses *lines, uint32_t rounds) {
    int *starts = memory_alloc(rounds + 1, sizeof *starts);
    LineAccess *sorted = memory_alloc((size_t)lines->count, sizeof *sorted);
    for (int i = 0; i < lines->count; i++)
        starts[lines->items[i].round + 1]++;
    for (uint32_t round = 0; round < rounds; round++)
        starts[round + 1] += starts[round];
    for (int i = 0; i < lines->count; i++)
        sorted[starts[lines->items[i].round]++] = lines->items[i];
    free(lines->items);
    free(starts);
    *lines = (LineAccesses){.items = sorted, .count = lines->count, .capacity = lines->count};
}

static void end_block(void *context, const SimBlock *block) {
    Logger *logger = context;
    sort_by_round(&logger->log.lines, last_round(logger));
    logger->log.number = block->number;
    logger->log.weight = 1;
    *ARRAY_PUSH(logger->recorder->logs) = logger->log;
    logger->log = (BlockLog){0};
    memset(logger->rounds, 0, sizeof logger->rounds);
}

static int compare_logs(const void *a, const void *b) {
    int64_t first = ((const BlockLog *)a)->number;
    int64_t second = ((const BlockLog *)b)->number;
    return (first > second) - (first < second);
}

SimFault block_logs_record(LogContext *context, SimBlocks blocks, BlockLogs *logs) {
    Recorder recorder = {.context = context, .logs = logs};
    Backup *backup = backup_open();
    SimObserver saver = backup_observer(backup);
    Observers observers = {0};
    observers_add(&observers, context->launch->observer);
    observers_add(&observers, &saver);
    observers_add(&observers, &(SimObserver){
                                  .self = &recorder,
                                  .open = open_logger,
                                  .close = close_logger,
                                  .block_end = end_block,
                                  .access = log_access,
                                  .run = log_run,
                                  .barrier = log_barrier,
                                  .bad_access = sim_drop_bad_access,
                              });
    SimObserver all = observers_join(&observers);
    SimLaunch launch = *context->launch;
    launch.observer = &all;
    launch.cores = 1;
    launch.output = NULL;
    launch.has_wild_faults = launch.may_defer_writes = false;
    launch.step_budget =
        launch.step_budget ? MIN(launch.step_budget, MOST_LOGGED_STEPS) : MOST_LOGGED_STEPS;
    SimFault fault = sim_launch_blocks(&launch, blocks);
    backup_restore(backup);
    backup_close(backup);
    if (logs->count)
        qsort(logs->items, (size_t)logs->count, sizeof(BlockLog), compare_logs);
    return fault;
}

void block_logs_free(BlockLogs *logs) {
    for (int i = 0; i < logs->count; i++)
        free_log(&logs->items[i]);
    free(logs->items);
    *logs = (BlockLogs){0};
}

void log_totals_add(LogTotals *sum, const LogTotals *part, double weight) {
    sum->instructions += weight * part->instructions;
    sum->global_seconds += weight * part->global_seconds;
    sum->shared_seconds += weight * part->shared_seconds;
    sum->constant_seconds += weight * part->constant_seconds;
    sum->shared_load_wavefronts += weight * part->shared_load_wavefronts;
    sum->wavefronts += weight * part->wavefronts;
    sum->ideal_wavefronts += weight * part->ideal_wavefronts;
    sum->shared_bytes += weight * part->shared_bytes;
    sum->read_sectors += weight * part->read_sectors;
    sum->write_sectors += weight * part->write_sectors;
    sum->used_bytes += weight * part->used_bytes;
}
