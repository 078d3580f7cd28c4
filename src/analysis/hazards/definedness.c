// A register is *tainted* while it holds a value that nobody set. Until a block has such a
// register, only its accesses are watched, so a correct kernel pays little. From then on the
// simulator traces each operation, and this file decides what the operation does with its tainted
// inputs: it *uses* them, which is reported, or passes their taint on. unset_values.c follows them
// through memory. A quotient by zero is as meaningless as an unset value, and is followed as one.
#include "analysis/hazards/definedness.h"

#include "analysis/hazards/taint_frames.h"
#include "analysis/hazards/unset_fragments.h"

#include <stdlib.h>

enum { BARRIER_PREDICATE = 1 }; // A barrier such as __syncthreads_count has this input.

// The observer's context for one core.
typedef struct {
    Definedness *definedness;
    bool is_following; // if not, this block only marks the global memory that it writes
    bool has_bad_load; // in this block; it gave a 0 that was never meant
    int request;       // the next one of a WMMA load or store
    UnsetValues values;
    TaintFrames frames;
} DefinednessChecker;

// Reports the lanes in which an input or the guard is tainted, and clears them, so that one mistake
// is not reported again at each later use.
static void use_input(UnsetValues *values, const SimWarp *warp, const SimOp *op, int input,
                      SimLanes lanes) {
    Taint *taint = taints_find(&values->taints, warp, taints_input_slot(op, input), lanes);
    if (!taint)
        return;
    FOR_LANES (lane, taint->lanes & lanes)
        unset_values_report(values, op, taints_origin(&values->taints, warp, op, input, lane));
    taint->lanes &= ~lanes;
}

// Taints the registers that a function may read before it writes them.
static void enter_function(UnsetValues *values, const SimWarp *warp, int function, SimLanes lanes) {
    const SimKernel *linked = values->linked;
    for (int i = 0; i < linked->unset_registers.count; i++) {
        const SimUnsetRegister *unset = &linked->unset_registers.items[i];
        if (unset->function != function)
            continue;
        FOR_LANES (lane, lanes)
            taints_set(&values->taints, warp, unset->slot, lane, UINT64_MAX, (TaintOrigin){0});
    }
}

// A built-in call such as printf uses an unset value that its own line stored in local memory.
static void use_stored_argument(UnsetValues *values, const SimOp *call) {
    if (!values->argument_store || !ptx_same_place(values->argument_store->place, call->place))
        return;
    unset_values_report(values, call, values->argument_origin);
    values->argument_store = NULL;
}

// An access uses all its inputs, apart from the values that a store copies. Its outputs start as
// untainted, and get their taint when the access itself is seen.
static void use_access_inputs(UnsetValues *values, const SimWarp *warp, const SimOp *op,
                              SimLanes lanes) {
    int used = op->access == SIM_STORE ? 1 : op->in_count;
    for (int i = 0; i < used; i++)
        use_input(values, warp, op, i, lanes);
    taints_clear_outputs(&values->taints, warp, op, lanes);
}

// Follows an operation that does not affect control flow.
static void follow_plain(UnsetValues *values, const SimWarp *warp, const SimOp *op,
                         SimLanes lanes) {
    // A call that does not steer control, and is not the linker's glue, is a built-in one.
    if (op->source->opcode == PTX_CALL && !op->is_glue)
        use_stored_argument(values, op);

    if (op->access) {
        use_access_inputs(values, warp, op, lanes);
    } else if (taints_moves_parameter(op)) {
        taints_clear_outputs(&values->taints, warp, op, lanes);
        unset_values_follow_parameter(values, warp, op, lanes);
    } else {
        taints_propagate(&values->taints, warp, op, lanes);
    }
}

