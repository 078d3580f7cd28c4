// Follows values from register to register. A value that depends on memory has a *node* in the
// value graph, so a result gets one only in the lanes where some input has one. A copy takes its
// original's node, and two narrow values in one register get a packed node, so that they can be
// told apart again. Anything else gets a node of its own.
//
// A job may *skip* the arithmetic of some warps. What those compute is all SKIPPED_NODE, but their
// copies are still followed.
#include "analysis/provenance/tracer_rules.h"

#include "analysis/provenance/copies.h"

#include <math.h>

static uint32_t result_bytes(const SimOp *op) {
    return (uint32_t)element_shape_of(op->source->type).bytes;
}

static bool always_copies(CopyKind kind) {
    return kind == COPY_WHOLE || kind == COPY_SPLIT;
}

// Whether a lane's result is just its first input. nvcc widens a char or a short with an AND, which
// then counts as a copy.
static bool copies_first_input(const BlockTracer *tracer, LaneOp at, CopyKind kind) {
    if (kind == COPY_MASK)
        return !tracer_input(tracer, at, 1) && copy_mask_only_widens(at.op, at.warp, at.lane);
    return always_copies(kind);
}

// Whether two halves are put back together that came from one value, as those of a double do after
// a shuffle.
static bool rejoins_one_value(const ValueGraph *graph, NodeId low, NodeId high) {
    return low && graph_original(graph, low) == graph_original(graph, high);
}

// Of the four 16-bit halves in a prmt's two inputs, finds the two that make up its result. False if
// it moves single bytes, or if its selectors depend on memory.
static bool find_permuted_halves(BlockTracer *tracer, LaneOp at, NodeId halves[2]) {
    if (tracer_input(tracer, at, 2))
        return false;
    for (int i = 0; i < 2; i++) {
        int low = copy_permuted_byte(at.op, at.warp, at.lane, 2 * i);
        int high = copy_permuted_byte(at.op, at.warp, at.lane, 2 * i + 1);
        if (low % 2 != 0 || high != low + 1)
            return false;
        NodeId input = tracer_input(tracer, at, low / PERMUTE_INPUT_BYTES);
        halves[i] =
            graph_half(tracer->graph, input, result_bytes(at.op), low % PERMUTE_INPUT_BYTES / 2);
    }
    return true;
}

// If there are more inputs than a node has operands, its last operand joins the rest of them.
static NodeId add_computed(BlockTracer *tracer, LaneOp at) {
    Node node = {.value = NAN, .kind = NODE_COMPUTED};
    for (int i = 0; i < at.op->in_count; i++) {
        NodeId *from = &node.from[MIN(i, NODE_OPERANDS - 1)];
        *from = graph_join(tracer->graph, *from, tracer_operand(tracer, at, i));
    }
    return tracer_add(tracer, at, node);
}

// Returns the node of a lane's whole result, before that is split among the outputs.
static NodeId node_of_result(BlockTracer *tracer, LaneOp at, CopyKind kind) {
    NodeId first = tracer_input(tracer, at, 0);
    if (copies_first_input(tracer, at, kind))
        return first;

    bool joins_halves = kind == COPY_JOIN && at.op->in_count == 2;
    NodeId halves[2] = {first, joins_halves ? tracer_input(tracer, at, 1) : NO_NODE};
    if (joins_halves && rejoins_one_value(tracer->graph, halves[0], halves[1]))
        return first;

    if (tracer_skips(tracer, at.warp))
        return SKIPPED_NODE;
    if (joins_halves || (kind == COPY_PERMUTE && find_permuted_halves(tracer, at, halves)))
        return graph_pack(tracer->graph, halves[0], halves[1], result_bytes(at.op));
    return add_computed(tracer, at);
}

static void follow_lane(BlockTracer *tracer, LaneOp at, CopyKind kind) {
    const SimOp *op = at.op;
    NodeId whole = node_of_result(tracer, at, kind);
    bool splits_in_two = kind == COPY_SPLIT && op->out_count == 2;
    for (int i = 0; i < op->out_count; i++) {
        NodeId node = splits_in_two ? graph_half(tracer->graph, whole, result_bytes(op), i) : whole;
        tracer_set_node(tracer, at.warp, op->out[i], at.lane, node);
    }
}

// Gives all the lanes of a register SKIPPED_NODE. That is most of the work in a long kernel.
static void skip_all_lanes(BlockTracer *tracer, const SimWarp *warp, SimSlot slot) {
    tracer_set_node(tracer, warp, slot, 0, SKIPPED_NODE); // This gives the register its room.
    RegisterNodes *nodes = *tracer_register(tracer, warp, slot);
    nodes->lanes = ~0U;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        nodes->nodes[lane] = SKIPPED_NODE;
}

void tracer_follow_arithmetic(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                              SimLanes lanes) {
    SimLanes dependent = 0;
    for (int i = 0; i < op->in_count; i++)
        dependent |= tracer_lanes_with_node(tracer, warp, op->in[i]) & lanes;

    if (dependent && op->out_count) {
        CopyKind kind = copy_kind_of(op);
        bool is_all_skipped = dependent == ~0U && op->out_count == 1 &&
                              tracer_skips(tracer, warp) && !always_copies(kind);
        if (is_all_skipped)
            skip_all_lanes(tracer, warp, op->out[0]);
        else
            FOR_LANES (lane, dependent)
                follow_lane(tracer, (LaneOp){.warp = warp, .op = op, .lane = lane}, kind);
    }
    tracer_clear_outputs(tracer, warp, op, lanes & ~dependent);
}
