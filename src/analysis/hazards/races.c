// Checks each access against the epochs that earlier accesses left in shadow memory.
#include "analysis/hazards/races.h"

#include "analysis/hazards/conflict.h"
#include "analysis/hazards/shadow.h"
#include "base/bits.h"
#include "sim/access_check.h"

#include <stdlib.h>

struct Races {
    const SimKernel *linked;
    const Roles *roles;
    int64_t blocks;
    Shadows shadows;
    Flags device_flags;
    Findings findings;
    atomic_bool abandon, blocks_meet;
    bool is_in_order;
    // To learn which races a fence would cure, the launch runs again as if every atomic and
    // volatile write had one before it. `unfenced` then has the findings of the run before.
    bool adds_fences;
    Findings unfenced;
};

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
    const SimRegion *region;
    Shadow shadow;
    StoredValues stored;
} KnownArray;

typedef struct {
    Races *races;
    const SimOp *ops;
    int bits; // log2 of a granule's size
    HappensBefore order;
    Judge judge;
    int barriers, last_barrier_line;
    struct {
        AccessEpoch *writers, (*readers)[2];
    } shared;
    KnownArray known[KNOWN_ARRAYS];
    ARRAY(PutOffRead) put_off;
    bool has_written; // the block has written shared memory since the last barrier
    uint64_t *locks; // by thread: the address of a lock that it holds; NULL unless the kernel polls
    Findings findings;
} Checker;

Races *races_open(const SimLaunch *launch, const Roles *roles) {
    Races *races = memory_alloc(1, sizeof *races);
    races->linked = launch->linked;
    races->roles = roles;
    races->blocks = dim3_volume(launch->grid);
    pthread_mutex_init(&races->shadows.lock, NULL);
    races->shadows.granule_bits = shadow_granule_bits(launch->linked);
    return races;
}

void races_close(Races *races) {
    shadows_free(&races->shadows);
    flags_clear(&races->device_flags);
    free(races->findings.items);
    free(races->unfenced.items);
    free(races);
}

static uint64_t address_of(const SimAccess *access, int lane) {
    return sim_access_region(access, lane)->address + access->offsets[lane];
}

static void report(Checker *checker, Conflict conflict) {
    const HappensBefore *order = &checker->order;
    const SimOp *op = conflict.access->op;
    const SimOp *other = &checker->ops[conflict.earlier.pc];
    if (op->access == SIM_ATOMIC && other->access == SIM_ATOMIC &&
        op->source->scope == PTX_SCOPE_DEVICE && other->source->scope == PTX_SCOPE_DEVICE)
        return; // by far the commonest conflict
    conflict.is_flag = happens_before_is_flag(order, address_of(conflict.access, conflict.lane));
    conflict.has_acquired = order->threads && order->threads[conflict.now.thread].acquired;
    conflict.holds_lock = checker->locks && checker->locks[conflict.now.thread];
    conflict.last_barrier_line = checker->last_barrier_line;
    Finding finding;
    if (!conflict_judge(&checker->judge, &conflict, &finding))
        return;
    finding.barriers = checker->barriers;
    findings_add(&checker->findings, &finding);
}

// Whether an earlier access is not ordered before the current one. Epochs in shared memory may be
// left over from the previous block, and those are ignored.
static inline bool is_unordered(const HappensBefore *order, AccessEpoch epoch, AccessEpoch now,
                                bool is_shared) {
    return !(is_shared && epoch.block != now.block) && !happens_before(order, epoch, now.thread);
}

static inline int distance(AccessEpoch a, AccessEpoch b) {
    return a.block != b.block ? 2 : a.thread / WARP_SIZE != b.thread / WARP_SIZE;
}

// Records a read in one of the granule's two reader epochs. For the second it prefers the reader
// farthest from the first, in another block or else another warp, as the likeliest to show a race.
static inline void add_reader(const HappensBefore *order, AccessEpoch readers[2], AccessEpoch now,
                              bool is_shared) {
    if (!is_unordered(order, readers[0], now, is_shared))
        readers[0] = now;
    else if (!is_unordered(order, readers[1], now, is_shared) ||
             distance(readers[0], now) > distance(readers[0], readers[1]))
        readers[1] = now;
}

