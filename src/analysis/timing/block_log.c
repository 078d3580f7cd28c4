// An observer writes the logs while the blocks run in the simulator. An access to global memory is
// kept as the cache lines that it uses, since its cost depends on the caches, and so on what other
// blocks do. Any other access costs the same wherever it runs, so its time is just added up.
//
// The blocks run on one core, which lets them number the buffers together with no lock.
//
// A *site* is one of the kernel's loads, stores or atomics, and a *request* is one warp's access
// there. The warps are taken to make one global request each in a *round*. A *run* is one warp's
// pass through a basic block, and a *wavefront* is one pass over the banks of shared memory.
#include "analysis/timing/block_log.h"

#include "analysis/backup.h"
#include "analysis/observers.h"

#include <stdlib.h>

enum {
    MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE,
    WORD_BYTES = LINE_BYTES / LINE_WORDS,
    // Local memory has a line for each offset, with a word for each lane. The L1 looks up about
    // this many lines in the time of one wavefront, as the rates l1_lines and wavefronts show.
    LOCAL_LINES_A_WAVEFRONT = 4,
};

// These choose the bits in which two addresses must agree to be the same, or in the same bank.
#define SAME_ADDRESS UINT64_MAX
#define SAME_BANK ((uint64_t)(BANK_COUNT - 1) * BANK_BYTES)

// Where the finished logs go.
typedef struct {
    LogContext *context;
    BlockLogs *logs;
} LogDestination;

// The cost of a site's last request to shared memory, which holds while its *pattern* does: the
// distances between its lanes' addresses. Each new pattern has a new serial number.
typedef struct {
    uint32_t serial; // of the pattern; 0 if there was none
    RequestCost cost;
} KnownCost;

typedef struct {
    LogContext *context;
    BlockLogs *logs;
    const double *rates;
    BlockLog log;                // of the block that is running
    uint32_t rounds[MOST_WARPS]; // the round of each warp's next request

    WarpRequest latest; // the last shared atomic on floats
    int latest_warp;    // the warp that made it
    WarpRequest rival;  // the last one that another warp made

    KnownCost costs[]; // by site, whose number is the operation's `pattern`
} BlockLogger;

static void *open_logger(void *self, const SimBlock *block) {
    const LogDestination *destination = self;
    size_t costs_size = block->launch->linked->pattern_count * sizeof(KnownCost);
    BlockLogger *logger = memory_alloc(1, sizeof *logger + costs_size);
    logger->context = destination->context;
    logger->logs = destination->logs;
    logger->rates = destination->context->model->rates;
    return logger;
}

static void free_log(BlockLog *log) {
    free(log->lines.items);
    free(log->runs.items);
}

// A block that faulted leaves an unfinished log behind.
static void close_logger(void *self, void *context) {
    (void)self;
    BlockLogger *logger = context;
    free_log(&logger->log);
    free(logger);
}

// Returns a buffer's number, and gives it the next one if it is new. Once the numbers have run out,
// new buffers share the last.
static uint32_t buffer_number(LogContext *context, const SimRegion *region) {
    for (int i = 0; i < context->buffer_count; i++)
        if (context->buffers[i] == region)
            return (uint32_t)i;
    if (context->buffer_count < MOST_LOGGED_BUFFERS)
        context->buffers[context->buffer_count++] = region;
    return (uint32_t)context->buffer_count - 1;
}

// Returns the number by which the logs know the line that has an address.
static uint32_t line_number(LogContext *context, const SimRegion *region, uint64_t address) {
    uint32_t place = (uint32_t)(address / LINE_BYTES - region->address / LINE_BYTES);
    return buffer_number(context, region) << LINE_BITS | place % (1U << LINE_BITS);
}

// Returns the size of the largest group of `lanes` whose addresses agree in the bits of `mask`.
static int most_alike(const WarpRequest *request, SimLanes lanes, uint64_t mask) {
    int most = 0;
    while (lanes) {
        uint64_t first = request->addresses[sim_first_lane(lanes)];
        SimLanes alike = 0;
        FOR_LANES (lane, lanes)
            if (((request->addresses[lane] ^ first) & mask) == 0)
                alike |= 1U << lane;
        most = MAX(most, sim_lane_count(alike));
        lanes &= ~alike;
    }
    return most;
}

