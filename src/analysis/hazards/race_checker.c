// Memory is divided into *granules*, as large as the kernel's narrowest write. Each has a shadow,
// which holds the *epochs* of its last write and of two reads: who made them, and when. A new
// access is in *conflict* with one of those unless it happens after it, or both are reads. Each
// conflict is judged, and most prove to be races.
//
// Between two barriers, shared memory is mostly read and not written. So reads of it are
// *deferred*: they wait in a list, and are checked only if a write or some synchronisation does
// come.
#include "analysis/hazards/race_checker.h"

#include "analysis/hazards/conflict.h"
#include "sim/access_check.h"

#include <stdlib.h>

enum { MOST_DEFERRED_READS = 4096 };

typedef struct {
    const SimOp *op;
    const SimWarp *warp;
    const SimRegion *region;
    SimLanes lanes;
    uint32_t offsets[WARP_SIZE];
} DeferredRead;

// The observer's context for one core.
typedef struct {
    RaceSearch *search;
    const SimOp *ops;
    int granule_shift; // log2 of a granule's size
    HappensBefore order;
    ConflictJudge judge;
    RegionCache arrays;
    Findings findings;

    // The shadow of shared memory is indexed by granule. It is not cleared between blocks.
    AccessEpoch *shared_writers;
    AccessEpoch (*shared_readers)[SHADOW_READERS];

    ARRAY(DeferredRead) deferred;
    bool has_written_shared; // since the last barrier
    int barriers;            // that the block has passed
    int last_barrier_line;
    uint64_t *held_locks; // by thread: a lock's address, or 0; NULL unless the kernel polls
} RaceChecker;

// The shadow of one granule.
typedef struct {
    AccessEpoch *writer;
    AccessEpoch *readers; // SHADOW_READERS of them; may be NULL for a write, if there are none
    bool is_shared;
} GranuleShadow;

static uint64_t address_of(const SimAccess *access, int lane) {
    return sim_access_region(access, lane)->address + access->offsets[lane];
}

static bool is_device_atomic(const SimOp *op) {
    return op->access == SIM_ATOMIC && op->source->scope == PTX_SCOPE_DEVICE;
}

// Judges a conflict, and adds a finding if it is a race.
static void report_conflict(RaceChecker *checker, Conflict conflict) {
    // Two atomics never race, and are by far the commonest conflict.
    if (is_device_atomic(conflict.access->op) &&
        is_device_atomic(&checker->ops[conflict.earlier.pc]))
        return;

    const HappensBefore *order = &checker->order;
    conflict.is_flag = happens_before_is_flag(order, address_of(conflict.access, conflict.lane));
    conflict.has_acquired = happens_before_has_acquired(order, conflict.now.thread);
    conflict.holds_lock = checker->held_locks && checker->held_locks[conflict.now.thread];
    conflict.last_barrier_line = checker->last_barrier_line;

    Finding finding;
    if (!conflict_judge(&checker->judge, &conflict, &finding))
        return;
    finding.barriers = checker->barriers;
    findings_add(&checker->findings, &finding);
}

// Whether an earlier access is not ordered before the present one. An epoch in shared memory may be
// left over from another block, and then it is ignored.
static inline bool is_unordered(const HappensBefore *order, AccessEpoch earlier, AccessEpoch now,
                                bool is_shared) {
    if (is_shared && earlier.block != now.block)
        return false;
    return !happens_before(order, earlier, now.thread);
}

typedef enum { IN_ONE_WARP, IN_ONE_BLOCK, IN_TWO_BLOCKS } EpochDistance;

static inline EpochDistance distance_between(AccessEpoch a, AccessEpoch b) {
    if (a.block != b.block)
        return IN_TWO_BLOCKS;
    return a.thread / WARP_SIZE == b.thread / WARP_SIZE ? IN_ONE_WARP : IN_ONE_BLOCK;
}

// Records a read in place of a reader that it happens after. If there is none, the second place
// goes to the reader farthest from the first, which is the likeliest to show a race.
static inline void add_reader(const HappensBefore *order, GranuleShadow shadow, AccessEpoch now) {
    AccessEpoch *readers = shadow.readers;
    if (!is_unordered(order, readers[0], now, shadow.is_shared))
        readers[0] = now;
    else if (!is_unordered(order, readers[1], now, shadow.is_shared) ||
             distance_between(readers[0], now) > distance_between(readers[0], readers[1]))
        readers[1] = now;
}

