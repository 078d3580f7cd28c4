// The simulator does an asynchronous copy at once, so a missing wait changes no result, and has to
// be found by counting. Each word of shared memory remembers its last copy, which ends in one of
// two ways.
//
// A thread *commits* its copies in numbered *groups*, and a wait *completes* all but its latest
// few. Or it *binds* a bulk copy, or a *batch* of all its other copies so far, to an mbarrier.
// Those are *seen* to have ended when a thread tests the mbarrier after that phase. Either way,
// other threads learn of it only by a later barrier, __syncwarp or flag.
#include "analysis/hazards/async_copies.h"

#include "sim/access_check.h"
#include "sim/block.h"

#include <stdlib.h>

enum { WORD_BYTES = 4 };

// The last copy into a word of shared memory. Times are logical ones, which start at 1.
typedef struct {
    const SimOp *op; // NULL if there is none
    int thread;
    bool is_bulk;
    bool is_reported;
    uint32_t group, batch; // among those of its thread, counted from 0
    uint32_t started_at;
    uint32_t seen_at; // 0 until then
} WordCopy;

// Words of shared memory, from `first` up to `end`.
typedef struct {
    uint32_t first, end;
} WordRange;

typedef struct {
    // These count groups.
    uint32_t committed, complete;
    uint32_t known_to_warp;  // complete before the last __syncwarp or barrier
    uint32_t known_to_block; // complete before the last barrier

    uint32_t bound_batches, seen_batches;
    WordRange bulk;    // what its present bulk copy has filled so far
    uint32_t heard_at; // when it last read a flag or an mbarrier, or a lane it synced with did
} ThreadCopies;

// Copies that end with one phase of an mbarrier.
typedef struct {
    uint64_t mbarrier; // its address
    bool phase;
    int thread;
    WordRange bulk;   // empty for a batch
    uint32_t batches; // how many of the thread's batches it covers
} Binding;

// The observer's context for one core.
typedef struct {
    const Roles *roles;
    const SimKernel *linked;
    int barriers; // that the block has passed
    uint32_t now, last_barrier;
    ThreadCopies threads[SIM_MOST_BLOCK_THREADS];
    ARRAY(Binding) bindings; // those that have not been seen to end
    Findings findings;
    size_t word_count;
    WordCopy words[];
} CopyChecker;

static bool is_async_copy(const SimOp *op) {
    return op->access && op->source->modifiers & PTX_MOD(ASYNC);
}

static int role_of(const CopyChecker *checker, const SimOp *op) {
    return checker->roles->of_op[op - checker->linked->ops.items];
}

// Returns why a thread may not use a word yet, or CAUSE_PLAIN if there is nothing to report.
static FindingCause why_too_early(const CopyChecker *checker, const WordCopy *copy, int thread) {
    if (!copy->op)
        return CAUSE_PLAIN;
    uint32_t heard_at = checker->threads[thread].heard_at;
    if (copy->seen_at && copy->seen_at <= MAX(heard_at, checker->last_barrier))
        return CAUSE_PLAIN;

    const ThreadCopies *copier = &checker->threads[copy->thread];
    if (copy->is_bulk)
        return CAUSE_COPY_ON_BARRIER;
    if (copy->group >= copier->complete)
        return copy->batch < copier->bound_batches ? CAUSE_COPY_ON_BARRIER : CAUSE_COPY_IN_FLIGHT;

    // With no barrier since the copy began, the race search reports it like any other write. And a
    // flag may have told the thread of the wait.
    bool has_barrier = copy->started_at < checker->last_barrier;
    if (thread == copy->thread || !has_barrier || copy->started_at < heard_at)
        return CAUSE_PLAIN;

    bool is_same_warp = thread / WARP_SIZE == copy->thread / WARP_SIZE;
    uint32_t known = is_same_warp ? copier->known_to_warp : copier->known_to_block;
    return copy->group >= known ? CAUSE_COPY_UNANNOUNCED : CAUSE_PLAIN;
}

static void report(CopyChecker *checker, const SimAccess *access, int lane, const WordCopy *copy,
                   FindingCause cause) {
    const SimOp *op = access->op;
    int64_t block = access->warp->block->number;
    int thread = access->warp->index * WARP_SIZE + lane;
    Finding finding = {
        .kind = FINDING_SHARED_RACE,
        .cause = cause,
        .location = finding_location_at(checker->linked, op, block, thread),
        .other = finding_location_at(checker->linked, copy->op, block, copy->thread),
        .barriers = checker->barriers,
        .element = element_at(sim_access_region(access, lane), access->offsets[lane], op->width),
        .count = 1,
    };
    findings_add(&checker->findings, &finding);
}