static inline void check_granule(Checker *checker, const SimAccess *access, int lane,
                                 AccessEpoch now, AccessEpoch *writer, AccessEpoch *readers,
                                 bool is_shared) {
    const HappensBefore *order = &checker->order;
    bool is_load = access->op->access == SIM_LOAD, is_reported = false,
         is_contended = is_unordered(order, *writer, now, is_shared);
    for (int i = 0; !is_load && readers && i < 2; i++)
        if (is_unordered(order, readers[i], now, is_shared) &&
            !(is_reported && readers[1].pc == readers[0].pc)) {
            report(checker, (Conflict){.access = access,
                                       .lane = lane,
                                       .earlier = readers[i],
                                       .now = now,
                                       .is_contended = is_contended});
            is_reported = true;
        }
    // Two updates of one element are reported once, by their read and write.
    if (is_contended && !(is_reported && writer->pc == now.pc))
        report(checker, (Conflict){.access = access, .lane = lane, .earlier = *writer, .now = now});
    if (is_load)
        add_reader(order, readers, now, is_shared);
    else
        *writer = now;
}

static inline AccessEpoch epoch_of(const Checker *checker, const SimAccess *access, int lane) {
    return (AccessEpoch){
        .block = checker->order.block,
        .stamp = checker->order.now,
        .pc = (uint32_t)(access->op - checker->ops),
        .thread = (uint32_t)(access->warp->index * WARP_SIZE + lane),
    };
}

static void check_shared(Checker *checker, const SimAccess *access, SimLanes lanes) {
    size_t granules = MAX(access->op->width >> checker->bits, 1);
    FOR_LANES (lane, lanes) {
        size_t first = ((size_t)sim_access_region(access, lane)->offset + access->offsets[lane]) >>
                       checker->bits;
        for (size_t i = first; i < first + granules; i++)
            check_granule(checker, access, lane, epoch_of(checker, access, lane),
                          &checker->shared.writers[i], checker->shared.readers[i], true);
    }
}

static KnownArray *known_array(Checker *checker, const SimRegion *region, bool writes) {
    KnownArray *known = &checker->known[(uintptr_t)region / sizeof *region % KNOWN_ARRAYS];
    if (known->region != region || (writes && !known->shadow.writers.tables))
        *known = (KnownArray){.region = region,
                              .shadow = shadows_find(&checker->races->shadows, region, writes)};
    return known;
}

// On several cores, a granule's epochs belong to the first block that touches it. If a second block
// touches it, this abandons the run and returns false.
static bool claim(Races *races, atomic_uint *owner, uint32_t block) {
    unsigned first = atomic_load_explicit(owner, memory_order_relaxed);
    if (first == block || (!first && atomic_compare_exchange_strong(owner, &first, block)))
        return true;
    atomic_store(&races->blocks_meet, true);
    atomic_store(&races->abandon, true);
    return false;
}

static void note_stored(Checker *checker, KnownArray *array, const SimAccess *access, int lane) {
    const SimOp *op = access->op;
    StoredValues one = {
        .first = sim_lane_value(access->warp, op->in[1], lane) & bits_low(8 * (uint64_t)op->width),
        .count = op->access == SIM_STORE && op->items == 1 ? 1 : 2,
    };
    if (stored_values_add(&array->stored, one))
        shadows_note_stored(&checker->races->shadows, array->region, array->stored);
}

static void check_global(Checker *checker, const SimAccess *access, SimLanes lanes) {
    Races *races = checker->races;
    bool is_load = access->op->access == SIM_LOAD;
    size_t granules = MAX(access->op->width >> checker->bits, 1);
    size_t page = SIZE_MAX;
    KnownArray *array = NULL;
    WritersPage *writers = NULL;
    ReadersPage *readers = NULL;
    FOR_LANES (lane, lanes) {
        if (!array || !access->region) {
            array = known_array(checker, sim_access_region(access, lane), !is_load);
            page = SIZE_MAX;
        }
        if (!array->shadow.writers.tables && access->region)
            return;
        if (!is_load && array->stored.count < 2)
            note_stored(checker, array, access, lane);
        AccessEpoch now = epoch_of(checker, access, lane);
        size_t first = ((size_t)array->region->offset + access->offsets[lane]) >> checker->bits;
        for (size_t i = first; array->shadow.writers.tables && i < first + granules; i++) {
            if (i / SHADOW_PAGE_GRANULES != page) {
                page = i / SHADOW_PAGE_GRANULES;
                writers = sparse_get(&array->shadow.writers, page, sizeof *writers);
                readers = is_load ? sparse_get(&array->shadow.readers, page, sizeof *readers)
                                  : sparse_find(&array->shadow.readers, page);
            }
            if (!writers || (is_load && !readers)) {
                atomic_store(&races->shadows.has_failed, true);
                return;
            }
            size_t at = i % SHADOW_PAGE_GRANULES;
            if (races->is_in_order || claim(races, &writers->owners[at], now.block))
                check_granule(checker, access, lane, now, &writers->epochs[at],
                              readers ? readers->epochs[at] : NULL, false);
        }
    }
}

