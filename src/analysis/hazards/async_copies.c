#include "analysis/hazards/async_copies.h"

#include "sim/block.h"

#include <stdlib.h>

enum { WORD_BYTES = 4 };

// The last copy into a word of shared memory.
typedef struct {
    const SimOp *op; // NULL if there is none
    uint32_t group;  // among those of its thread
    int thread, barriers;
} Copy;

// Counts of a thread's groups of copies.
typedef struct {
    uint32_t committed, complete;
    uint32_t known_to_warp, known_to_block; // complete before the last __syncwarp, or barrier
} Groups;

typedef struct {
    const AsyncCopies *all;
    const SimKernel *linked;
    int barriers;
    Groups threads[SIM_MOST_BLOCK_THREADS];
    Findings findings;
    size_t word_count;
    Copy words[];
} Checker;

static bool is_copy(const SimOp *op) {
    return op->access && op->source->modifiers & PTX_MOD(ASYNC);
}

// With no barrier since the copy began, other threads race with it as with any write. And in a
// kernel with flags or mbarriers, those may have told them of the wait.
static FindingCause judge(const Checker *checker, const Copy *copy, int thread) {
    const Groups *groups = &checker->threads[copy->thread];
    if (copy->group >= groups->complete)
        return CAUSE_COPY_IN_FLIGHT;
    uint32_t known = thread / WARP_SIZE == copy->thread / WARP_SIZE ? groups->known_to_warp
                                                                    : groups->known_to_block;
    return thread != copy->thread && copy->group >= known && copy->barriers < checker->barriers &&
                   !checker->all->roles->signals
               ? CAUSE_COPY_UNANNOUNCED
               : CAUSE_PLAIN;
}

static void check_access(void *context, const SimAccess *access) {
    Checker *checker = context;
    const SimOp *op = access->op;
    int64_t block = access->warp->block->number;
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_SHARED)) {
        const SimRegion *region = sim_access_region(access, lane);
        int thread = access->warp->index * WARP_SIZE + lane;
        Copy *first = &checker->words[(region->offset + access->offsets[lane]) / WORD_BYTES];
        for (Copy *word = first; word < first + DIVIDE_UP(op->width, WORD_BYTES); word++) {
            FindingCause cause = word->op ? judge(checker, word, thread) : CAUSE_PLAIN;
            if (cause)
                findings_add(
                    &checker->findings,
                    &(Finding){
                        .kind = FINDING_SHARED_RACE,
                        .cause = cause,
                        .location = finding_location_at(checker->linked, op, block, thread),
                        .other =
                            finding_location_at(checker->linked, word->op, block, word->thread),
                        .barriers = checker->barriers,
                        .element = element_at(region, access->offsets[lane], op->width),
                        .count = 1,
                    });
            if (is_copy(op))
                *word = (Copy){.op = op,
                               .group = checker->threads[thread].committed,
                               .thread = thread,
                               .barriers = checker->barriers};
        }
    }
}

static void note_group(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    FOR_LANES (lane, lanes) {
        Groups *groups = &((Checker *)context)->threads[warp->index * WARP_SIZE + lane];
        groups->committed += !(op->source->modifiers & PTX_MOD(WAIT_GROUP));
        uint32_t left = op->in_count ? (uint32_t)sim_lane_value(warp, op->in[0], lane) : 0;
        if (!(op->source->modifiers & PTX_MOD(COMMIT_GROUP)) && groups->committed > left)
            groups->complete = MAX(groups->complete, groups->committed - left);
    }
}

static void note_warp_barrier(void *context, const SimWarp *warp, SimLanes lanes) {
    Groups *threads = &((Checker *)context)->threads[warp->index * WARP_SIZE];
    FOR_LANES (lane, lanes)
        threads[lane].known_to_warp = threads[lane].complete;
}

static void note_barrier(void *context, const SimBlock *block) {
    Checker *checker = context;
    for (Groups *groups = checker->threads;
         groups < checker->threads + block->warp_count * WARP_SIZE; groups++)
        groups->known_to_warp = groups->known_to_block = groups->complete;
    checker->barriers++;
}

static void begin_block(void *context, const SimBlock *block) {
    Checker *checker = context;
    checker->barriers = 0;
    memset(checker->threads, 0, (size_t)block->warp_count * WARP_SIZE * sizeof(Groups));
    memset(checker->words, 0, checker->word_count * sizeof(Copy));
}

static void *open_checker(void *self, const SimBlock *block) {
    size_t count = block->shared_bytes / WORD_BYTES + 1;
    Checker *checker = memory_alloc(1, sizeof *checker + count * sizeof(Copy));
    checker->all = self;
    checker->linked = block->launch->linked;
    checker->word_count = count;
    return checker;
}

static void close_checker(void *self, void *context) {
    Checker *checker = context;
    findings_add_all(&((AsyncCopies *)self)->findings, &checker->findings);
    free(checker->findings.items);
    free(checker);
}

SimObserver async_copies_observer(AsyncCopies *copies, const SimKernel *linked) {
    bool has_any = false;
    for (int pc = 0; pc < linked->ops.count; pc++)
        has_any |= is_copy(&linked->ops.items[pc]);
    copies->findings.count = 0;
    return (SimObserver){
        .self = has_any ? copies : NULL,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .access = check_access,
        .barrier = note_barrier,
        .warp_barrier = note_warp_barrier,
        .copy_group = note_group,
    };
}
