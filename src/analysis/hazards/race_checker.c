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
#include "analysis/hazards/padding.h"
#include "analysis/hazards/signals.h"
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
    Signals signals;
    Padding *padding; // NULL unless the kernel has bulk copies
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
} RaceChecker;

// The shadow of one granule.
typedef struct {
    AccessEpoch *writer;
    AccessEpoch *readers; // SHADOW_READERS of them; may be NULL for a write, if there are none
    bool is_shared;
} GranuleShadow;

static inline int role_of(const RaceChecker *checker, const SimOp *op) {
    return checker->search->roles->of_op[op - checker->ops];
}

static bool is_device_atomic(const SimOp *op) {
    return op->access == SIM_ATOMIC && op->source->scope == PTX_SCOPE_DEVICE;
}

// Returns whether a conflict is a race, and if so describes it in `*finding`.
static bool judge(RaceChecker *checker, Conflict conflict, Finding *finding) {
    // Two atomics never race, and are by far the commonest conflict.
    const SimOp *earlier = &checker->ops[conflict.earlier.pc];
    if (is_device_atomic(conflict.access->op) && is_device_atomic(earlier))
        return false;
    if (earlier->access == SIM_LOAD && conflict.earlier.block != conflict.now.block &&
        signals_has_read_ended(&checker->signals, conflict.earlier))
        return false;

    const HappensBefore *order = &checker->order;
    conflict.lane = conflict.now.thread % WARP_SIZE;
    conflict.is_flag =
        happens_before_is_flag(order, sim_lane_address(conflict.access, conflict.lane));
    conflict.has_acquired = happens_before_acquired(order, conflict.now.thread) != NULL;
    conflict.holds_lock = signals_holds_lock(&checker->signals, conflict.now.thread);
    conflict.last_barrier_line = checker->last_barrier_line;
    if (!conflict_judge(&checker->judge, &conflict, finding))
        return false;
    finding->barriers = checker->barriers;
    return true;
}