// Says whether an atomic takes one step for the whole warp. ptxas has a warp combine its integers
// first, if all lanes have the same address.
static bool is_combined(const SimOp *op, const WarpRequest *request) {
    bool is_swap = op->source->modifiers & (PTX_MOD(CAS) | PTX_MOD(EXCH));
    if (is_swap || ptx_type_is_float(op->source->type))
        return false;
    return most_alike(request, request->lanes, SAME_ADDRESS) == sim_lane_count(request->lanes);
}

// Returns the steps that the L2 needs for the lanes of an atomic that fall in one line. It works on
// one sector at a time, and lanes with the same address need a step each.
static int global_atomic_steps(const SimOp *op, const WarpRequest *request, SimLanes lanes) {
    if (is_combined(op, request))
        return 1;

    SimLanes by_sector[LINE_SECTORS] = {0};
    FOR_LANES (lane, lanes)
        by_sector[request->addresses[lane] / SECTOR_BYTES % LINE_SECTORS] |= 1U << lane;
    int steps = 0;
    for (int i = 0; i < LINE_SECTORS; i++)
        steps += most_alike(request, by_sector[i], SAME_ADDRESS);
    return steps;
}

// Returns those of `lanes` that fall in the same line as `address`. `words` gets a bit for each
// word of the line that they access.
static SimLanes lanes_in_line(const WarpRequest *request, SimLanes lanes, uint64_t address,
                              uint32_t *words) {
    uint32_t words_of_a_lane = ~0U >> (LINE_WORDS - DIVIDE_UP(request->width, WORD_BYTES));
    SimLanes found = 0;
    *words = 0;
    FOR_LANES (lane, lanes) {
        uint64_t own = request->addresses[lane];
        if (own / LINE_BYTES == address / LINE_BYTES) {
            found |= 1U << lane;
            *words |= words_of_a_lane << (own / WORD_BYTES % LINE_WORDS);
        }
    }
    return found;
}

// Adds a LineAccess to the log for each line of a request to global memory.
static void log_lines(BlockLogger *logger, const SimAccess *access, const WarpRequest *request) {
    const SimOp *op = access->op;
    uint32_t round = logger->rounds[access->warp->index]++;
    SimLanes left = request->lanes;
    while (left) {
        int first_lane = sim_first_lane(left);
        uint64_t address = request->addresses[first_lane];
        LineAccess line = {
            .line = line_number(logger->context, sim_access_region(access, first_lane), address),
            .round = round,
            .site = log_site_of(op),
            .warp = (uint8_t)access->warp->index,
        };
        SimLanes lanes = lanes_in_line(request, left, address, &line.words);
        if (op->access == SIM_ATOMIC)
            line.atomic_steps = (uint8_t)global_atomic_steps(op, request, lanes);

        *ARRAY_PUSH(&logger->log.lines) = line;
        left &= ~lanes;
    }
}

// Returns how long a request to global memory keeps the L1 busy. The L1 has the banks of shared
// memory, and can look up only a few lines at a time.
static double l1_seconds(const double *rates, const WarpRequest *request, int lines) {
    bool is_in_one_row = lines == 1 && request->width <= BANK_BYTES;
    int wavefronts = is_in_one_row ? 1 : request_wavefronts(request, NULL).pieces;
    return MAX(wavefronts / rates[RATE_WAVEFRONTS], lines / rates[RATE_L1_LINES]);
}

static void log_global(BlockLogger *logger, const SimAccess *access) {
    BlockLog *log = &logger->log;
    WarpRequest request = request_of(access, PTX_SPACE_GLOBAL);
    int first = log->lines.count;
    log_lines(logger, access, &request);

    int sectors = 0;
    int words = 0;
    for (int i = first; i < log->lines.count; i++) {
        sectors += __builtin_popcount(line_sectors(log->lines.items[i].words));
        words += __builtin_popcount(log->lines.items[i].words);
    }
    if (request.is_load)
        log->totals.read_sectors += sectors;
    else
        log->totals.write_sectors += sectors;
    log->totals.used_bytes += WORD_BYTES * words;
    log->totals.global_seconds += l1_seconds(logger->rates, &request, log->lines.count - first);
}

// Estimates how often a shared atomic on floats is retried. It is a loop of compare-and-swaps,
// which goes round again whenever another warp has changed the word. Each other warp is taken to
// clash with this one as often as the last did, and half of them to come first.
static double count_retries(BlockLogger *logger, const SimWarp *warp, const WarpRequest *request) {
    if (warp->index != logger->latest_warp)
        logger->rival = logger->latest;
    logger->latest = *request;
    logger->latest_warp = warp->index;

    int clashes = 0;
    FOR_LANES (lane, request->lanes)
        FOR_LANES (other, logger->rival.lanes)
            if (request->addresses[lane] == logger->rival.addresses[other])
                clashes++;
    double earlier_warps = (warp->block->warp_count - 1) / 2.0;
    return earlier_warps * clashes / sim_lane_count(request->lanes);
}