// A recursive call saves its function's parameters too. They are nearly always read at once, so
// they simply count as set from then on.
static void forget_parameters(UnsetValues *values, const SimWarp *warp, const SimOp *op,
                              SimLanes lanes) {
    static const SimRegion all_local = {.space = PTX_SPACE_LOCAL};
    const SimFrame *frame = &values->linked->frames[op->target];
    FOR_LANES (lane, lanes)
        for (uint32_t i = 0; i < frame->param_bytes; i++) {
            MemoryPlace place = {
                .region = &all_local,
                .offset = frame->params + i,
                .thread = warp->index * WARP_SIZE + lane,
            };
            unset_memory_write(&values->memory, place, 1, 0, (TaintOrigin){0});
        }
}

static void follow_operation(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    DefinednessChecker *checker = context;
    UnsetValues *values = &checker->values;
    if (!checker->is_following) // Another check is tracing the block.
        return;

    // A guard is a use, except in the toolkit's functions, whose -G form branches where the
    // optimised form would select.
    if (!values->linked->module->functions.items[op->function].is_library)
        use_input(values, warp, op, TAINT_GUARD, lanes);
    lanes &= sim_predicate(warp, op->guard);
    if (!lanes)
        return;

    if (taint_frames_are_moved_by(op)) {
        taint_frames_follow(&checker->frames, &values->taints, warp, op, lanes);
        forget_parameters(values, warp, op, lanes);
    } else if (op->control == SIM_PLAIN) {
        follow_plain(values, warp, op, lanes);
    } else if (op->control == SIM_CALL) {
        int callee = (int)op->displacement;
        enter_function(values, warp, callee, lanes);
    } else if (op->control == SIM_BARRIER && op->out_count) {
        use_input(values, warp, op, BARRIER_PREDICATE, lanes);
        taints_clear_outputs(&values->taints, warp, op, lanes);
    }
}

static void follow_collective(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    DefinednessChecker *checker = context;
    UnsetValues *values = &checker->values;
    if (!checker->is_following)
        return;

    // In a reduction over a part of a warp, idle lanes compute with what absent lanes give them.
    // The -G form would branch on that, so only the optimised form taints such values.
    PtxOpcode opcode = op->source->opcode;
    if (opcode == PTX_SHFL) {
        taints_shuffle(&values->taints, warp, op, lanes, !values->linked->module->is_debug);
        return;
    }

    if (taints_multiplies_matrices(op) && lanes == ~0U) {
        unset_fragments_multiply(values, warp, op);
        return;
    }

    checker->request = 0;
    if (opcode == PTX_VOTE || opcode == PTX_MATCH || opcode == PTX_REDUX)
        use_input(values, warp, op, 0, lanes);
    taints_clear_outputs(&values->taints, warp, op, lanes);
}

// Marks the global memory that an access writes as set.
static void mark_written(void *context, const SimAccess *access) {
    (void)context;
    if (access->op->access != SIM_LOAD)
        unset_memory_set_global(access, sim_access_lanes_in(access, PTX_SPACE_GLOBAL));
}

static void follow_access(void *context, const SimAccess *access) {
    DefinednessChecker *checker = context;
    if (!checker->is_following)
        mark_written(context, access);
    else if (access->op->control == SIM_COLLECTIVE)
        unset_fragments_follow_access(&checker->values, access, checker->request++);
    else
        unset_values_follow_access(&checker->values, access);
}

static void note_bad_access(void *context, const SimFault *fault) {
    DefinednessChecker *checker = context;
    checker->has_bad_load |= fault->op->access != SIM_STORE;
}

// A zero that is unset, or that a bad load may have given, is the effect of another mistake.
static void taint_quotient(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    DefinednessChecker *checker = context;
    Taints *taints = &checker->values.taints;
    if (!checker->is_following || checker->has_bad_load)
        return;

    FOR_LANES (lane, lanes) {
        TaintOrigin origin = {
            .op = op,
            .thread = (uint16_t)(warp->index * WARP_SIZE + lane),
            .barriers = taints->barriers,
            .cause = CAUSE_ZERO_DIVISOR,
            .is_derived = true,
        };
        if (!taints_find(taints, warp, op->out[0], 1U << lane))
            taints_set(taints, warp, op->out[0], lane, UINT64_MAX, origin);
    }
}