// Adds a finding if a conflict is a race.
static void report(RaceChecker *checker, Conflict conflict) {
    Finding finding;
    if (judge(checker, conflict, &finding))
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

// Whether `a` is farther than `b` from the first reader. Where threads synchronise in groups, a
// group that has both the first thread and the farthest mostly has all those between.
static inline bool is_farther(const RaceChecker *checker, AccessEpoch first, AccessEpoch a,
                              AccessEpoch b) {
    EpochDistance distance = distance_between(first, a);
    if (distance != distance_between(first, b))
        return distance > distance_between(first, b);
    if (!checker->search->roles->syncs_in_groups)
        return false;
    if (distance == IN_TWO_BLOCKS)
        return a.block > b.block;
    return abs(a.thread - first.thread) > abs(b.thread - first.thread);
}

// Records a read in place of a reader that it happens after. If there is none, the second place
// goes to the reader farthest from the first, which is the likeliest to show a race.
static inline void add_reader(const RaceChecker *checker, GranuleShadow shadow, AccessEpoch now) {
    AccessEpoch *readers = shadow.readers;
    if (!is_unordered(&checker->order, readers[0], now, shadow.is_shared))
        readers[0] = now;
    else if (!is_unordered(&checker->order, readers[1], now, shadow.is_shared) ||
             is_farther(checker, readers[0], now, readers[1]))
        readers[1] = now;
}

static inline void check_read(RaceChecker *checker, const SimAccess *access, AccessEpoch now,
                              GranuleShadow shadow) {
    AccessEpoch writer = *shadow.writer;
    if (is_unordered(&checker->order, writer, now, shadow.is_shared))
        report(checker, (Conflict){.access = access, .earlier = writer, .now = now});
    else if (!shadow.is_shared && checker->signals.follows_cache && writer.block &&
             writer.block != now.block)
        stale_reads_check(&checker->signals.cache, access, now.thread % WARP_SIZE, writer,
                          &checker->findings);
    add_reader(checker, shadow, now);
}

// A race of a bulk copy's read is held back, since it may be of no more than padding.
static void check_bulk_read(RaceChecker *checker, const SimAccess *access, AccessEpoch now,
                            GranuleShadow shadow) {
    Conflict conflict = {.access = access, .earlier = *shadow.writer, .now = now};
    Finding race;
    bool is_race = is_unordered(&checker->order, conflict.earlier, now, false) &&
                   judge(checker, conflict, &race);
    add_reader(checker, shadow, now);
    padding_note_load(checker->padding, now, shadow.readers, is_race ? &race : NULL);
}

// Checks a write against a granule's readers, and returns whether it conflicts with any. Two reads
// by the same operation are reported only once.
static inline bool check_readers(RaceChecker *checker, Conflict conflict, GranuleShadow shadow) {
    const AccessEpoch *readers = shadow.readers;
    bool has_conflict = false;
    for (int i = 0; readers && i < SHADOW_READERS; i++) {
        bool is_repeat = has_conflict && readers[i].pc == readers[0].pc;
        if (is_repeat || !is_unordered(&checker->order, readers[i], conflict.now, shadow.is_shared))
            continue;

        conflict.earlier = readers[i];
        conflict.is_first_value = checker->ops[readers[i].pc].access == SIM_STORE;
        if (conflict.is_first_value && conflict.access->op->access != SIM_ATOMIC)
            continue;
        report(checker, conflict);
        has_conflict = true;
    }
    return has_conflict;
}

// Whether an atomic comes after a plain store, which gave the granule its *first value*.
static inline bool follows_store(const RaceChecker *checker, const SimOp *op, AccessEpoch writer) {
    if (op->access != SIM_ATOMIC || !writer.block)
        return false;
    const SimOp *store = &checker->ops[writer.pc];
    return store->access == SIM_STORE && !roles_is_strong(store);
}

static inline void check_write(RaceChecker *checker, const SimAccess *access, AccessEpoch now,
                               GranuleShadow shadow) {
    AccessEpoch writer = *shadow.writer;
    bool is_contended = is_unordered(&checker->order, writer, now, shadow.is_shared);
    Conflict conflict = {.access = access, .now = now, .is_contended = is_contended};
    bool meets_read = check_readers(checker, conflict, shadow);

    // Two updates of one element are reported by their read and write, and not by their two writes.
    bool is_same_update = meets_read && writer.pc == now.pc;
    if (is_contended && !is_same_update)
        report(checker, (Conflict){.access = access, .earlier = writer, .now = now});

    // Other threads' atomics do not race with this one, but may with the store that it replaces. So
    // that store takes a reader's place.
    if (!is_contended && follows_store(checker, access->op, writer))
        shadow.readers[SHADOW_READERS - 1] = writer;
    *shadow.writer = now;
}

// Checks one lane's access of a granule, and records it in the granule's shadow. Only its init
// counts as a write of an mbarrier.
static inline void check_granule(RaceChecker *checker, const SimAccess *access, AccessEpoch now,
                                 GranuleShadow shadow) {
    const SimOp *op = access->op;
    if (op->access == SIM_LOAD || (op->access == SIM_ATOMIC && roles_is_mbarrier_use(op)))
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

// Whether a lane stores the value that is already there, and that its block has read. In a
// look-back that is an element which keeps its place, and which the next block may be reading.
static bool puts_back(const SimAccess *access, AccessEpoch now, GranuleShadow shadow) {
    const SimOp *op = access->op;
    if (op->access != SIM_STORE || op->items != 1 || roles_is_strong(op) || !shadow.readers)
        return false;
    if (shadow.readers[0].block != now.block && shadow.readers[1].block != now.block)
        return false;

    int lane = now.thread % WARP_SIZE;
    uint64_t value = sim_lane_value(access->warp, op->in[1], lane);
    return op->width <= sizeof value &&
           memcmp(&value, sim_access_bytes(access, lane), op->width) == 0;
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
    if (checker->padding && role_of(checker, access->op) & ROLE_COPIES_BULK)
        check_bulk_read(checker, access, now, shadow);
    else if (!checker->signals.is_in_look_back || !puts_back(access, now, shadow))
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
                pages = shadows_get_pages(shadows, array, span, access->op->access == SIM_STORE);
            }
            // With no memory for the shadow, the search fails once the run has ended.
            if (!pages.writers)
                return;
            check_global_granule(checker, access, now, pages, i % SHADOW_PAGE_GRANULES);
        }
    }
    if (checker->signals.follows_cache)
        stale_reads_note_sectors(&checker->signals.cache, access, lanes);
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