// Reports a conflict of the present access, `now`, with an earlier one. `is_contended` is for a
// write that conflicts with a read, and says that it conflicts with the last write too.
static void report_pair(RaceChecker *checker, const SimAccess *access, AccessEpoch earlier,
                        AccessEpoch now, bool is_contended) {
    Conflict conflict = {
        .access = access,
        .lane = now.thread % WARP_SIZE,
        .earlier = earlier,
        .now = now,
        .is_contended = is_contended,
    };
    report_conflict(checker, conflict);
}

static inline void check_read(RaceChecker *checker, const SimAccess *access, AccessEpoch now,
                              GranuleShadow shadow) {
    if (is_unordered(&checker->order, *shadow.writer, now, shadow.is_shared))
        report_pair(checker, access, *shadow.writer, now, false);
    add_reader(&checker->order, shadow, now);
}

static inline void check_write(RaceChecker *checker, const SimAccess *access, AccessEpoch now,
                               GranuleShadow shadow) {
    const HappensBefore *order = &checker->order;
    const AccessEpoch *readers = shadow.readers;
    bool is_contended = is_unordered(order, *shadow.writer, now, shadow.is_shared);

    // Two reads by the same operation are reported only once.
    bool has_reported_read = false;
    for (int i = 0; readers && i < SHADOW_READERS; i++) {
        bool is_repeat = has_reported_read && readers[i].pc == readers[0].pc;
        if (!is_repeat && is_unordered(order, readers[i], now, shadow.is_shared)) {
            report_pair(checker, access, readers[i], now, is_contended);
            has_reported_read = true;
        }
    }

    // Two updates of one element are reported by their read and write, and not by their two writes.
    bool is_same_update = has_reported_read && shadow.writer->pc == now.pc;
    if (is_contended && !is_same_update)
        report_pair(checker, access, *shadow.writer, now, false);
    *shadow.writer = now;
}

// Checks one lane's access of a granule, and records it in the granule's shadow.
static inline void check_granule(RaceChecker *checker, const SimAccess *access, AccessEpoch now,
                                 GranuleShadow shadow) {
    if (access->op->access == SIM_LOAD)
        check_read(checker, access, now, shadow);
    else
        check_write(checker, access, now, shadow);
}

static inline AccessEpoch epoch_of(const RaceChecker *checker, const SimAccess *access, int lane) {
    return (AccessEpoch){
        .block = checker->order.block,
        .time = checker->order.now,
        .pc = (uint32_t)(access->op - checker->ops),
        .thread = (uint32_t)(access->warp->index * WARP_SIZE + lane),
    };
}

static inline size_t first_granule(const RaceChecker *checker, const SimRegion *region,
                                   uint32_t offset) {
    return ((size_t)region->offset + offset) >> checker->granule_shift;
}

static inline size_t granules_per_lane(const RaceChecker *checker, const SimOp *op) {
    return MAX(op->width >> checker->granule_shift, 1);
}

static void check_shared(RaceChecker *checker, const SimAccess *access, SimLanes lanes) {
    size_t granules = granules_per_lane(checker, access->op);
    FOR_LANES (lane, lanes) {
        AccessEpoch now = epoch_of(checker, access, lane);
        size_t first =
            first_granule(checker, sim_access_region(access, lane), access->offsets[lane]);
        for (size_t i = first; i < first + granules; i++) {
            GranuleShadow shadow = {
                .writer = &checker->shared_writers[i],
                .readers = checker->shared_readers[i],
                .is_shared = true,
            };
            check_granule(checker, access, now, shadow);
        }
    }
}

// On several cores, a granule's shadow belongs to the first block that uses it. If that was another
// block, this abandons the run and returns false.
static bool claim_granule(RaceSearch *search, atomic_uint *owner, uint32_t block) {
    unsigned first = atomic_load_explicit(owner, memory_order_relaxed);
    if (first == block || (!first && atomic_compare_exchange_strong(owner, &first, block)))
        return true;
    atomic_store(&search->needs_order, true);
    atomic_store(&search->abandon, true);
    return false;
}

// Checks one lane's access of the granule that is `at` places into some pages of global shadow.
static inline void check_global_granule(RaceChecker *checker, const SimAccess *access,
                                        AccessEpoch now, ShadowPages pages, size_t at) {
    RaceSearch *search = checker->search;
    if (!search->is_in_order && !claim_granule(search, &pages.writers->owners[at], now.block))
        return;

    GranuleShadow shadow = {
        .writer = &pages.writers->epochs[at],
        .readers = pages.readers ? pages.readers->epochs[at] : NULL,
    };
    check_granule(checker, access, now, shadow);
}

