#include "analysis/hazards/misuse.h"

#include <stdlib.h>

typedef struct {
    uint32_t pc;
    SimLanes lanes;
} Branch;

typedef struct {
    const SimKernel *linked;
    int barriers;
    // The last branch that each thread ran. A warp's latest is kept apart, since it mostly replaces
    // the one before for the same lanes.
    uint32_t last_branches[SIM_MOST_BLOCK_THREADS];
    Branch latest[SIM_MOST_BLOCK_THREADS / WARP_SIZE];
    Findings findings;
} Checker;

static void report(Checker *checker, Finding finding) {
    finding.barriers = checker->barriers;
    finding.count = 1;
    findings_add(&checker->findings, &finding);
}

static void spread_latest(Checker *checker, int warp) {
    FOR_LANES (lane, checker->latest[warp].lanes)
        checker->last_branches[warp * WARP_SIZE + lane] = checker->latest[warp].pc;
}

static void check_barrier(void *context, const SimBlock *block) {
    Checker *checker = context;
    const SimKernel *linked = checker->linked;
    FindingLocation first = {0};
    FindingLocation elsewhere = {0};
    FindingLocation gone = {0};
    for (int i = 0; i < block->warp_count; i++) {
        const SimWarp *warp = &block->warps[i];
        for (int j = 0; j < warp->group_count; j++) {
            const SimOp *op = &linked->ops.items[warp->groups[j].pc];
            int thread = i * WARP_SIZE + sim_first_lane(warp->groups[j].lanes);
            if (!first.path)
                first = finding_location_at(linked, op, block->number, thread);
            else if (!elsewhere.path && op->place.line != first.line)
                elsewhere = finding_location_at(linked, op, block->number, thread);
        }
        if (!gone.path && warp->live != warp->present) {
            int thread = i * WARP_SIZE + sim_first_lane(warp->present & ~warp->live);
            spread_latest(checker, i);
            gone = finding_location_at(linked, &linked->ops.items[checker->last_branches[thread]],
                                       block->number, thread);
        }
    }
    if (elsewhere.path)
        report(checker, (Finding){.kind = FINDING_DIVERGENT_BARRIER,
                                  .cause = CAUSE_PLAIN,
                                  .location = first,
                                  .other = elsewhere});
    if (gone.path)
        report(checker, (Finding){.kind = FINDING_DIVERGENT_BARRIER,
                                  .cause = CAUSE_EXITED,
                                  .location = first,
                                  .other = gone,
                                  .is_warning = true});
    checker->barriers++;
}

static void note_branch(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                        SimLanes taken) {
    (void)taken;
    Checker *checker = context;
    if (checker->latest[warp->index].lanes & ~lanes)
        spread_latest(checker, warp->index);
    checker->latest[warp->index] =
        (Branch){.pc = (uint32_t)(op - checker->linked->ops.items), .lanes = lanes};
}

static void check_mask(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    Checker *checker = context;
    FOR_LANES (lane, lanes) {
        SimLanes mask = sim_collective_mask(op, warp, lane);
        if (!(mask >> lane & 1))
            report(checker,
                   (Finding){
                       .kind = FINDING_INVALID_MASK,
                       .cause = CAUSE_OWN_LANE,
                       .location = finding_location_at(checker->linked, op, warp->block->number,
                                                       warp->index * WARP_SIZE + lane),
                       .got = (uint64_t)lane,
                       .wanted = mask,
                   });
    }
}

static void note_bad_access(void *context, const SimFault *fault) {
    Checker *checker = context;
    report(checker, finding_of_fault(fault, checker->linked));
}

static void begin_block(void *context, const SimBlock *block) {
    (void)block;
    ((Checker *)context)->barriers = 0;
}

static void *open_checker(void *self, const SimBlock *block) {
    (void)self;
    Checker *checker = memory_alloc(1, sizeof *checker);
    checker->linked = block->launch->linked;
    return checker;
}

static void close_checker(void *self, void *context) {
    Checker *checker = context;
    findings_add_all(self, &checker->findings);
    free(checker->findings.items);
    free(checker);
}

SimObserver misuse_observer(Findings *findings) {
    return (SimObserver){
        .self = findings,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .branch = note_branch,
        .barrier = check_barrier,
        .bad_access = note_bad_access,
        .collective = check_mask,
    };
}