// Returns an operation's role, if it may acquire or release through a flag or a lock, or else 0.
static int signal_role(const RaceChecker *checker, const SimOp *op) {
    int role = role_of(checker, op);
    if (!(role & (ROLE_ACQUIRES | ROLE_RELEASES)))
        return 0;
    return checker->search->ignores_plain_flags && !roles_is_strong(op) ? 0 : role;
}

static void check_access(void *context, const SimAccess *access) {
    RaceChecker *checker = context;
    if (checker->padding)
        padding_note_access(checker->padding, access, &checker->findings);
    int role = signal_role(checker, access->op);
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

    // What a thread acquires through a barrier cannot tell it that the barrier has been set up.
    bool is_barrier = roles_is_mbarrier_use(access->op) || role & ROLE_IN_BARRIER;
    if (shared && is_barrier)
        check_shared(checker, access, shared);
    if (role)
        signals_note_access(&checker->signals, access, shared | global, role);
    if (shared && !is_barrier)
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
    signals_note_fence(&checker->signals, warp, op, lanes);
}

static void begin_block(void *context, const SimBlock *block) {
    RaceChecker *checker = context;
    happens_before_begin(&checker->order, block);
    drop_deferred_reads(checker);
    checker->barriers = 0;
    checker->last_barrier_line = 0;
    signals_begin(&checker->signals);
}

static void end_block(void *context, const SimBlock *block) {
    (void)block;
    RaceChecker *checker = context;
    if (checker->padding)
        padding_end_block(checker->padding);
}

// Only blocks that run in order can signal to each other.
static void open_signals(RaceChecker *checker) {
    RaceSearch *search = checker->search;
    const Roles *roles = search->roles;
    bool is_ordered = search->linked->is_ordered;
    checker->order.device_flags = is_ordered ? &search->device_flags : NULL;
    checker->signals = (Signals){
        .roles = roles,
        .order = &checker->order,
        .adds_fences = search->adds_fences,
        .follows_cache = is_ordered && roles->has_fence && !search->adds_fences,
        .published = is_ordered && roles->looks_back ? &search->published : NULL,
    };
}

static void *open_checker(void *self, const SimBlock *block) {
    RaceSearch *search = self;
    RaceChecker *checker = memory_alloc(1, sizeof *checker);
    checker->search = search;
    checker->ops = search->linked->ops.items;
    checker->granule_shift = search->shadows.granule_shift;
    checker->judge = (ConflictJudge){.linked = search->linked, .roles = search->roles};
    checker->arrays.map = &search->shadows.arrays;
    open_signals(checker);

    size_t granules = (block->shared_bytes >> checker->granule_shift) + 1;
    checker->shared_writers = memory_alloc(granules, sizeof *checker->shared_writers);
    checker->shared_readers = memory_alloc(granules, sizeof *checker->shared_readers);
    if (search->roles->copies_bulk)
        checker->padding = padding_open(granules, checker->granule_shift);
    return checker;
}

static void close_checker(void *self, void *context) {
    RaceSearch *search = self;
    RaceChecker *checker = context;
    findings_add_all(&search->findings, &checker->findings);

    happens_before_free(&checker->order);
    signals_free(&checker->signals);
    padding_close(checker->padding);
    free(checker->shared_writers);
    free(checker->shared_readers);
    free(checker->deferred.items);
    free(checker->findings.items);
    free(checker);
}

SimObserver race_checker_observer(RaceSearch *search) {
    return (SimObserver){
        .self = search,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .block_end = end_block,
        .access = check_access,
        .barrier = note_barrier,
        .warp_barrier = note_warp_barrier,
        .fence = note_fence,
    };
}
