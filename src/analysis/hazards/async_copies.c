// The simulator does an asynchronous copy at once, so a missing wait changes no result, and has to
// be found by counting. A thread *commits* its copies in numbered *groups*, and a wait *completes*
// all but its latest few. Each word of shared memory remembers the group of its last copy. Other
// threads learn that a group is complete only at a later __syncwarp or barrier.
#include "analysis/hazards/async_copies.h"

#include "sim/block.h"

#include <stdlib.h>

enum { WORD_BYTES = 4 };

// The last copy into a word of shared memory.
typedef struct {
    const SimOp *op; // NULL if there is none
    uint32_t group;  // among those of its thread, counted from 0
    int thread;
    int barriers; // that the block had passed
} WordCopy;

// Counts of one thread's groups.
typedef struct {
    uint32_t committed, complete;
    uint32_t known_to_warp;  // complete before the last __syncwarp or barrier
    uint32_t known_to_block; // complete before the last barrier
} CopyGroups;

// The observer's context for one core.
typedef struct {
    const Roles *roles;
    const SimKernel *linked;
    int barriers; // that the block has passed
    CopyGroups threads[SIM_MOST_BLOCK_THREADS];
    Findings findings;
    size_t word_count;
    WordCopy words[];
} CopyChecker;

static bool is_async_copy(const SimOp *op) {
    return op->access && op->source->modifiers & PTX_MOD(ASYNC);
}

// Returns why a thread may not use a word yet, or CAUSE_PLAIN if there is nothing to report.
static FindingCause why_too_early(const CopyChecker *checker, const WordCopy *copy, int thread) {
    if (!copy->op)
        return CAUSE_PLAIN;
    const CopyGroups *groups = &checker->threads[copy->thread];
    if (copy->group >= groups->complete)
        return CAUSE_COPY_IN_FLIGHT;

    // With no barrier since the copy began, the race search reports it like any other write. And in
    // a kernel with flags or mbarriers, those may have told the thread of the wait.
    if (thread == copy->thread || copy->barriers == checker->barriers || checker->roles->signals)
        return CAUSE_PLAIN;

    bool is_same_warp = thread / WARP_SIZE == copy->thread / WARP_SIZE;
    uint32_t known = is_same_warp ? groups->known_to_warp : groups->known_to_block;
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

// Checks one lane's use of shared memory, and records it if it is itself a copy.
static void check_lane(CopyChecker *checker, const SimAccess *access, int lane) {
    const SimOp *op = access->op;
    int thread = access->warp->index * WARP_SIZE + lane;
    uint32_t offset = sim_access_region(access, lane)->offset + access->offsets[lane];
    WordCopy *words = &checker->words[offset / WORD_BYTES];

    for (uint32_t i = 0; i < DIVIDE_UP(op->width, WORD_BYTES); i++) {
        FindingCause cause = why_too_early(checker, &words[i], thread);
        if (cause != CAUSE_PLAIN)
            report(checker, access, lane, &words[i], cause);
        if (is_async_copy(op))
            words[i] = (WordCopy){
                .op = op,
                .group = checker->threads[thread].committed,
                .thread = thread,
                .barriers = checker->barriers,
            };
    }
}

static void check_access(void *context, const SimAccess *access) {
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_SHARED))
        check_lane(context, access, lane);
}

// Follows a commit_group, a wait_group, or a wait_all, which does both. A wait's input is the
// number of groups that may stay in flight.
static void note_commit_or_wait(void *context, const SimWarp *warp, const SimOp *op,
                                SimLanes lanes) {
    CopyChecker *checker = context;
    bool commits = !(op->source->modifiers & PTX_MOD(WAIT_GROUP));
    bool waits = !(op->source->modifiers & PTX_MOD(COMMIT_GROUP));
    FOR_LANES (lane, lanes) {
        CopyGroups *groups = &checker->threads[warp->index * WARP_SIZE + lane];
        if (commits)
            groups->committed++;

        uint32_t in_flight = op->in_count ? (uint32_t)sim_lane_value(warp, op->in[0], lane) : 0;
        if (waits && groups->committed > in_flight)
            groups->complete = MAX(groups->complete, groups->committed - in_flight);
    }
}

static void note_warp_barrier(void *context, const SimWarp *warp, SimLanes lanes) {
    CopyChecker *checker = context;
    FOR_LANES (lane, lanes) {
        CopyGroups *groups = &checker->threads[warp->index * WARP_SIZE + lane];
        groups->known_to_warp = groups->complete;
    }
}

static void note_barrier(void *context, const SimBlock *block) {
    CopyChecker *checker = context;
    int thread_count = block->warp_count * WARP_SIZE;
    for (int thread = 0; thread < thread_count; thread++) {
        CopyGroups *groups = &checker->threads[thread];
        groups->known_to_warp = groups->complete;
        groups->known_to_block = groups->complete;
    }
    checker->barriers++;
}

static void begin_block(void *context, const SimBlock *block) {
    CopyChecker *checker = context;
    checker->barriers = 0;
    memset(checker->threads, 0, (size_t)block->warp_count * WARP_SIZE * sizeof(CopyGroups));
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
