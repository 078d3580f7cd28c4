// Checks each access against the epochs that earlier accesses left in shadow memory. Two accesses
// race if one writes and neither happens before the other, whatever their order in this run.
#include "analysis/hazards.h"

#include "analysis/roles.h"
#include "analysis/shadow.h"
#include "sim/access_check.h"

#include <stdlib.h>

struct Hazards {
    const SimKernel *linked;
    int64_t blocks;
    uint8_t *roles; // by operation
    Shadows shadows;
    GridClock grid;
    Findings findings;
    atomic_bool abandon, blocks_meet;
    bool is_in_order;
};

// A read of shared memory that nothing had written. It is a race instead if another thread writes
// there before the next barrier.
typedef struct {
    AccessEpoch reader;
    const SimRegion *region;
    uint32_t offset;
} EarlyRead;

// A read of shared memory whose check is deferred. Between two barriers, shared memory is mostly
// read and not written, so such reads record their epochs only if a write does come.
typedef struct {
    const SimOp *op;
    const SimWarp *warp;
    const SimRegion *region;
    SimLanes lanes;
    uint32_t offsets[WARP_SIZE];
} PutOffRead;

enum { KNOWN_ARRAYS = 8, MOST_PUT_OFF = 4096 };

typedef struct {
    Hazards *hazards;
    const SimOp *ops;
    int bits; // log2 of a granule's size
    HappensBefore order;
    int barriers;
    int last_barrier_line;
    Shadow shared;
    struct {
        const SimRegion *region;
        Shadow shadow;
    } known[KNOWN_ARRAYS];
    ARRAY(EarlyRead) early_reads;
    PutOffRead *put_off;
    int put_off_count;
    bool has_written; // the block has written shared memory since the last barrier
    const SimBlock *block;
    uint32_t *written; // by the block's variable: how many of its bytes have been written
    uint32_t last_branches[SIM_MOST_BLOCK_THREADS];
    Findings findings;
} Checker;

// Returns log2 of the granule size, which is that of the kernel's narrowest write. Every write then
// covers whole granules, so a write and another access that share a granule really overlap.
static int granule_bits(const SimKernel *linked) {
    uint32_t narrowest = 16;
    for (const SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++)
        if (op->access > SIM_LOAD && op->space <= PTX_SPACE_SHARED)
            narrowest = MIN(narrowest, op->width);
    return __builtin_ctz(narrowest);
}

Hazards *hazards_open(const SimLaunch *launch) {
    Hazards *hazards = memory_alloc(1, sizeof *hazards);
    hazards->linked = launch->linked;
    hazards->blocks = dim3_volume(launch->grid);
    hazards->roles = roles_find(launch->linked);
    pthread_mutex_init(&hazards->shadows.lock, NULL);
    hazards->shadows.granule_bits = granule_bits(launch->linked);
    return hazards;
}

void hazards_close(Hazards *hazards) {
    shadows_free(&hazards->shadows);
    free(hazards->grid.releases);
    free(hazards->findings.items);
    free(hazards->roles);
    free(hazards);
}

static Party party_at(const SimKernel *linked, const SimOp *op, int64_t block, int thread) {
    return (Party){ptx_file_path(linked->module, op->place.file), op->place.line, block, thread,
                   op->access};
}

static Party party_of(const Checker *checker, AccessEpoch epoch) {
    return party_at(checker->hazards->linked, &checker->ops[epoch.pc], epoch.block - 1,
                    epoch.thread);
}

static void report(Checker *checker, Finding finding) {
    finding.barriers = checker->barriers;
    finding.count = 1;
    findings_add(&checker->findings, &finding);
}

