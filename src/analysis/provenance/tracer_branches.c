// Follows control dependence. A branch whose condition depends on memory stays open until its
// paths join, and meanwhile it is the chooser of the thread's stores. At the join it becomes the
// chooser of each register that either path could have written, whichever path the thread took.
//
// A node's *chooser* is the node that decided on its value without flowing into it. A branch's
// *scope* is all that may run before its paths join.
#include "analysis/provenance/tracer_rules.h"

#include <math.h>

static const BranchScope *scope_of(const BlockTracer *tracer, const SimOp *branch) {
    const SimKernel *linked = tracer->graph->linked;
    BranchScope **scope = &tracer->launch->scopes[branch - linked->ops.items];
    if (!*scope)
        *scope = branch_scope_find(linked, branch);
    return *scope;
}

// A job may skip some warps, which then add no nodes for their branches.
static NodeId add_unless_skipped(BlockTracer *tracer, LaneOp at, Node node) {
    return tracer_skips(tracer, at.warp) ? SKIPPED_NODE : tracer_add(tracer, at, node);
}

// Pushes a branch onto a thread's stack of open ones. Its own chooser is the branch around it.
static void open_branch(BlockTracer *tracer, LaneOp at, const BranchScope *scope) {
    Node branch = {
        .value = NAN,
        .from = {tracer_node_in(tracer, at.warp, at.op->guard, at.lane)},
        .chooser = tracer_innermost_branch(tracer, at.warp, at.lane),
        .kind = NODE_BRANCH,
    };

    // A loop's test replaces that of its last iteration, and a branch that is nested too deeply
    // replaces the one around it.
    OpenBranches *open = &tracer->branches[at.warp->index * WARP_SIZE + at.lane];
    bool repeats = open->count && open->list[open->count - 1].scope == scope;
    if (!repeats && open->count < MOST_OPEN_BRANCHES)
        open->count++;
    open->list[open->count - 1] =
        (OpenBranch){.scope = scope, .node = add_unless_skipped(tracer, at, branch)};
}

void tracer_open_branches(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                          SimLanes lanes) {
    // The toolkit's functions branch for special values, which would only hide the user's choices.
    if (tracer->graph->linked->module->functions.items[op->function].is_library)
        return;

    const BranchScope *scope = scope_of(tracer, op);
    tracer->branching[warp->index] |= lanes;
    FOR_LANES (lane, lanes)
        open_branch(tracer, (LaneOp){.warp = warp, .op = op, .lane = lane}, scope);
}

// Records that a branch has chosen the value of each register that its scope may write.
static void choose_results(BlockTracer *tracer, LaneOp at, OpenBranch branch) {
    for (int i = 0; i < branch.scope->results.count; i++) {
        SimSlot slot = branch.scope->results.items[i];
        NodeId value = tracer_node_in(tracer, at.warp, slot, at.lane);
        Node chosen = {
            .value = graph_node(tracer->graph, value)->value,
            .from = {value},
            .chooser = branch.node,
            .kind = NODE_CHOSEN,
        };
        tracer_set_node(tracer, at.warp, slot, at.lane, add_unless_skipped(tracer, at, chosen));
    }
}

void tracer_close_branches(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                           SimLanes lanes) {
    FOR_LANES (lane, lanes) {
        OpenBranches *open = &tracer->branches[warp->index * WARP_SIZE + lane];
        while (open->count && open->list[open->count - 1].scope->join == op) {
            open->count--;
            choose_results(tracer, (LaneOp){.warp = warp, .op = op, .lane = lane},
                           open->list[open->count]);
        }
        if (!open->count)
            tracer->branching[warp->index] &= ~(1U << lane);
    }
}
