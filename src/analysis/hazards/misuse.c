// The simulator reports bad accesses itself, and masks are checked at each warp-level call. At a
// barrier, the waiting threads are compared. If some have returned, the finding points to the last
// branch that one of them ran, which is most likely the `if` of its early return. That is only a
// warning, unless one *bypassed* the barrier: it went round, and carried on with the code after it.
#include "analysis/hazards/misuse.h"

#include "analysis/hazards/bypasses.h"
#include "base/bits.h"
#include "sim/fragment.h"

#include <stdlib.h>

typedef struct {
    uint32_t pc;
    SimLanes lanes;
} WarpBranch;

// The observer's context for one core.
typedef struct {
    const SimKernel *linked;
    int barriers; // that the block has passed
    // Each thread's last branch is known. A warp's latest is kept apart and not copied to its
    // threads at once, since it mostly replaces the one before for the same lanes.
    uint32_t last_branch_pcs[SIM_MOST_BLOCK_THREADS];
    WarpBranch latest_branches[SIM_MOST_BLOCK_THREADS / WARP_SIZE];
    Bypasses *bypasses; // NULL if they are not looked for
    Findings findings;
} MisuseChecker;

static void report(MisuseChecker *checker, Finding finding) {
    finding.barriers = checker->barriers;
    finding.count = 1;
    findings_add(&checker->findings, &finding);
}

// Returns the location of one lane of a warp at the operation `pc`.
static FindingLocation lane_location(const MisuseChecker *checker, const SimWarp *warp, int lane,
                                     uint32_t pc) {
    return finding_location_at(checker->linked, &checker->linked->ops.items[pc],
                               warp->block->number, warp->index * WARP_SIZE + lane);
}

static void copy_latest_branch_to_threads(MisuseChecker *checker, int warp) {
    WarpBranch latest = checker->latest_branches[warp];
    FOR_LANES (lane, latest.lanes)
        checker->last_branch_pcs[warp * WARP_SIZE + lane] = latest.pc;
}

static void note_branch(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                        SimLanes taken) {
    (void)taken;
    MisuseChecker *checker = context;
    WarpBranch *latest = &checker->latest_branches[warp->index];
    if (latest->lanes & ~lanes)
        copy_latest_branch_to_threads(checker, warp->index);
    *latest = (WarpBranch){.pc = (uint32_t)(op - checker->linked->ops.items), .lanes = lanes};
    if (checker->bypasses)
        bypasses_note_branch(checker->bypasses, warp, op, lanes);
}

// Returns the location of the first thread that waits at a barrier on any line but `skipped_line`.
// It has no file path if there is no such thread. Each group of a warp is some lanes that wait at
// one operation.
static FindingLocation find_waiting(const MisuseChecker *checker, const SimBlock *block,
                                    int skipped_line) {
    for (int i = 0; i < block->warp_count; i++) {
        const SimWarp *warp = &block->warps[i];
        for (int j = 0; j < warp->group_count; j++) {
            const SimGroup *group = &warp->groups[j];
            if (checker->linked->ops.items[group->pc].place.line != skipped_line)
                return lane_location(checker, warp, sim_first_lane(group->lanes), group->pc);
        }
    }
    return (FindingLocation){0};
}

// Returns the first thread that has returned, at its last branch. It has no path if none has.
static FindingLocation find_exited(MisuseChecker *checker, const SimBlock *block) {
    for (int i = 0; i < block->warp_count; i++) {
        const SimWarp *warp = &block->warps[i];
        if (warp->live == warp->present)
            continue;
        int lane = sim_first_lane(warp->present & ~warp->live);
        copy_latest_branch_to_threads(checker, i);
        return lane_location(checker, warp, lane, checker->last_branch_pcs[i * WARP_SIZE + lane]);
    }
    return (FindingLocation){0};
}

// Returns a thread that has bypassed the barrier at which the first waiting thread is, at the
// branch that led it round. It has no path if none has.
static FindingLocation find_bypassing(MisuseChecker *checker, const SimBlock *block) {
    if (!checker->bypasses)
        return (FindingLocation){0};

    const SimWarp *warp = block->warps;
    while (!warp->group_count)
        warp++;
    int waiter = warp->index * WARP_SIZE + sim_first_lane(warp->groups[0].lanes);
    const SimOp *barrier = &checker->linked->ops.items[warp->groups[0].pc];

    Bypass bypass = bypasses_find(checker->bypasses, block, waiter, barrier);
    if (!bypass.branch)
        return (FindingLocation){0};
    return finding_location_at(checker->linked, bypass.branch, block->number, bypass.thread);
}