static bool writes_same_value(const SimAccess *access, int lane, AccessEpoch earlier,
                              AccessEpoch now) {
    const SimOp *op = access->op;
    int other = earlier.thread % WARP_SIZE;
    // The earlier store may be by a lower lane of this same instruction, and so not in memory yet.
    bool is_pending = earlier.block == now.block && earlier.pc == now.pc &&
                      earlier.thread / WARP_SIZE == now.thread / WARP_SIZE && other < lane &&
                      access->lanes >> other & 1 && access->offsets[other] == access->offsets[lane];
    size_t count = op->items, bytes = op->width / count;
    for (size_t item = 0; item < count; item++) {
        uint64_t value = sim_lane_value(access->warp, op->in[1 + item], lane);
        uint64_t pending = sim_lane_value(access->warp, op->in[1 + item], other);
        const void *old =
            is_pending ? (void *)&pending : sim_access_bytes(access, lane) + item * bytes;
        if (memcmp(&value, old, bytes) != 0)
            return false;
    }
    return true;
}

// Whether `a` comes before `b` in source order, starting from the last barrier. Lines above that
// barrier count as later, since they are reached only in a loop's next iteration.
static bool comes_first(const Checker *checker, const SimOp *a, const SimOp *b) {
    bool a_wraps = a->place.line < checker->last_barrier_line;
    bool b_wraps = b->place.line < checker->last_barrier_line;
    return a_wraps != b_wraps ? b_wraps : a->place.line < b->place.line;
}

static void conflict(Checker *checker, const SimAccess *access, int lane, AccessEpoch earlier,
                     AccessEpoch now) {
    const SimOp *op = access->op, *other = &checker->ops[earlier.pc];
    const uint8_t *roles = checker->hazards->roles;
    if ((op->access == SIM_ATOMIC && other->access == SIM_ATOMIC) ||
        (roles[earlier.pc] | roles[now.pc]) & IS_FLAG)
        return;
    const SimRegion *region = sim_access_region(access, lane);
    Finding finding = {region->space == PTX_SPACE_SHARED ? FINDING_SHARED_RACE
                                                         : FINDING_GLOBAL_RACE,
                       .element = element_at(region, access->offsets[lane], op->width)};
    bool is_same_block = earlier.block == now.block;
    if (is_same_block && earlier.thread / WARP_SIZE == now.thread / WARP_SIZE &&
        roles_is_volatile(op) && roles_is_volatile(other) &&
        (op->access == SIM_LOAD || other->access == SIM_LOAD) &&
        // Lockstep can't help lanes that update one element together.
        !(op->access == SIM_STORE && sim_lane_count(access->lanes) > 1 &&
          access->lanes >> earlier.thread % WARP_SIZE & 1 &&
          access->offsets[earlier.thread % WARP_SIZE] == access->offsets[lane]))
        finding.cause = CAUSE_LOCKSTEP;
    else if (op->access == SIM_STORE && other->access == SIM_STORE &&
             writes_same_value(access, lane, earlier, now))
        finding.cause = CAUSE_SAME_VALUE;
    finding.party = party_of(checker, now);
    finding.other = party_of(checker, earlier);
    if (is_same_block && comes_first(checker, op, other)) {
        finding.party = finding.other;
        finding.other = party_of(checker, now);
    }
    report(checker, finding);
}

// Whether an earlier access is not ordered before the current one. Epochs in shared memory may be
// left over from the previous block, and those are ignored.
static inline bool is_unordered(const HappensBefore *order, AccessEpoch epoch, AccessEpoch now,
                                bool is_shared) {
    return !(is_shared && epoch.block != now.block) && !order_is_before(order, epoch, now.thread);
}

static inline int distance(AccessEpoch a, AccessEpoch b) {
    return a.block != b.block ? 2 : a.thread / WARP_SIZE != b.thread / WARP_SIZE;
}

// Records a read in one of the granule's two reader epochs. For the second it prefers the reader
// farthest from the first, in another block or else another warp, as the likeliest to show a race.
static inline void add_reader(const HappensBefore *order, AccessEpoch *const readers[2],
                              AccessEpoch now, bool is_shared) {
    if (!is_unordered(order, *readers[0], now, is_shared))
        *readers[0] = now;
    else if (!is_unordered(order, *readers[1], now, is_shared) ||
             distance(*readers[0], now) > distance(*readers[0], *readers[1]))
        *readers[1] = now;
}