static bool adds_one(const PtxInstruction *atomic) {
    const PtxOperand *added = &atomic->operands[atomic->operand_count - 1];
    return (atomic->modifiers & PTX_MOD(ADD)) && added->kind == PTX_OPERAND_INTEGER &&
           added->value == 1;
}

// A shared atomic serves one lane of a bank at a time. But one that only adds 1 counts the lanes at
// an address together, and so takes as many steps as a store would.
static int shared_atomic_steps(const SimOp *op, const WarpRequest *request) {
    if (adds_one(op->source))
        return request_wavefronts(request, NULL).pieces;
    return is_combined(op, request) ? 1 : most_alike(request, request->lanes, SAME_BANK);
}

static double shared_atomic_seconds(BlockLogger *logger, const SimAccess *access) {
    WarpRequest request = request_of(access, PTX_SPACE_SHARED);
    int steps = shared_atomic_steps(access->op, &request);
    if (!ptx_type_is_float(access->op->source->type))
        return steps / logger->rates[RATE_SHARED_ATOMICS];
    double retries = count_retries(logger, access->warp, &request);
    return (steps + retries) / logger->rates[RATE_SHARED_FLOAT_ATOMICS];
}

// Returns the cost of a shared load or store, which is only worked out again if its pattern is new.
static RequestCost shared_cost(BlockLogger *logger, const SimAccess *access) {
    KnownCost *known = &logger->costs[access->op->pattern];
    if (!access->pattern || known->serial != access->pattern->serial) {
        known->serial = access->pattern ? access->pattern->serial : 0;
        known->cost = request_merged_cost(access);
    }
    return known->cost;
}

static void log_shared(BlockLogger *logger, const SimAccess *access, SimLanes lanes) {
    const SimOp *op = access->op;
    LogTotals *totals = &logger->log.totals;
    totals->shared_bytes += sim_lane_count(lanes) * op->width;
    if (op->access == SIM_ATOMIC) {
        totals->shared_seconds += shared_atomic_seconds(logger, access);
        return;
    }

    RequestCost cost = shared_cost(logger, access);
    totals->wavefronts += cost.pieces;
    totals->ideal_wavefronts += cost.ideal;
    if (op->access == SIM_LOAD)
        totals->shared_load_wavefronts += cost.pieces;
    // The cycle in which cp.async stores is the one that its load has been charged for.
    if (op->source->expanded_from != PTX_CP)
        totals->shared_seconds += cost.pieces / logger->rates[RATE_WAVEFRONTS];
}

// Returns how many different offsets some lanes of an access have.
static int count_offsets(const SimAccess *access, SimLanes lanes) {
    int count = 0;
    while (lanes) {
        uint32_t first = access->offsets[sim_first_lane(lanes)];
        SimLanes alike = 0;
        FOR_LANES (lane, lanes)
            if (access->offsets[lane] == first)
                alike |= 1U << lane;
        lanes &= ~alike;
        count++;
    }
    return count;
}

// Local memory is taken to stay in the L1.
static void log_local(BlockLogger *logger, const SimAccess *access, SimLanes lanes) {
    int words = (int)DIVIDE_UP(access->op->width, WORD_BYTES);
    int lookups = count_offsets(access, lanes) / LOCAL_LINES_A_WAVEFRONT;
    logger->log.totals.global_seconds += MAX(words, lookups) / logger->rates[RATE_WAVEFRONTS];
}

// Constant memory serves one address at a time. A single one costs nothing.
static void log_constant(BlockLogger *logger, const SimAccess *access, SimLanes lanes) {
    int addresses = count_offsets(access, lanes);
    if (addresses > 1)
        logger->log.totals.constant_seconds += addresses / logger->rates[RATE_CONSTANT_ADDRESSES];
}

// The lanes of a generic access may go to several state spaces.
static void log_access(void *context, const SimAccess *access) {
    BlockLogger *logger = context;
    SimLanes shared = sim_access_lanes_in(access, PTX_SPACE_SHARED);
    if (shared)
        log_shared(logger, access, shared);
    if (sim_access_lanes_in(access, PTX_SPACE_GLOBAL))
        log_global(logger, access);
    SimLanes local = sim_access_lanes_in(access, PTX_SPACE_LOCAL);
    if (local)
        log_local(logger, access, local);
    SimLanes constant = sim_access_lanes_in(access, PTX_SPACE_CONST);
    if (constant)
        log_constant(logger, access, constant);
}