static void start_copy(CopyChecker *checker, const SimOp *op, int thread, WordRange filled) {
    ThreadCopies *copier = &checker->threads[thread];
    WordCopy copy = {
        .op = op,
        .thread = thread,
        .is_bulk = role_of(checker, op) & ROLE_COPIES_BULK,
        .group = copier->committed,
        .batch = copier->bound_batches,
        .started_at = checker->now,
    };
    for (uint32_t i = filled.first; i < filled.end; i++)
        checker->words[i] = copy;

    if (copy.is_bulk && !copier->bulk.end)
        copier->bulk.first = filled.first;
    if (copy.is_bulk)
        copier->bulk.end = filled.end;
}

// Checks one lane's use of shared memory, and records it if it is itself a copy.
static void check_lane(CopyChecker *checker, const SimAccess *access, int lane) {
    const SimOp *op = access->op;
    int thread = access->warp->index * WARP_SIZE + lane;
    uint32_t first = (sim_access_region(access, lane)->offset + access->offsets[lane]) / WORD_BYTES;
    WordRange used = {.first = first, .end = first + DIVIDE_UP(op->width, WORD_BYTES)};

    for (uint32_t i = used.first; i < used.end; i++) {
        WordCopy *copy = &checker->words[i];
        FindingCause cause = why_too_early(checker, copy, thread);
        // The missing wait that made a use too early makes the next copy too early as well.
        if (cause == CAUSE_PLAIN || (copy->is_reported && is_async_copy(op)))
            continue;
        report(checker, access, lane, copy, cause);
        copy->is_reported = true;
    }
    if (is_async_copy(op))
        start_copy(checker, op, thread, used);
}

// Returns the phase that a lane's mbarrier is in, before the access.
static bool phase_of(const SimAccess *access, int lane) {
    uint64_t state;
    memcpy(&state, sim_access_bytes(access, lane), sizeof state);
    return state >> MBARRIER_PHASE_BIT & 1;
}

static void bind_copies(CopyChecker *checker, const SimAccess *access, int lane) {
    Binding binding = {
        .mbarrier = sim_lane_address(access, lane),
        .phase = phase_of(access, lane),
        .thread = access->warp->index * WARP_SIZE + lane,
    };
    ThreadCopies *copier = &checker->threads[binding.thread];
    if (role_of(checker, access->op) & ROLE_COPIES_BULK)
        memory_swap(&binding.bulk, &copier->bulk, sizeof(WordRange));
    else
        binding.batches = ++copier->bound_batches;
    *ARRAY_PUSH(&checker->bindings) = binding;
}

static void mark_seen_batches(CopyChecker *checker) {
    for (size_t i = 0; i < checker->word_count; i++) {
        WordCopy *copy = &checker->words[i];
        bool is_pending = copy->op && !copy->is_bulk && !copy->seen_at;
        if (is_pending && copy->batch < checker->threads[copy->thread].seen_batches)
            copy->seen_at = checker->now;
    }
}

// Marks the copies that are bound to an mbarrier's earlier phase as seen.
static void test_mbarrier(CopyChecker *checker, uint64_t mbarrier, bool phase) {
    bool ends_batch = false;
    int kept = 0;
    for (int i = 0; i < checker->bindings.count; i++) {
        Binding binding = checker->bindings.items[i];
        if (binding.mbarrier != mbarrier || binding.phase == phase) {
            checker->bindings.items[kept++] = binding;
            continue;
        }

        for (uint32_t word = binding.bulk.first; word < binding.bulk.end; word++)
            checker->words[word].seen_at = checker->now;
        ThreadCopies *copier = &checker->threads[binding.thread];
        copier->seen_batches = MAX(copier->seen_batches, binding.batches);
        ends_batch |= binding.batches > 0;
    }

    checker->bindings.count = kept;
    if (ends_batch)
        mark_seen_batches(checker);
}

// Follows a test of mbarriers, or a binding of copies to them. The lanes mostly use the same one.
static void note_mbarrier_use(CopyChecker *checker, const SimAccess *access, SimLanes lanes) {
    uint64_t tested = 0;
    FOR_LANES (lane, lanes) {
        uint64_t mbarrier = sim_lane_address(access, lane);
        if (access->op->source->expanded_from == PTX_CP)
            bind_copies(checker, access, lane);
        else if (access->op->access == SIM_LOAD && mbarrier != tested)
            test_mbarrier(checker, mbarrier, phase_of(access, lane));
        tested = mbarrier;
    }
}