static inline void check_granule(Checker *checker, const SimAccess *access, int lane,
                                 AccessEpoch now, AccessEpoch *writer,
                                 AccessEpoch *const readers[2], bool is_shared) {
    const HappensBefore *order = &checker->order;
    bool is_load = access->op->access == SIM_LOAD, found = false;
    for (int i = 0; !is_load && !found && i < 2; i++)
        if ((found = is_unordered(order, *readers[i], now, is_shared)))
            conflict(checker, access, lane, *readers[i], now);
    if (!found && is_unordered(order, *writer, now, is_shared))
        conflict(checker, access, lane, *writer, now);
    if (is_shared && access->op->access != SIM_STORE && writer->block != now.block &&
        (readers[0]->block != now.block || readers[0]->stamp < order->last_barrier))
        *ARRAY_PUSH(&checker->early_reads) =
            (EarlyRead){now, sim_access_region(access, lane), access->offsets[lane]};
    if (is_shared && !is_load && writer->block != now.block)
        checker->written[sim_access_region(access, lane) - checker->block->variables] +=
            1U << checker->bits;
    if (is_load)
        add_reader(order, readers, now, is_shared);
    else
        *writer = now;
}

static Shadow global_shadow(Checker *checker, const SimRegion *region, bool writes) {
    size_t slot = (uintptr_t)region / sizeof *region % KNOWN_ARRAYS;
    if (checker->known[slot].region != region || (writes && !checker->known[slot].shadow.writers)) {
        checker->known[slot].region = region;
        checker->known[slot].shadow = shadows_find(&checker->hazards->shadows, region, writes);
    }
    return checker->known[slot].shadow;
}

// On several cores, a granule's epochs belong to the first block that touches it. If a second block
// touches it, this abandons the run and returns false.
static bool claim(Hazards *hazards, atomic_uint *owner, uint32_t block) {
    unsigned first = atomic_load_explicit(owner, memory_order_relaxed);
    if (first == block || (!first && atomic_compare_exchange_strong(owner, &first, block)))
        return true;
    atomic_store(&hazards->blocks_meet, true);
    atomic_store(&hazards->abandon, true);
    return false;
}

static inline void check_lanes(Checker *checker, const SimAccess *access, SimLanes lanes,
                               bool is_shared) {
    const SimOp *op = access->op;
    AccessEpoch now = {checker->order.block, checker->order.now, (uint32_t)(op - checker->ops)};
    FOR_LANES (lane, lanes) {
        const SimRegion *region = sim_access_region(access, lane);
        Shadow shadow =
            is_shared ? checker->shared : global_shadow(checker, region, op->access != SIM_LOAD);
        if (!shadow.writers && access->region)
            return;
        now.thread = (uint32_t)(access->warp->index * WARP_SIZE + lane);
        size_t first = ((size_t)region->offset + access->offsets[lane]) >> checker->bits;
        for (size_t i = first; shadow.writers && i < first + MAX(op->width >> checker->bits, 1);
             i++)
            if (is_shared || checker->hazards->is_in_order ||
                claim(checker->hazards, &shadow.owners[i], now.block))
                check_granule(checker, access, lane, now, &shadow.writers[i],
                              (AccessEpoch *[]){&shadow.readers[0][i], &shadow.readers[1][i]},
                              is_shared);
    }
}

static void catch_up(Checker *checker) {
    for (const PutOffRead *read = checker->put_off;
         read < checker->put_off + checker->put_off_count; read++) {
        SimAccess access = {read->op, read->warp, read->lanes, read->region};
        memcpy(access.offsets, read->offsets, sizeof access.offsets);
        check_lanes(checker, &access, access.lanes, true);
    }
    checker->put_off_count = 0;
}

// Defers the check of a read of shared memory, and returns whether it did. The array must be fully
// written already, so that the read can't be of uninitialised memory.
static bool put_off(Checker *checker, const SimAccess *access) {
    const SimRegion *region = access->region;
    if (!region || region->space != PTX_SPACE_SHARED || access->op->access != SIM_LOAD ||
        checker->has_written || checker->written[region - checker->block->variables] < region->size)
        return false;
    if (checker->put_off_count == MOST_PUT_OFF)
        catch_up(checker);
    PutOffRead *read = &checker->put_off[checker->put_off_count++];
    read->op = access->op;
    read->warp = access->warp;
    read->region = region;
    read->lanes = access->lanes;
    memcpy(read->offsets, access->offsets, sizeof read->offsets);
    return true;
}