// Reports threads that wait at another barrier than the first does, or that have returned.
static void check_barrier(void *context, const SimBlock *block) {
    enum { NO_LINE = -1 };
    MisuseChecker *checker = context;
    FindingLocation first = find_waiting(checker, block, NO_LINE);

    FindingLocation elsewhere = find_waiting(checker, block, first.line);
    if (elsewhere.path) {
        Finding finding = {
            .kind = FINDING_DIVERGENT_BARRIER, .location = first, .other = elsewhere};
        report(checker, finding);
    }

    FindingLocation exited = find_exited(checker, block);
    if (exited.path) {
        FindingLocation bypassing = find_bypassing(checker, block);
        Finding finding = {
            .kind = FINDING_DIVERGENT_BARRIER,
            .cause = bypassing.path ? CAUSE_BYPASSED : CAUSE_EXITED,
            .location = first,
            .other = bypassing.path ? bypassing : exited,
            .is_warning = !bypassing.path,
        };
        report(checker, finding);
    }
    checker->barriers++;
}

// Reports each lane that makes a warp-level call with a mask that leaves it out.
static void check_mask(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    MisuseChecker *checker = context;
    FOR_LANES (lane, lanes) {
        SimLanes mask = sim_collective_mask(op, warp, lane);
        if (bits_has(mask, lane))
            continue;

        uint32_t pc = (uint32_t)(op - checker->linked->ops.items);
        Finding finding = {
            .kind = FINDING_INVALID_MASK,
            .cause = CAUSE_OWN_LANE,
            .location = lane_location(checker, warp, lane, pc),
            .lane = (uint64_t)lane,
            .mask = mask,
        };
        report(checker, finding);
    }
}

// CUDA asks for a stride that is a multiple of 16 bytes. The access check refuses one that would
// misalign the requests, and this warns of the rest. The stride is the input before the mask.
static void check_stride(MisuseChecker *checker, const SimWarp *warp, const SimOp *op, int lane) {
    uint64_t stride = sim_lane_value(warp, op->in[op->in_count - 2], lane);
    uint64_t bytes = stride * (uint64_t)ptx_type_bytes(op->source->type);
    if (bytes % FRAGMENT_STRIDE_BYTES == 0 || bytes % op->width != 0)
        return;

    uint32_t pc = (uint32_t)(op - checker->linked->ops.items);
    Finding finding = {
        .kind = FINDING_MISALIGNED,
        .cause = CAUSE_STRIDE,
        .location = lane_location(checker, warp, lane, pc),
        .row_bytes = bytes,
        .is_warning = true,
    };
    report(checker, finding);
}

static void check_collective(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    check_mask(context, warp, op, lanes);
    if (op->source->opcode == PTX_WMMA && op->access)
        check_stride(context, warp, op, sim_first_lane(lanes));
}

static void note_bad_access(void *context, const SimFault *fault) {
    MisuseChecker *checker = context;
    report(checker, finding_of_fault(fault, checker->linked));
}

static void begin_block(void *context, const SimBlock *block) {
    (void)block;
    MisuseChecker *checker = context;
    checker->barriers = 0;
    if (checker->bypasses)
        bypasses_begin_block(checker->bypasses);
}

static void *open_checker(void *self, const SimBlock *block) {
    (void)self;
    MisuseChecker *checker = memory_alloc(1, sizeof *checker);
    checker->linked = block->launch->linked;
    checker->bypasses = bypasses_open(block);
    return checker;
}

static void close_checker(void *self, void *context) {
    MisuseChecker *checker = context;
    findings_add_all(self, &checker->findings);
    bypasses_close(checker->bypasses);
    free(checker->findings.items);
    free(checker);
}

SimObserver misuse_observer(Findings *findings) {
    findings->count = 0;
    return (SimObserver){
        .self = findings,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .branch = note_branch,
        .barrier = check_barrier,
        .bad_access = note_bad_access,
        .collective = check_collective,
    };
}