// Checks some lanes of an access, which all use one global array.
static void check_array(RaceChecker *checker, const SimAccess *access, const SimRegion *region,
                        SimLanes lanes) {
    Shadows *shadows = &checker->search->shadows;
    bool writes = access->op->access != SIM_LOAD;
    ShadowedArray *array = shadows_note_use(shadows, &checker->arrays, region, writes);
    if (!array)
        return;
    if (writes)
        shadows_note_stored(shadows, array, access, lanes);

    size_t granules = granules_per_lane(checker, access->op);
    size_t span = SIZE_MAX;
    ShadowPages pages = {0};
    FOR_LANES (lane, lanes) {
        AccessEpoch now = epoch_of(checker, access, lane);
        size_t first = first_granule(checker, region, access->offsets[lane]);
        for (size_t i = first; i < first + granules; i++) {
            if (span != i / SHADOW_PAGE_GRANULES) {
                span = i / SHADOW_PAGE_GRANULES;
                pages = shadows_get_pages(shadows, array, span, writes);
            }
            // With no memory for the shadow, the search fails once the run has ended.
            if (!pages.writers)
                return;
            check_global_granule(checker, access, now, pages, i % SHADOW_PAGE_GRANULES);
        }
    }
}

static void check_global(RaceChecker *checker, const SimAccess *access, SimLanes lanes) {
    if (access->region) {
        check_array(checker, access, access->region, lanes);
        return;
    }
    FOR_LANES (lane, lanes)
        check_array(checker, access, access->regions[lane], 1U << lane);
}

static void check_deferred_reads(RaceChecker *checker) {
    for (int i = 0; i < checker->deferred.count; i++) {
        const DeferredRead *read = &checker->deferred.items[i];
        SimAccess access = {
            .op = read->op,
            .warp = read->warp,
            .lanes = read->lanes,
            .region = read->region,
        };
        memcpy(access.offsets, read->offsets, sizeof access.offsets);
        check_shared(checker, &access, access.lanes);
    }
    checker->deferred.count = 0;
}

static bool can_defer(const RaceChecker *checker, const SimAccess *access) {
    bool reads_shared = access->region && access->region->space == PTX_SPACE_SHARED &&
                        access->op->access == SIM_LOAD;
    return reads_shared && !checker->has_written_shared;
}

static void defer_read(RaceChecker *checker, const SimAccess *access) {
    if (checker->deferred.count == MOST_DEFERRED_READS)
        check_deferred_reads(checker);

    // ARRAY_PUSH would zero the item first, which is too slow here.
    if (checker->deferred.count == checker->deferred.capacity)
        checker->deferred.items =
            memory_grow(checker->deferred.items, &checker->deferred.capacity, sizeof(DeferredRead));
    DeferredRead *read = &checker->deferred.items[checker->deferred.count++];

    read->op = access->op;
    read->warp = access->warp;
    read->region = access->region;
    read->lanes = access->lanes;
    memcpy(read->offsets, access->offsets, sizeof read->offsets);
}

static bool swaps_out_zero(const SimAccess *access, int lane) {
    static const uint8_t zeros[SIM_WIDEST_ACCESS];
    const SimOp *op = access->op;
    bool swaps = op->access == SIM_ATOMIC && op->source->modifiers & (PTX_MOD(CAS) | PTX_MOD(EXCH));
    return swaps && memcmp(sim_access_bytes(access, lane), zeros, op->width) == 0;
}

// A thread holds a lock from when it swaps a 0 out of it until it writes to it again.
static void note_lock_writes(RaceChecker *checker, const SimAccess *access, SimLanes lanes) {
    FOR_LANES (lane, lanes) {
        uint64_t *held = &checker->held_locks[access->warp->index * WARP_SIZE + lane];
        if (*held == address_of(access, lane))
            *held = 0;
        else if (swaps_out_zero(access, lane))
            *held = address_of(access, lane);
    }
}

// Releases what a lane has fenced through the address that it writes. The write is itself a fence
// if its memory order says so, or if this run adds fences to learn which races they would cure.
static void release_lane(RaceChecker *checker, const SimAccess *access, int lane) {
    HappensBefore *order = &checker->order;
    const PtxInstruction *source = access->op->source;
    if (checker->search->adds_fences)
        happens_before_fence(order, access->warp, 1U << lane, PTX_SCOPE_DEVICE);
    else if (source->order >= PTX_RELEASE)
        happens_before_fence(order, access->warp, 1U << lane, source->scope);

    int thread = access->warp->index * WARP_SIZE + lane;
    happens_before_release(order, thread, address_of(access, lane), source->scope);
}

