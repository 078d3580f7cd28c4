// The tracer is an observer that sees every operation. It keeps a *node* of the value graph for
// each register and each byte of memory whose value depends on memory, and passes each operation to
// the rule for its kind (tracer_rules.h), which makes the nodes of the results from those of the
// inputs.
//
// A branch whose condition depends on memory is *open* in a thread until its paths join again.
// While it is open, it counts as having chosen what the thread writes.
#include "analysis/provenance/tracer.h"

#include "analysis/observers.h"
#include "analysis/provenance/copies.h"
#include "analysis/provenance/tracer_rules.h"

#include <stdlib.h>

// Follows an operation that does not steer control, in the lanes that its guard lets through.
static void follow_plain(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                         SimLanes lanes) {
    // A fetch from outside a texture makes no access, so its outputs would keep their old nodes.
    if (op->source->opcode == PTX_TEX)
        tracer_clear_outputs(tracer, warp, op, lanes);

    // An access is followed by on_access, once its addresses are known.
    if (op->access)
        return;
    if (copy_accesses_parameter(op) || copy_passes_parameter(op))
        tracer_follow_parameter(tracer, warp, op, lanes);
    else
        tracer_follow_arithmetic(tracer, warp, op, lanes);
}

// This is called just before each operation runs. It finishes what earlier ones left to be done,
// tells the job's own hook, and then follows the operation.
static void on_operation(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    BlockTracer *tracer = context;
    // An atomic is *unsettled* while its node lacks a value. By now the result is in memory.
    if (tracer->unsettled_count)
        tracer_settle_atomics(tracer);
    // The branches whose paths join at this operation are closed.
    SimLanes branching = tracer->branching[warp->index] & lanes;
    if (branching)
        tracer_close_branches(tracer, warp, op, branching);

    if (tracer->job->operation)
        tracer->job->operation(tracer->job->self, tracer, warp, op, lanes);

    // A guard that has a node depends on memory, so it opens a branch.
    SimLanes guarded = tracer_lanes_with_node(tracer, warp, op->guard) & lanes;
    if (guarded)
        tracer_open_branches(tracer, warp, op, guarded);
    if (op->control == SIM_PLAIN)
        follow_plain(tracer, warp, op, lanes & sim_predicate(warp, op->guard));
}

static void on_access(void *context, const SimAccess *access) {
    BlockTracer *tracer = context;
    tracer_follow_access(tracer, access);
    if (tracer->job->access)
        tracer->job->access(tracer->job->self, access);
}

static void on_bad_access(void *context, const SimFault *fault) {
    tracer_follow_bad_access(context, fault);
}

static void on_collective(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    tracer_follow_collective(context, warp, op, lanes);
}

static void on_barrier(void *context, const SimBlock *block) {
    (void)block;
    tracer_follow_barrier(context);
}

// The simulator tells an observer of every operation only while the block is marked as traced.
static void on_block_begin(void *context, const SimBlock *block) {
    (void)context;
    // The hook's block is const, but its warps lead to the same block, which may be changed.
    block->warps->block->is_traced = true;
}

static void on_block_end(void *context, const SimBlock *block) {
    (void)block;
    tracer_settle_atomics(context);
    block_tracer_reset(context);
}

static void *on_open(void *self, const SimBlock *block) {
    return block_tracer_open(self, block);
}

static void on_close(void *self, void *context) {
    (void)self;
    block_tracer_close(context);
}

// Runs the blocks on one core, and gives up once the graph is full.
static SimFault run_traced(LaunchTracer *tracer, const SimLaunch *launch, SimBlocks blocks) {
    SimObserver observer = {
        .self = tracer,
        .open = on_open,
        .close = on_close,
        .block_begin = on_block_begin,
        .block_end = on_block_end,
        .access = on_access,
        .barrier = on_barrier,
        .bad_access = on_bad_access,
        .collective = on_collective,
        .operation = on_operation,
    };
    SimLaunch traced = *launch;
    traced.cores = 1;
    traced.abandon = &tracer->graph->is_full;
    traced.has_wild_faults = false; // Even an access far out of bounds does not end the run.
    return observers_run(&traced, blocks, &observer, 1);
}

bool tracer_run(ValueGraph *graph, const TraceJob *job, const SimLaunch *launch, SimBlocks blocks,
                Error *error) {
    const SimKernel *linked = launch->linked;
    if (linked->stack_bytes)
        return error_set(error, ERROR_UNSUPPORTED,
                         "values cannot be followed through a recursive function");

    LaunchTracer tracer = {
        .graph = graph,
        .job = job,
        .scopes = memory_alloc((size_t)linked->ops.count, sizeof(void *)),
    };
    SimFault fault = run_traced(&tracer, launch, blocks);
    node_memory_free(&tracer.global);
    for (int i = 0; i < linked->ops.count; i++)
        branch_scope_free(tracer.scopes[i]);
    free(tracer.scopes);

    // The kinds up to a failed assert are mistakes in the program, which the hazard checks report.
    // After one, the graph still explains what ran before it.
    if (fault.kind <= SIM_FAULT_ASSERT || atomic_load(&graph->is_full))
        return true;
    return sim_fault_error(&fault, linked, error);
}

// Returns the node of a variable's value, without the choices that picked it. A variable is in a
// register, or else at an address in the block's `own` shared and local memory.
NodeId tracer_node_of(BlockTracer *tracer, int thread, const Variable *variable) {
    const SimWarp *warp = &tracer->block->warps[thread / WARP_SIZE];
    const uint8_t *address = variable->bytes;
    NodeId node = address ? *node_memory_at(&tracer->own, address)
                          : tracer_node_in(tracer, warp, variable->slot, thread % WARP_SIZE);
    return graph_chosen_value(tracer->graph, node);
}

int tracer_barriers(const BlockTracer *tracer) {
    return tracer->barriers;
}
