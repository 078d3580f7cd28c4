// Follows values from lane to lane. A shuffle is followed exactly, and a tensor core's product by
// rows and columns. The result of a vote, or of a barrier that counts, is made from all the inputs.
//
// A value that depends on memory has a *node* in the value graph. To *join* nodes is to make one
// that comes from them all, and a node's *chooser* decided on its value without flowing into it.
#include "analysis/provenance/tracer_rules.h"

#include "sim/fragment.h"

#include <math.h>

// Returns the node of the value that a lane gets from a shuffle. It is chosen by the input that
// names the other lane, and by the branches that the other lane is in.
static NodeId node_of_shuffled(BlockTracer *tracer, LaneOp at) {
    int source = sim_shuffle_source(at.op, at.warp, at.lane);
    if (source < 0)
        source = at.lane;
    Node node = {
        .value = NAN,
        .from = {tracer_node_in(tracer, at.warp, at.op->in[0], source)},
        .chooser = graph_join(tracer->graph, tracer_input(tracer, at, 1),
                              tracer_innermost_branch(tracer, at.warp, source)),
        .kind = NODE_SHUFFLE,
    };
    return node.from[0] || node.chooser ? tracer_add(tracer, at, node) : NO_NODE;
}

// All the lanes read before any writes, since the output may be the same register as the input.
static void follow_shuffle(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                           SimLanes lanes) {
    NodeId nodes[WARP_SIZE];
    FOR_LANES (lane, lanes)
        nodes[lane] = node_of_shuffled(tracer, (LaneOp){.warp = warp, .op = op, .lane = lane});

    if (tracer->job->shuffle)
        tracer->job->shuffle(tracer->job->self, tracer, warp, op, lanes);

    tracer_clear_outputs(tracer, warp, op, lanes);
    FOR_LANES (lane, lanes)
        tracer_set_node(tracer, warp, op->out[0], lane, nodes[lane]);
}

// Joins the nodes in a factor's registers into `lines`: one for each row of A, or column of B. A
// Fragment says which cells of a matrix each lane holds.
static void join_factor(BlockTracer *tracer, const SimWarp *warp, const Fragment *factor,
                        const SimSlot *slots, NodeId *lines) {
    FOR_LANES (lane, ~0U)
        for (int i = 0; i < factor->per_lane; i += factor->per_register) {
            int cell = fragment_cell(factor, lane, i);
            int line = factor->role == MATRIX_A ? cell / factor->columns : cell % factor->columns;
            NodeId node = tracer_node_in(tracer, warp, slots[i / factor->per_register], lane);
            lines[line] = graph_join(tracer->graph, lines[line], node);
        }
}

// In D = A B + C, each cell of D is made from a row of A, a column of B and its own cell of C. The
// operation's inputs are the registers of A, then those of B, then those of C.
static void follow_matrix_product(BlockTracer *tracer, const SimWarp *warp, const SimOp *op) {
    Fragment a = fragment_of(op->source, MATRIX_A);
    Fragment b = fragment_of(op->source, MATRIX_B);
    Fragment c = fragment_of(op->source, MATRIX_C);
    Fragment d = fragment_of(op->source, MATRIX_D);

    NodeId rows[WARP_SIZE] = {0};
    NodeId columns[WARP_SIZE] = {0};
    join_factor(tracer, warp, &a, op->in, rows);
    join_factor(tracer, warp, &b, op->in + a.registers, columns);

    FOR_LANES (lane, ~0U)
        for (int i = 0; i < d.per_lane; i += d.per_register) {
            LaneOp at = {.warp = warp, .op = op, .lane = lane};
            int cell = fragment_cell(&d, lane, i);
            int column = cell % d.columns;
            // A register of halves holds the next column's cell too.
            NodeId next_column = d.per_register > 1 ? columns[column + 1] : NO_NODE;

            NodeId of_a = rows[cell / d.columns];
            NodeId of_b = graph_join(tracer->graph, columns[column], next_column);
            NodeId of_c = tracer_input(tracer, at, a.registers + b.registers + i / c.per_register);
            Node node = {.value = NAN, .from = {of_a, of_b, of_c}, .kind = NODE_COMPUTED};
            NodeId result = of_a || of_b || of_c ? tracer_add(tracer, at, node) : NO_NODE;
            tracer_set_node(tracer, warp, op->out[i / d.per_register], lane, result);
        }
}

// Returns one node that is made from an operand's nodes in some lanes.
static NodeId join_lanes(BlockTracer *tracer, const SimWarp *warp, SimSlot slot, SimLanes lanes) {
    NodeId all = NO_NODE;
    FOR_LANES (lane, lanes)
        all = graph_join(tracer->graph, all, tracer_node_in(tracer, warp, slot, lane));
    return all;
}

static void follow_vote(BlockTracer *tracer, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    NodeId all = join_lanes(tracer, warp, op->in[0], lanes);
    FOR_LANES (lane, lanes)
        for (int i = 0; i < op->out_count; i++)
            tracer_set_node(tracer, warp, op->out[i], lane, all);
}

void tracer_follow_collective(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                              SimLanes lanes) {
    const PtxInstruction *source = op->source;
    tracer->wmma_requests = 0;
    if (source->opcode == PTX_SHFL)
        follow_shuffle(tracer, warp, op, lanes);
    else if (source->opcode == PTX_MMA || source->modifiers & PTX_MOD(MMA))
        follow_matrix_product(tracer, warp, op);
    else if (source->opcode == PTX_WMMA) // It is a load or a store, whose accesses come next.
        tracer_clear_outputs(tracer, warp, op, lanes);
    else if (op->out_count)
        follow_vote(tracer, warp, op, lanes);
}

// Returns the barrier that a group of lanes waits at, if it is one that gives a result. Otherwise
// NULL.
static const SimOp *reducing_barrier_of(const BlockTracer *tracer, const SimGroup *group) {
    const SimOp *op = &tracer->graph->linked->ops.items[group->pc];
    return group->wait == SIM_AT_BARRIER && op->out_count ? op : NULL;
}

// Returns `all`, joined with the predicates that a warp's lanes have brought to the barrier.
static NodeId join_barrier_inputs(BlockTracer *tracer, const SimWarp *warp, NodeId all) {
    for (int i = 0; i < warp->group_count; i++) {
        const SimOp *barrier = reducing_barrier_of(tracer, &warp->groups[i]);
        if (barrier)
            all = graph_join(tracer->graph, all,
                             join_lanes(tracer, warp, barrier->in[1], warp->groups[i].lanes));
    }
    return all;
}

static void set_barrier_results(BlockTracer *tracer, const SimWarp *warp, NodeId result) {
    for (int i = 0; i < warp->group_count; i++) {
        const SimOp *barrier = reducing_barrier_of(tracer, &warp->groups[i]);
        if (barrier)
            FOR_LANES (lane, warp->groups[i].lanes)
                tracer_set_node(tracer, warp, barrier->out[0], lane, result);
    }
}

// Follows the release of a barrier, which gives every thread a result if it is one such as
// __syncthreads_count.
void tracer_follow_barrier(BlockTracer *tracer) {
    const SimBlock *block = tracer->block;
    tracer->barriers++;

    NodeId all = NO_NODE;
    for (int i = 0; i < block->warp_count; i++)
        all = join_barrier_inputs(tracer, &block->warps[i], all);
    for (int i = 0; i < block->warp_count; i++)
        set_barrier_results(tracer, &block->warps[i], all);
}