static void check_access(void *context, const SimAccess *access) {
    CopyChecker *checker = context;
    if (role_of(checker, access->op) & ROLE_ACQUIRES) {
        checker->now++;
        FOR_LANES (lane, access->lanes)
            checker->threads[access->warp->index * WARP_SIZE + lane].heard_at = checker->now;
    }

    SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_SHARED);
    if (roles_is_mbarrier_use(access->op))
        note_mbarrier_use(checker, access, lanes);
    FOR_LANES (lane, lanes)
        check_lane(checker, access, lane);
}

// Follows a commit_group, a wait_group, or a wait_all, which does both. A wait's input is the
// number of groups that may stay in flight.
static void note_commit_or_wait(void *context, const SimWarp *warp, const SimOp *op,
                                SimLanes lanes) {
    CopyChecker *checker = context;
    bool commits = !(op->source->modifiers & PTX_MOD(WAIT_GROUP));
    bool waits = !(op->source->modifiers & PTX_MOD(COMMIT_GROUP));
    FOR_LANES (lane, lanes) {
        ThreadCopies *groups = &checker->threads[warp->index * WARP_SIZE + lane];
        if (commits)
            groups->committed++;

        uint32_t in_flight = op->in_count ? (uint32_t)sim_lane_value(warp, op->in[0], lane) : 0;
        if (waits && groups->committed > in_flight)
            groups->complete = MAX(groups->complete, groups->committed - in_flight);
    }
}

static void note_warp_barrier(void *context, const SimWarp *warp, SimLanes lanes) {
    CopyChecker *checker = context;
    ThreadCopies *threads = &checker->threads[warp->index * WARP_SIZE];
    uint32_t heard_at = 0;
    FOR_LANES (lane, lanes)
        heard_at = MAX(heard_at, threads[lane].heard_at);

    FOR_LANES (lane, lanes) {
        threads[lane].known_to_warp = threads[lane].complete;
        threads[lane].heard_at = heard_at;
    }
}

static void note_barrier(void *context, const SimBlock *block) {
    CopyChecker *checker = context;
    int thread_count = block->warp_count * WARP_SIZE;
    for (int thread = 0; thread < thread_count; thread++) {
        ThreadCopies *groups = &checker->threads[thread];
        groups->known_to_warp = groups->complete;
        groups->known_to_block = groups->complete;
    }
    checker->barriers++;
    checker->last_barrier = ++checker->now;
}

static void begin_block(void *context, const SimBlock *block) {
    CopyChecker *checker = context;
    checker->barriers = 0;
    checker->last_barrier = 0;
    checker->now = 1;
    checker->bindings.count = 0;
    memset(checker->threads, 0, (size_t)block->warp_count * WARP_SIZE * sizeof(ThreadCopies));
    memset(checker->words, 0, checker->word_count * sizeof(WordCopy));
}

static void *open_checker(void *self, const SimBlock *block) {
    const AsyncCopies *copies = self;
    size_t word_count = block->shared_bytes / WORD_BYTES + 1;
    CopyChecker *checker = memory_alloc(1, sizeof *checker + word_count * sizeof(WordCopy));
    checker->roles = copies->roles;
    checker->linked = block->launch->linked;
    checker->word_count = word_count;
    return checker;
}

static void close_checker(void *self, void *context) {
    AsyncCopies *copies = self;
    CopyChecker *checker = context;
    findings_add_all(&copies->findings, &checker->findings);
    free(checker->findings.items);
    free(checker->bindings.items);
    free(checker);
}

static bool has_async_copy(const SimKernel *linked) {
    for (int pc = 0; pc < linked->ops.count; pc++)
        if (is_async_copy(&linked->ops.items[pc]))
            return true;
    return false;
}

// An observer whose `self` is NULL is left out of the run.
SimObserver async_copies_observer(AsyncCopies *copies, const SimKernel *linked) {
    copies->findings.count = 0;
    return (SimObserver){
        .self = has_async_copy(linked) ? copies : NULL,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .access = check_access,
        .barrier = note_barrier,
        .warp_barrier = note_warp_barrier,
        .copy_group = note_commit_or_wait,
    };
}