// Says whether the simulator may keep an operation's loads from this observer. Loads of memory that
// is all set need not be seen. It can become unset only by a store of a tainted value, and by then
// the block is traced, so that all its loads are seen again.
static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    (void)op;
    const DefinednessChecker *checker = context;
    return !checker->is_following || unset_memory_is_all_set(&checker->values.memory, region);
}

static void count_barrier(void *context, const SimBlock *block) {
    (void)block;
    DefinednessChecker *checker = context;
    checker->values.taints.barriers++;
}

// A block is followed unless a lower one has findings.
static bool should_follow(const DefinednessChecker *checker, const SimBlock *block) {
    if (checker->values.findings.count)
        return false;
    return block->number < atomic_load(&checker->definedness->lowest_block);
}

static void begin_block(void *context, const SimBlock *block) {
    DefinednessChecker *checker = context;
    checker->is_following = should_follow(checker, block);
    if (!checker->is_following)
        return;

    UnsetValues *values = &checker->values;
    taints_reset(&values->taints);
    taint_frames_clear(&checker->frames);
    unset_memory_begin_block(&values->memory);
    values->argument_store = NULL;
    checker->has_bad_load = false;

    // The hook's block is const, but its warps lead to the same block, which may be changed.
    const SimKernel *linked = values->linked;
    block->warps->block->is_traced = linked->unset_registers.count > 0;
    int kernel = linked->ops.items[linked->entry].function;
    for (int i = 0; i < block->warp_count; i++)
        enter_function(values, &block->warps[i], kernel, block->warps[i].present);
}

// If the block has findings, this tells the other cores that they need not follow later blocks.
static void end_block(void *context, const SimBlock *block) {
    DefinednessChecker *checker = context;
    if (!checker->is_following || !checker->values.findings.count)
        return;

    atomic_llong *lowest = &checker->definedness->lowest_block;
    long long known = atomic_load(lowest);
    while (block->number < known)
        if (atomic_compare_exchange_weak(lowest, &known, block->number))
            return;
}

static void *open_checker(void *self, const SimBlock *block) {
    DefinednessChecker *checker = memory_alloc(1, sizeof *checker);
    checker->definedness = self;
    checker->values.linked = block->launch->linked;
    checker->values.memory = unset_memory_open(block);
    return checker;
}

// Returns the block that all of one checker's findings are in. With none, it is after every block.
static int64_t block_of(const Findings *findings) {
    return findings->count ? findings->items[0].location.block : INT64_MAX;
}

static void close_checker(void *self, void *context) {
    Definedness *definedness = self;
    DefinednessChecker *checker = context;
    UnsetValues *values = &checker->values;
    if (block_of(&values->findings) < block_of(&definedness->findings))
        memory_swap(&definedness->findings, &values->findings, sizeof(Findings));

    free(values->findings.items);
    taints_free(&values->taints);
    taint_frames_clear(&checker->frames);
    unset_memory_close(&values->memory);
    free(checker);
}

SimObserver definedness_observer(Definedness *definedness) {
    atomic_store(&definedness->lowest_block, INT64_MAX);
    definedness->findings.count = 0;
    return (SimObserver){
        .self = definedness,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .block_end = end_block,
        .access = follow_access,
        .barrier = count_barrier,
        .bad_access = note_bad_access,
        .zero_divisor = taint_quotient,
        .collective = follow_collective,
        .operation = follow_operation,
        .only_counts = only_counts,
    };
}

// Returns an observer that only marks the global memory that is written as set. It has no state,
// but one whose `self` is NULL would be left out.
SimObserver definedness_marker(void) {
    static const char no_state;
    return (SimObserver){
        .self = (void *)&no_state,
        .access = mark_written,
        .ignores = sim_writes_no_global,
    };
}