// Follows an access of what may be a flag or a lock. `role` says if it acquires, releases or both.
static void synchronize(RaceChecker *checker, const SimAccess *access, SimLanes lanes, int role) {
    if (checker->held_locks && access->op->access != SIM_LOAD)
        note_lock_writes(checker, access, lanes);

    // With no fence there is never anything to release.
    if (!checker->search->roles->has_fence && !checker->search->adds_fences)
        return;
    FOR_LANES (lane, lanes) {
        if (role & ROLE_ACQUIRES)
            happens_before_acquire(&checker->order, access->warp->index * WARP_SIZE + lane,
                                   address_of(access, lane), access->op->source->scope);
        if (role & ROLE_RELEASES)
            release_lane(checker, access, lane);
    }
}

// An operation's *role* says whether it may acquire or release through a flag or a lock.
static void check_access(void *context, const SimAccess *access) {
    RaceChecker *checker = context;
    int role =
        checker->search->roles->of_op[access->op - checker->ops] & (ROLE_ACQUIRES | ROLE_RELEASES);
    if (!role && can_defer(checker, access)) {
        defer_read(checker, access);
        return;
    }

    SimLanes shared = sim_access_lanes_in(access, PTX_SPACE_SHARED);
    SimLanes global = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    if (shared || role)
        check_deferred_reads(checker);
    if (shared && access->op->access != SIM_LOAD)
        checker->has_written_shared = true;

    if (role)
        synchronize(checker, access, shared | global, role);
    if (shared)
        check_shared(checker, access, shared);
    if (global)
        check_global(checker, access, global);
}

// Reads that are still deferred at a barrier, or at the block's end, have met no write.
static void drop_deferred_reads(RaceChecker *checker) {
    checker->deferred.count = 0;
    checker->has_written_shared = false;
}

static void note_barrier(void *context, const SimBlock *block) {
    RaceChecker *checker = context;
    happens_before_barrier(&checker->order);
    drop_deferred_reads(checker);

    // A warp whose threads have all exited has no groups of lanes.
    const SimWarp *waiting = block->warps;
    while (!waiting->group_count)
        waiting++;
    checker->last_barrier_line = checker->ops[waiting->groups[0].pc].place.line;
    checker->barriers++;
}

static void note_warp_barrier(void *context, const SimWarp *warp, SimLanes lanes) {
    RaceChecker *checker = context;
    check_deferred_reads(checker);
    happens_before_warp_barrier(&checker->order, warp, lanes);
}

static void note_fence(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    RaceChecker *checker = context;
    if (!checker->search->roles->signals)
        return;
    check_deferred_reads(checker);
    happens_before_fence(&checker->order, warp, lanes, op->source->scope);
}

static void begin_block(void *context, const SimBlock *block) {
    RaceChecker *checker = context;
    happens_before_begin(&checker->order, block);
    drop_deferred_reads(checker);
    checker->barriers = 0;
    checker->last_barrier_line = 0;
    if (checker->held_locks)
        memset(checker->held_locks, 0, SIM_MOST_BLOCK_THREADS * sizeof *checker->held_locks);
}

static void *open_checker(void *self, const SimBlock *block) {
    RaceSearch *search = self;
    RaceChecker *checker = memory_alloc(1, sizeof *checker);
    checker->search = search;
    checker->ops = search->linked->ops.items;
    checker->granule_shift = search->shadows.granule_shift;
    checker->order.device_flags = search->linked->is_ordered ? &search->device_flags : NULL;
    checker->judge = (ConflictJudge){.linked = search->linked, .roles = search->roles};
    checker->arrays.map = &search->shadows.arrays;

    size_t granules = (block->shared_bytes >> checker->granule_shift) + 1;
    checker->shared_writers = memory_alloc(granules, sizeof *checker->shared_writers);
    checker->shared_readers = memory_alloc(granules, sizeof *checker->shared_readers);
    if (search->roles->polls)
        checker->held_locks = memory_alloc(SIM_MOST_BLOCK_THREADS, sizeof *checker->held_locks);
    return checker;
}

static void close_checker(void *self, void *context) {
    RaceSearch *search = self;
    RaceChecker *checker = context;
    findings_add_all(&search->findings, &checker->findings);

    happens_before_free(&checker->order);
    free(checker->shared_writers);
    free(checker->shared_readers);
    free(checker->deferred.items);
    free(checker->held_locks);
    free(checker->findings.items);
    free(checker);
}

SimObserver race_checker_observer(RaceSearch *search) {
    return (SimObserver){
        .self = search,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .access = check_access,
        .barrier = note_barrier,
        .warp_barrier = note_warp_barrier,
        .fence = note_fence,
    };
}
