// A *node* of the value graph stands for one value that depends on memory. This file keeps the
// nodes that are in a block's registers.
//
// Most registers never hold a value that depends on memory, so a register gets room for nodes only
// when it first needs it. A node is made just before its operation runs, when the result is not
// known. Its value is filled in later, if another operation uses it.
#include "analysis/provenance/block_tracer.h"

#include <math.h>
#include <stdlib.h>

BlockTracer *block_tracer_open(LaunchTracer *launch, const SimBlock *block) {
    BlockTracer *tracer = memory_alloc(1, sizeof *tracer);
    tracer->launch = launch;
    tracer->graph = launch->graph;
    tracer->job = launch->job;
    tracer->block = block;

    // The smallest register is a predicate, which takes one SimLanes.
    tracer->slots_a_warp = block->launch->linked->register_bytes / sizeof(SimLanes);
    tracer->register_count = tracer->slots_a_warp * (size_t)block->warp_count;
    tracer->registers = memory_alloc(tracer->register_count, sizeof(void *));
    return tracer;
}

void block_tracer_close(BlockTracer *tracer) {
    for (size_t i = 0; i < tracer->register_count; i++)
        free(tracer->registers[i]);
    free(tracer->registers);
    node_memory_free(&tracer->own);
    free(tracer);
}

// Forgets a block that has ended, with the nodes in its `own` shared and local memory.
void block_tracer_reset(BlockTracer *tracer) {
    for (size_t i = 0; i < tracer->register_count; i++)
        if (tracer->registers[i])
            tracer->registers[i]->lanes = 0;
    node_memory_free(&tracer->own);
    memset(tracer->branches, 0, sizeof tracer->branches);
    memset(tracer->branching, 0, sizeof tracer->branching);
    tracer->barriers = 0;
}

// Whether the graph's latest epoch is that of this block, after as many barriers as it has passed.
static bool is_in_latest_epoch(const BlockTracer *tracer) {
    const ValueGraph *graph = tracer->graph;
    if (!graph->epochs.count)
        return false;
    const Epoch *latest = &graph->epochs.items[graph->epochs.count - 1];
    return latest->block == tracer->block->number && latest->barriers == tracer->barriers;
}

// Adds a node that a lane's operation has made. Nodes do not record their block or its barriers.
// Instead a new *epoch* begins in the graph whenever either of those changes.
NodeId tracer_add(BlockTracer *tracer, LaneOp at, Node node) {
    ValueGraph *graph = tracer->graph;
    if (!is_in_latest_epoch(tracer))
        *ARRAY_PUSH(&graph->epochs) = (Epoch){
            .first = (NodeId)graph->nodes.count,
            .barriers = tracer->barriers,
            .block = tracer->block->number,
        };

    node.op = (uint32_t)(at.op - graph->linked->ops.items);
    node.thread = (uint16_t)(at.warp->index * WARP_SIZE + at.lane);
    return graph_add(graph, node);
}

// Returns the type of number that an input's bits are read as.
static PtxShape input_shape(const SimOp *op, int input) {
    const PtxInstruction *source = op->source;
    bool is_shift_count = (source->opcode == PTX_SHL || source->opcode == PTX_SHR) && input == 1;
    if (is_shift_count)
        return element_shape_of(PTX_U32);

    // A shuffle has no type of its own, and nvcc calls an atomic unsigned even if it is on an int.
    PtxShape shape = element_shape_of(source->source_type ? source->source_type : source->type);
    if (source->opcode == PTX_SHFL || (op->access == SIM_ATOMIC && shape.kind == PTX_UNSIGNED))
        shape.kind = PTX_SIGNED;
    return shape;
}

static double input_value(LaneOp at, int input) {
    uint64_t bits = sim_lane_value(at.warp, at.op->in[input], at.lane);
    return element_number(input_shape(at.op, input), bits);
}

// Returns the node of an input, with its value filled in. An input that has no node gets a
// constant.
NodeId tracer_operand(BlockTracer *tracer, LaneOp at, int input) {
    NodeId id = tracer_input(tracer, at, input);
    if (!id)
        return tracer_add(tracer, at,
                          (Node){.value = input_value(at, input), .kind = NODE_CONSTANT});

    Node *node = &tracer->graph->nodes.items[id];
    if (id >= FIRST_NODE && isnan(node->value))
        node->value = input_value(at, input);
    return id;
}
