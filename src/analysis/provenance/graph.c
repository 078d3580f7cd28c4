// The value graph has a *node* for each value that depends on memory. NO_NODE, which is 0, stands
// for any other value, and SKIPPED_NODE for one that was not followed.
//
// The nodes lie in one array, in the order in which they were made. So a node's operands always
// come before it, and one pass up or down the array visits the nodes in the order of dependence.
// Nothing is indexed by address: finding a cell's stores is a pass over all the nodes.
#include "analysis/provenance/graph.h"

#include <math.h>
#include <stdlib.h>

ValueGraph graph_open(const SimKernel *linked) {
    ValueGraph graph = {.linked = linked};
    // NO_NODE and SKIPPED_NODE have entries too, so that any NodeId can be looked up.
    while (graph.nodes.count < FIRST_NODE)
        *ARRAY_PUSH(&graph.nodes) = (Node){.value = NAN, .kind = NODE_JOIN};
    return graph;
}

void graph_free(ValueGraph *graph) {
    free(graph->nodes.items);
    free(graph->arrays.items);
    free(graph->epochs.items);
    *graph = (ValueGraph){0};
}

NodeId graph_add(ValueGraph *graph, Node node) {
    if (graph->nodes.count == MOST_NODES) {
        atomic_store(&graph->is_full, true);
        return SKIPPED_NODE;
    }
    *ARRAY_PUSH(&graph->nodes) = node;
    return (NodeId)graph->nodes.count - 1;
}

// Returns a node that is made from both `a` and `b`, without saying how.
NodeId graph_join(ValueGraph *graph, NodeId a, NodeId b) {
    if (!a)
        return b;
    if (!b || a == b)
        return a;
    if (a == SKIPPED_NODE || b == SKIPPED_NODE)
        return SKIPPED_NODE;
    return graph_add(graph, (Node){.value = NAN, .from = {a, b}, .kind = NODE_JOIN});
}

// Returns a *packed* node, for two values that lie side by side in `size` bytes.
NodeId graph_pack(ValueGraph *graph, NodeId low, NodeId high, uint32_t size) {
    if (!low && !high)
        return NO_NODE;
    Node packed = {.value = NAN, .from = {low, high}, .offset = size, .kind = NODE_PACKED};
    return graph_add(graph, packed);
}

// Returns the node of a value's low (0) or high (1) half. Unless it was packed, that is its own.
NodeId graph_half(ValueGraph *graph, NodeId id, uint32_t size, int half) {
    Node node = *graph_node(graph, id);
    if (node_is_packed(&node, size))
        return node.from[half];
    if (node.kind != NODE_SHUFFLE && node.kind != NODE_CHOSEN)
        return id;

    // If a packed value was shuffled or chosen, then so was its half.
    NodeId part = graph_half(graph, node.from[0], size, half);
    if (part == node.from[0])
        return id;
    node.from[0] = part;
    node.value = graph_node(graph, part)->value;
    return graph_add(graph, node);
}

uint16_t graph_array(ValueGraph *graph, const SimRegion *region) {
    for (int i = 0; i < graph->arrays.count; i++)
        if (graph->arrays.items[i].address == region->address)
            return (uint16_t)i;
    *ARRAY_PUSH(&graph->arrays) = *region;
    return (uint16_t)(graph->arrays.count - 1);
}

// Returns which of `arrays` a cell is in, or -1, and gives the cell's index in that array.
int graph_shared_cell(const ValueGraph *graph, const SharedArrays *arrays, NodeId cell,
                      int *index) {
    const SimRegion *region = graph_region(graph, cell);
    if (region->space != PTX_SPACE_SHARED)
        return -1;
    uint32_t offset = graph_node(graph, cell)->offset;
    int found = shared_arrays_find(arrays, region->name, offset);
    if (found < 0)
        return -1;

    const SharedArray *array = &arrays->list[found];
    *index = (int)(offset - array->start) / array->region.shape.bytes;
    return *index < ptx_shape_count(&array->region.shape) ? found : -1;
}

// An *epoch* is a run of nodes that one block made with no barrier between them.
Epoch graph_epoch(const ValueGraph *graph, NodeId id) {
    int low = 0;
    int end = graph->epochs.count;
    while (end - low > 1) {
        int middle = (low + end) / 2;
        if (graph->epochs.items[middle].first <= id)
            low = middle;
        else
            end = middle;
    }
    return graph->epochs.items[low];
}

NodeId graph_find_store(const ValueGraph *graph, uint64_t address, int nth) {
    NodeId found = NO_NODE;
    int count = 0;
    for (NodeId id = FIRST_NODE; id < (NodeId)graph->nodes.count && count < nth; id++)
        if (graph_node(graph, id)->kind == NODE_STORE && graph_address(graph, id) == address) {
            found = id;
            count++;
        }
    return found;
}

// Returns the node whose value this one is only a copy of.
NodeId graph_original(const ValueGraph *graph, NodeId id) {
    for (;;) {
        const Node *node = graph_node(graph, id);
        bool is_copy =
            node->kind == NODE_STORE || node->kind == NODE_SHUFFLE || node->kind == NODE_CHOSEN;
        if (!is_copy || !node->from[0])
            return id;
        id = node->from[0];
    }
}

// A NODE_CHOSEN wraps a value that was picked by an address or a branch which depends on memory, as
// a[i] is if i was loaded. This returns the value within.
NodeId graph_chosen_value(const ValueGraph *graph, NodeId id) {
    while (graph_node(graph, id)->kind == NODE_CHOSEN)
        id = graph_node(graph, id)->from[0];
    return id;
}

static PtxOpcode atomic_opcode(PtxModifiers how) {
    if (how & PTX_MOD(ADD))
        return PTX_ADD;
    if (how & PTX_MOD(MIN))
        return PTX_MIN;
    if (how & PTX_MOD(MAX))
        return PTX_MAX;
    return PTX_UNKNOWN_OPCODE;
}

// Counts the instructions of a function that do more than move values or steer control.
static int count_arithmetic(const PtxFunction *function) {
    int count = 0;
    for (int i = 0; i < function->code.count; i++)
        switch (function->code.items[i].opcode) {
        case PTX_LD:
        case PTX_ST:
        case PTX_MOV:
        case PTX_CVTA:
        case PTX_BRA:
        case PTX_CALL:
        case PTX_RET: break;
        default: count++;
        }
    return count;
}

// Returns what a node computes, if that is one plain operation of the source.
PtxOpcode graph_opcode(const ValueGraph *graph, NodeId id) {
    if (graph_node(graph, id)->kind != NODE_COMPUTED)
        return PTX_UNKNOWN_OPCODE;
    const SimOp *op = graph_op(graph, id);
    const PtxInstruction *source = op->source;
    if (op->access == SIM_ATOMIC)
        return atomic_opcode(source->modifiers);

    // A library function such as fmaxf or __fadd_rn counts as its one instruction.
    const PtxFunction *function = &graph->linked->module->functions.items[op->function];
    bool is_step_of_library = function->is_library && count_arithmetic(function) > 1;
    bool is_on_pairs = ptx_type_item(source->type) != source->type;
    bool gives_high_half = source->modifiers & PTX_MOD(HI);
    return is_step_of_library || is_on_pairs || gives_high_half ? PTX_UNKNOWN_OPCODE
                                                                : source->opcode;
}