static void check_access(void *context, const SimAccess *access) {
    Checker *checker = context;
    int role = checker->hazards->roles[access->op - checker->ops];
    if (!role && put_off(checker, access))
        return;
    SimLanes shared = sim_access_lanes_in(access, PTX_SPACE_SHARED),
             global = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    if (shared || role)
        catch_up(checker);
    checker->has_written |= shared && access->op->access != SIM_LOAD;
    if (shared)
        check_lanes(checker, access, shared, true);
    if (global)
        check_lanes(checker, access, global, false);
    if (role & RELEASES)
        order_release(&checker->order, access->warp, access->lanes);
    if (role & ACQUIRES)
        order_acquire(&checker->order, access->warp, access->lanes);
}

static void settle_early_reads(void *context, const SimBlock *block) {
    (void)block;
    Checker *checker = context;
    for (int i = 0; i < checker->early_reads.count; i++) {
        const EarlyRead *read = &checker->early_reads.items[i];
        const SimOp *op = &checker->ops[read->reader.pc];
        AccessEpoch writer =
            checker->shared.writers[(read->region->offset + read->offset) >> checker->bits];
        if (writer.block != read->reader.block || writer.thread == read->reader.thread ||
            checker->ops[writer.pc].access == SIM_ATOMIC)
            report(checker,
                   (Finding){FINDING_UNINITIALIZED_READ, .party = party_of(checker, read->reader),
                             .element = element_at(read->region, read->offset, op->width)});
    }
    checker->early_reads.count = 0;
}

static void check_barrier(void *context, const SimBlock *block) {
    Checker *checker = context;
    const SimKernel *linked = checker->hazards->linked;
    Party first = {0}, elsewhere = {0}, gone = {0};
    for (int i = 0; i < block->warp_count; i++) {
        const SimWarp *warp = &block->warps[i];
        for (int j = 0; j < warp->group_count; j++) {
            const SimOp *op = &checker->ops[warp->groups[j].pc];
            int thread = i * WARP_SIZE + sim_first_lane(warp->groups[j].lanes);
            if (!first.path)
                first = party_at(linked, op, block->number, thread);
            else if (!elsewhere.path && op->place.line != first.line)
                elsewhere = party_at(linked, op, block->number, thread);
        }
        if (!gone.path && warp->live != warp->present) {
            int thread = i * WARP_SIZE + sim_first_lane(warp->present & ~warp->live);
            gone = party_at(linked, &checker->ops[checker->last_branches[thread]], block->number,
                            thread);
        }
    }
    if (elsewhere.path)
        report(checker, (Finding){FINDING_DIVERGENT_BARRIER, CAUSE_PLAIN, first, elsewhere});
    if (gone.path)
        report(checker, (Finding){FINDING_DIVERGENT_BARRIER, CAUSE_EXITED, first, gone});
    settle_early_reads(checker, block);
    order_barrier(&checker->order);
    checker->put_off_count = checker->has_written = 0;
    checker->barriers++;
    checker->last_barrier_line = first.line;
}

static void note_branch(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                        SimLanes taken) {
    (void)taken;
    Checker *checker = context;
    uint32_t *last = &checker->last_branches[warp->index * WARP_SIZE],
             pc = (uint32_t)(op - checker->ops);
    for (int lane = 0; lane < WARP_SIZE; lane++)
        last[lane] = lanes >> lane & 1 ? pc : last[lane];
}

static void note_warp_barrier(void *context, const SimWarp *warp, SimLanes lanes) {
    catch_up(context);
    order_warp_barrier(&((Checker *)context)->order, warp, lanes);
}

static void note_bad_access(void *context, const SimFault *fault) {
    Checker *checker = context;
    report(checker, finding_of_fault(fault, checker->hazards->linked));
}

static void begin_block(void *context, const SimBlock *block) {
    Checker *checker = context;
    order_begin(&checker->order, block);
    checker->put_off_count = checker->has_written = 0;
    memset(checker->written, 0,
           (size_t)block->launch->linked->variables.count * sizeof *checker->written);
    checker->barriers = checker->last_barrier_line = checker->early_reads.count = 0;
}

