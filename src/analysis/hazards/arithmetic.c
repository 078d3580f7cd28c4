// To look at every result would be slow, and by the time that a NaN is stored, the operation that
// made it is long past. So a *screen* runs first, and only names a few suspect blocks. If it names
// any, the launch runs again, and those blocks are *traced*: each operation is shown to overflows.c
// and non_finite.c. A correct kernel pays for the screen alone.
#include "analysis/hazards/arithmetic.h"

#include "analysis/hazards/non_finite.h"
#include "analysis/hazards/overflows.h"
#include "analysis/hazards/taint_frames.h"

#include <stdlib.h>

// The observer's context for one core.
typedef struct {
    const Arithmetic *arithmetic;
    bool is_tracing; // the present block
    BadValues values;
    TaintFrames frames;
    Overflows overflows;
    NonFinite non_finite;
    Findings findings;
} ArithmeticTracer;

void arithmetic_free(Arithmetic *arithmetic) {
    free(arithmetic->traced.items);
    free(arithmetic->findings.items);
}

static bool is_traced(const Arithmetic *arithmetic, int64_t block) {
    for (int i = 0; i < arithmetic->traced.count; i++)
        if (arithmetic->traced.items[i] == block)
            return true;
    return false;
}

void arithmetic_suspect(Arithmetic *arithmetic, int64_t block) {
    if (!is_traced(arithmetic, block))
        *ARRAY_PUSH(&arithmetic->traced) = block;
}

static void follow_computation(ArithmeticTracer *tracer, const SimWarp *warp, const SimOp *op,
                               SimLanes lanes) {
    BadResults results; // It is too large to zero at every operation.
    results.lanes = 0;
    overflows_follow(&tracer->overflows, warp, op, lanes, &results);
    non_finite_follow(&tracer->non_finite, warp, op, lanes, &results);
    bad_values_set_outputs(&tracer->values, warp, op, lanes, &results);
}

// The outputs of an access start as good, and get their taint when the access itself is seen.
static void follow_operation(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    ArithmeticTracer *tracer = context;
    lanes &= sim_predicate(warp, op->guard);
    if (!tracer->is_tracing || !lanes || op->control != SIM_PLAIN)
        return;

    if (op->access)
        taints_clear_outputs(&tracer->values.taints, warp, op, lanes);
    else if (taint_frames_are_moved_by(op))
        taint_frames_follow(&tracer->frames, &tracer->values.taints, warp, op, lanes);
    else if (taints_moves_parameter(op))
        bad_values_follow_parameter(&tracer->values, warp, op, lanes);
    else if (op->out_count)
        follow_computation(tracer, warp, op, lanes);
}

static void follow_collective(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    ArithmeticTracer *tracer = context;
    if (!tracer->is_tracing)
        return;

    if (op->source->opcode == PTX_SHFL)
        taints_shuffle(&tracer->values.taints, warp, op, lanes, false);
    else if (taints_multiplies_matrices(op) && lanes == ~0U)
        follow_computation(tracer, warp, op, lanes);
    else
        taints_clear_outputs(&tracer->values.taints, warp, op, lanes);
}

static void follow_access(void *context, const SimAccess *access) {
    ArithmeticTracer *tracer = context;
    if (tracer->arithmetic->checks_sums && overflows_is_signed_sum(access))
        overflows_check_sum(&tracer->overflows, access);
    if (!tracer->is_tracing)
        return;

    if (access->op->access == SIM_LOAD)
        overflows_note_load(&tracer->overflows, access);
    else
        non_finite_note_store(&tracer->non_finite, access);
    bad_values_follow_access(&tracer->values, access);
}

// The simulator shows every load of a traced block, whatever this says.
static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    (void)context;
    (void)op;
    (void)region;
    return true;
}

static void begin_block(void *context, const SimBlock *block) {
    ArithmeticTracer *tracer = context;
    tracer->is_tracing = is_traced(tracer->arithmetic, block->number);
    if (!tracer->is_tracing)
        return;

    bad_values_reset(&tracer->values);
    taint_frames_clear(&tracer->frames);
    tracer->non_finite.stores.count = 0;
    // The hook's block is const, but its warps lead to the same block, which may be changed.
    block->warps->block->is_traced = true;
}

static void end_block(void *context, const SimBlock *block) {
    (void)block;
    ArithmeticTracer *tracer = context;
    if (tracer->is_tracing)
        non_finite_end_block(&tracer->non_finite, &tracer->findings);
}

static void *open_tracer(void *self, const SimBlock *block) {
    ArithmeticTracer *tracer = memory_alloc(1, sizeof *tracer);
    tracer->arithmetic = self;
    tracer->values.linked = block->launch->linked;
    tracer->overflows = overflows_open(&tracer->values, &tracer->findings);
    tracer->non_finite.values = &tracer->values;
    return tracer;
}

static void close_tracer(void *self, void *context) {
    Arithmetic *arithmetic = self;
    ArithmeticTracer *tracer = context;
    findings_add_all(&arithmetic->findings, &tracer->findings);

    bad_values_free(&tracer->values);
    taint_frames_clear(&tracer->frames);
    overflows_close(&tracer->overflows);
    free(tracer->non_finite.stores.items);
    free(tracer->findings.items);
    free(tracer);
}

SimObserver arithmetic_screening(Arithmetic *arithmetic, const SimKernel *linked) {
    if (arithmetic->is_screened)
        return (SimObserver){0};
    return arithmetic_screen_observer(&arithmetic->screen, linked);
}

SimObserver arithmetic_tracing(Arithmetic *arithmetic, SimLaunch *launch) {
    arithmetic->findings.count = 0;
    if (!arithmetic->traced.count && !arithmetic->checks_sums)
        return (SimObserver){0};

    // A block that defers its atomics does not see the sums that they will be added to.
    if (arithmetic->checks_sums)
        launch->may_defer_writes = false;
    return (SimObserver){
        .self = arithmetic,
        .open = open_tracer,
        .close = close_tracer,
        .block_begin = begin_block,
        .block_end = end_block,
        .access = follow_access,
        .collective = follow_collective,
        .operation = follow_operation,
        .only_counts = only_counts,
    };
}

static void suspect_all(Arithmetic *arithmetic, const Suspects *suspects) {
    for (int i = 0; i < suspects->count; i++)
        arithmetic_suspect(arithmetic, suspects->blocks[i]);
}

// A block that never ends would take far too long to trace.
bool arithmetic_need_rerun(Arithmetic *arithmetic, const SimFault *fault) {
    if (arithmetic->is_screened || sim_fault_is_stuck(fault))
        return false;

    int traced_before = arithmetic->traced.count;
    suspect_all(arithmetic, &arithmetic->screen.overflowing);
    suspect_all(arithmetic, &arithmetic->screen.non_finite);
    suspect_all(arithmetic, &arithmetic->screen.infinite);
    arithmetic->checks_sums = arithmetic_screen_suspects_sums(&arithmetic->screen);
    arithmetic->is_screened = true;
    return arithmetic->checks_sums || arithmetic->traced.count > traced_before;
}