static void log_run(void *context, const SimOp *first, const SimOp *last, const SimWarp *warp,
                    SimLanes lanes) {
    (void)lanes;
    BlockLogger *logger = context;
    ptrdiff_t pc = first - warp->block->launch->linked->ops.items;
    *ARRAY_PUSH(&logger->log.runs) = log_run_of(pc, warp->index);
    logger->log.totals.instructions += (double)(last - first + 1);
}

// Returns how many rounds there have been, which is as many as the busiest warp has had.
static uint32_t count_rounds(const BlockLogger *logger) {
    uint32_t rounds = 0;
    for (int i = 0; i < MOST_WARPS; i++)
        rounds = MAX(rounds, logger->rounds[i]);
    return rounds;
}

// After a barrier, all warps go on in the same round.
static void log_barrier(void *context, const SimBlock *block) {
    BlockLogger *logger = context;
    *ARRAY_PUSH(&logger->log.runs) = RUN_BARRIER;
    uint32_t rounds = count_rounds(logger);
    for (int i = 0; i < block->warp_count; i++)
        logger->rounds[i] = rounds;
}

// The simulator runs one warp after another, so this interleaves their requests, by a counting
// sort.
static void sort_by_round(LineAccesses *lines, uint32_t rounds) {
    int *starts = memory_alloc(rounds + 1, sizeof *starts);
    for (int i = 0; i < lines->count; i++)
        starts[lines->items[i].round + 1]++;
    for (uint32_t round = 0; round < rounds; round++)
        starts[round + 1] += starts[round];

    LineAccess *sorted = memory_alloc((size_t)lines->count, sizeof *sorted);
    for (int i = 0; i < lines->count; i++)
        sorted[starts[lines->items[i].round]++] = lines->items[i];

    free(lines->items);
    free(starts);
    *lines = (LineAccesses){.items = sorted, .count = lines->count, .capacity = lines->count};
}

// Hands over the log of a block that has ended, and starts an empty one.
static void end_block(void *context, const SimBlock *block) {
    BlockLogger *logger = context;
    sort_by_round(&logger->log.lines, count_rounds(logger));
    logger->log.number = block->number;
    logger->log.weight = 1;
    *ARRAY_PUSH(logger->logs) = logger->log;

    logger->log = (BlockLog){0};
    memset(logger->rounds, 0, sizeof logger->rounds);
}

static SimObserver logging_observer(LogDestination *destination) {
    return (SimObserver){
        .self = destination,
        .open = open_logger,
        .close = close_logger,
        .block_end = end_block,
        .access = log_access,
        .run = log_run,
        .barrier = log_barrier,
        .bad_access = sim_drop_bad_access,
    };
}

// Returns a copy of a launch that runs on one core, prints nothing, and stops before a log is too
// long.
static SimLaunch launch_for_logging(const SimLaunch *original) {
    SimLaunch launch = *original;
    launch.cores = 1;
    launch.output = NULL;
    launch.has_wild_faults = false; // Even an access far out of bounds does not end the run.
    launch.may_defer_writes = false;
    if (launch.step_budget == 0 || launch.step_budget > MOST_LOGGED_STEPS)
        launch.step_budget = MOST_LOGGED_STEPS;
    return launch;
}

static int compare_numbers(const void *a, const void *b) {
    int64_t first = ((const BlockLog *)a)->number;
    int64_t second = ((const BlockLog *)b)->number;
    if (first == second)
        return 0;
    return first < second ? -1 : 1;
}

// Runs some blocks to add their logs to `logs`, and then undoes their writes to memory.
SimFault block_logs_record(LogContext *context, SimBlocks blocks, BlockLogs *logs) {
    LogDestination destination = {.context = context, .logs = logs};
    SimLaunch launch = launch_for_logging(context->launch);

    Backup *backup = backup_open();
    const SimObserver observers[] = {backup_observer(backup), logging_observer(&destination)};
    SimFault fault = observers_run(&launch, blocks, observers, COUNT_OF(observers));
    backup_restore(backup);
    backup_close(backup);

    if (logs->count)
        qsort(logs->items, (size_t)logs->count, sizeof(BlockLog), compare_numbers);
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