static void *open_checker(void *self, const SimBlock *block) {
    Hazards *hazards = self;
    Checker *checker = memory_alloc(1, sizeof *checker);
    checker->hazards = hazards;
    checker->block = block;
    checker->put_off = memory_alloc(MOST_PUT_OFF, sizeof(PutOffRead));
    checker->written =
        memory_alloc((size_t)hazards->linked->variables.count, sizeof *checker->written);
    checker->ops = hazards->linked->ops.items;
    checker->bits = hazards->shadows.granule_bits;
    checker->order.grid = hazards->grid.releases ? &hazards->grid : NULL;
    size_t granules = (block->shared_bytes >> checker->bits) + 1;
    checker->shared = (Shadow){
        memory_alloc(granules, sizeof(AccessEpoch)),
        {memory_alloc(granules, sizeof(AccessEpoch)), memory_alloc(granules, sizeof(AccessEpoch))}};
    return checker;
}

static void close_checker(void *self, void *context) {
    Checker *checker = context;
    for (int i = 0; i < checker->findings.count; i++)
        findings_add(&((Hazards *)self)->findings, &checker->findings.items[i]);
    order_free(&checker->order);
    shadow_close(&checker->shared);
    free(checker->early_reads.items);
    free(checker->put_off);
    free(checker->written);
    free(checker->findings.items);
    free(checker);
}

SimObserver hazards_watch(Hazards *hazards, SimLaunch *launch) {
    shadows_clear(&hazards->shadows);
    hazards->findings.count = 0;
    hazards->is_in_order = hazards->linked->is_ordered || atomic_load(&hazards->blocks_meet);
    atomic_store(&hazards->abandon, false);
    free(hazards->grid.releases);
    hazards->grid = (GridClock){0};
    if (hazards->linked->is_ordered)
        hazards->grid.releases = memory_alloc((size_t)hazards->blocks, sizeof(uint32_t));
    launch->abandon = &hazards->abandon;
    launch->cores = hazards->is_in_order ? 1 : launch->cores;
    return (SimObserver){hazards,
                         open_checker,
                         close_checker,
                         begin_block,
                         settle_early_reads,
                         check_access,
                         note_branch,
                         .barrier = check_barrier,
                         note_warp_barrier,
                         note_bad_access};
}

bool hazards_need_rerun(Hazards *hazards, const SimFault *fault) {
    // When a block faults, other cores may already have run later blocks.
    bool has_overrun = !hazards->is_in_order && fault->kind && fault->kind <= SIM_FAULT_TRAP &&
                       hazards->blocks > 1;
    if (has_overrun)
        atomic_store(&hazards->blocks_meet, true);
    return has_overrun || atomic_load(&hazards->abandon) || hazards->shadows.is_late;
}

bool hazards_collect(Hazards *hazards, const SimFault *fault, Findings *findings, Error *error) {
    if (hazards->shadows.has_failed)
        return error_set(error, ERROR_NO_MEMORY,
                         "there is not enough memory to check this launch for races");
    const SimKernel *linked = hazards->linked;
    bool is_bad_access =
        fault->kind == SIM_FAULT_OUT_OF_BOUNDS || fault->kind == SIM_FAULT_MISALIGNED;
    bool is_hazard =
        is_bad_access || fault->kind == SIM_FAULT_DEADLOCK || fault->kind == SIM_FAULT_ASSERT ||
        fault->kind == SIM_FAULT_TRAP ||
        (fault->kind == SIM_FAULT_BUDGET && hazards->roles[fault->op - linked->ops.items] & SPINS);
    if (is_hazard) {
        Finding finding = finding_of_fault(fault, linked);
        findings_add(findings, &finding);
    }
    for (int i = 0; i < hazards->findings.count;
         i++) // a finding that another form has reported is not counted twice
        findings_add(findings, &hazards->findings.items[i])->count =
            hazards->findings.items[i].count;
    findings_sort(findings);
    return is_hazard || !fault->kind || sim_fault_error(fault, linked, error);
}