static void catch_up(Checker *checker) {
    for (int i = 0; i < checker->put_off.count; i++) {
        const PutOffRead *read = &checker->put_off.items[i];
        SimAccess access = {
            .op = read->op, .warp = read->warp, .lanes = read->lanes, .region = read->region};
        memcpy(access.offsets, read->offsets, sizeof access.offsets);
        check_shared(checker, &access, access.lanes);
    }
    checker->put_off.count = 0;
}

// Defers the check of a read of shared memory, and returns whether it did.
static bool put_off(Checker *checker, const SimAccess *access) {
    const SimRegion *region = access->region;
    if (!region || region->space != PTX_SPACE_SHARED || access->op->access != SIM_LOAD ||
        checker->has_written)
        return false;
    if (checker->put_off.count == MOST_PUT_OFF)
        catch_up(checker);
    if (checker->put_off.count == checker->put_off.capacity)
        checker->put_off.items =
            memory_grow(checker->put_off.items, &checker->put_off.capacity, sizeof(PutOffRead));
    PutOffRead *read = &checker->put_off.items[checker->put_off.count++];
    read->op = access->op;
    read->warp = access->warp;
    read->region = region;
    read->lanes = access->lanes;
    memcpy(read->offsets, access->offsets, sizeof read->offsets);
    return true;
}

// A thread holds a lock from when it swaps a 0 out of it until it writes to it again.
static void note_lock(Checker *checker, const SimAccess *access, int lane) {
    const SimOp *op = access->op;
    uint64_t *held = &checker->locks[access->warp->index * WARP_SIZE + lane];
    if (*held == address_of(access, lane))
        *held = 0;
    else if (op->access == SIM_ATOMIC && op->source->modifiers & (PTX_MOD(CAS) | PTX_MOD(EXCH)) &&
             memcmp(sim_access_bytes(access, lane), &(uint64_t){0}, op->width) == 0)
        *held = address_of(access, lane);
}

static void synchronize(Checker *checker, const SimAccess *access, SimLanes lanes, int role) {
    HappensBefore *order = &checker->order;
    const Races *races = checker->races;
    PtxScope scope = access->op->source->scope;
    bool releases = role & ROLE_RELEASES,
         has_fences = races->roles->has_fence || races->adds_fences;
    FOR_LANES (lane, has_fences || checker->locks ? lanes : 0) {
        int thread = access->warp->index * WARP_SIZE + lane;
        if (checker->locks && access->op->access != SIM_LOAD)
            note_lock(checker, access, lane);
        if (role & ROLE_ACQUIRES && has_fences)
            happens_before_acquire(order, thread, address_of(access, lane), scope);
        if (releases && (races->adds_fences || access->op->source->order >= PTX_RELEASE))
            happens_before_fence(order, access->warp, 1U << lane,
                                 races->adds_fences ? PTX_SCOPE_DEVICE : scope);
        if (releases)
            happens_before_release(order, thread, address_of(access, lane), scope);
    }
}

static void check_access(void *context, const SimAccess *access) {
    Checker *checker = context;
    int role = checker->races->roles->of_op[access->op - checker->ops] & ~ROLE_SPINS;
    if (!role && put_off(checker, access))
        return;
    SimLanes shared = sim_access_lanes_in(access, PTX_SPACE_SHARED);
    SimLanes global = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    if (shared || role)
        catch_up(checker);
    checker->has_written |= shared && access->op->access != SIM_LOAD;
    if (role)
        synchronize(checker, access, shared | global, role);
    if (shared)
        check_shared(checker, access, shared);
    if (global)
        check_global(checker, access, global);
}

static void note_barrier(void *context, const SimBlock *block) {
    Checker *checker = context;
    const SimWarp *warp = block->warps;
    while (!warp->group_count)
        warp++;
    happens_before_barrier(&checker->order);
    checker->put_off.count = checker->has_written = 0;
    checker->barriers++;
    checker->last_barrier_line = checker->ops[warp->groups->pc].place.line;
}

static void note_warp_barrier(void *context, const SimWarp *warp, SimLanes lanes) {
    catch_up(context);
    happens_before_warp_barrier(&((Checker *)context)->order, warp, lanes);
}

static void note_fence(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    Checker *checker = context;
    if (!checker->races->roles->signals)
        return;
    catch_up(checker);
    happens_before_fence(&checker->order, warp, lanes, op->source->scope);
}

static void begin_block(void *context, const SimBlock *block) {
    Checker *checker = context;
    happens_before_begin(&checker->order, block);
    checker->put_off.count = checker->has_written = 0;
    checker->barriers = checker->last_barrier_line = 0;
    if (checker->locks)
        memset(checker->locks, 0, SIM_MOST_BLOCK_THREADS * sizeof *checker->locks);
}

static void *open_checker(void *self, const SimBlock *block) {
    Races *races = self;
    Checker *checker = memory_alloc(1, sizeof *checker);
    checker->races = races;
    checker->ops = races->linked->ops.items;
    checker->bits = races->shadows.granule_bits;
    checker->judge = (Judge){.linked = races->linked, .roles = races->roles};
    checker->order.device_flags = races->linked->is_ordered ? &races->device_flags : NULL;
    size_t granules = (block->shared_bytes >> checker->bits) + 1;
    checker->shared.writers = memory_alloc(granules, sizeof *checker->shared.writers);
    checker->shared.readers = memory_alloc(granules, sizeof *checker->shared.readers);
    if (races->roles->polls)
        checker->locks = memory_alloc(SIM_MOST_BLOCK_THREADS, sizeof *checker->locks);
    return checker;
}

static void close_checker(void *self, void *context) {
    Checker *checker = context;
    findings_add_all(&((Races *)self)->findings, &checker->findings);
    happens_before_free(&checker->order);
    free(checker->shared.writers);
    free(checker->shared.readers);
    free(checker->put_off.items);
    free(checker->locks);
    free(checker->findings.items);
    free(checker);
}

SimObserver races_watch(Races *races, SimLaunch *launch) {
    shadows_clear(&races->shadows);
    flags_clear(&races->device_flags);
    races->findings.count = 0;
    races->is_in_order = races->linked->is_ordered || atomic_load(&races->blocks_meet);
    atomic_store(&races->abandon, false);
    launch->abandon = &races->abandon;
    launch->cores = races->is_in_order ? 1 : launch->cores;
    launch->may_defer_writes = false;
    return (SimObserver){
        .self = races,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .access = check_access,
        .barrier = note_barrier,
        .warp_barrier = note_warp_barrier,
        .fence = note_fence,
    };
}

// Within a block that does not poll, what a race lacks is a barrier.
static bool may_lack_fence(const Races *races, const Finding *finding) {
    return races->roles->signals && finding_is_error(finding) &&
           (races->roles->polls || finding->location.block != finding->other.block);
}

bool races_note_overrun(Races *races, const SimFault *fault) {
    bool has_overrun =
        !races->is_in_order && fault->kind && fault->kind <= SIM_FAULT_TRAP && races->blocks > 1;
    if (has_overrun)
        atomic_store(&races->blocks_meet, true);
    return has_overrun;
}

bool races_need_rerun(Races *races, const SimFault *fault) {
    if (races_note_overrun(races, fault) || atomic_load(&races->abandon) || races->shadows.is_late)
        return true;
    for (int i = 0; i < races->findings.count && !races->adds_fences && !fault->kind; i++)
        if (may_lack_fence(races, &races->findings.items[i])) {
            memory_swap(&races->findings, &races->unfenced, sizeof(Findings));
            return races->adds_fences = true;
        }
    return false;
}

// The fence belongs after the access that came first, so the finding moves to that line.
static void blame_fence(const Races *races, Finding *finding) {
    for (int i = 0; i < races->findings.count; i++)
        if (finding_repeats(finding, &races->findings.items[i]))
            return;
    bool is_across_blocks = finding->location.block != finding->other.block;
    finding->cause =
        races->roles->has_block_fence && is_across_blocks ? CAUSE_NARROW_SCOPE : CAUSE_NO_FENCE;
    if (finding->location.access == SIM_LOAD)
        memory_swap(&finding->location, &finding->other, sizeof(FindingLocation));
}

bool races_collect(Races *races, Findings *findings, Error *error) {
    if (atomic_load(&races->shadows.has_failed))
        return error_set(error, ERROR_NO_MEMORY,
                         "there is not enough memory to check this launch for races");
    const Findings *found = races->adds_fences ? &races->unfenced : &races->findings;
    for (int i = 0; i < found->count; i++) {
        Finding finding = found->items[i];
        bool is_contended = finding.cause == CAUSE_TEST_THEN_SHARED_SET;
        if ((is_contended || finding.cause == CAUSE_TEST_THEN_SET) &&
            shadows_stored_in(&races->shadows, finding.element.array).count > 1) {
            finding.is_warning = false;
            finding.cause = is_contended                                    ? CAUSE_LOST_UPDATE
                            : finding.location.block != finding.other.block ? CAUSE_ACROSS_BLOCKS
                                                                            : CAUSE_PLAIN;
        } else if (is_contended) {
            finding.cause = CAUSE_TEST_THEN_SET;
        } else if (races->adds_fences && may_lack_fence(races, &finding)) {
            blame_fence(races, &finding);
        }
        findings_add(findings, &finding);
    }
    return true;
}
