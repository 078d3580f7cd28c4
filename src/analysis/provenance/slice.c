#include "analysis/provenance/slice.h"

#include "analysis/provenance/formula.h"

#include <stdlib.h>

static void raise_role(uint8_t *roles, NodeId id, uint8_t role) {
    roles[id] = MAX(roles[id], role);
}

static Fold fold_by(const ValueGraph *graph, NodeId id) {
    const Node *node = graph_node(graph, id);
    if (node->kind == NODE_JOIN || node->kind == NODE_STRAY || node->kind == NODE_PACKED ||
        node->kind == NODE_UNSET)
        return FOLD_OTHER;
    if (node->kind != NODE_COMPUTED)
        return FOLD_COPY;
    PtxOpcode opcode = formula_opcode(graph, id);
    return opcode == PTX_ADD   ? FOLD_SUM
           : opcode == PTX_MAX ? FOLD_MAX
           : opcode == PTX_MIN ? FOLD_MIN
                               : FOLD_OTHER;
}

// A fold has one operation. In a sum, each input counts once, and each constant is zero.
static Fold find_fold(const ValueGraph *graph, const Slice *slice) {
    uint8_t *uses = memory_alloc(slice->root + 1, 1);
    Fold fold = FOLD_COPY;
    bool repeats = false, has_constant = false;
    uses[slice->root] = 1;
    for (NodeId id = slice->root; id >= FIRST_NODE && fold != FOLD_OTHER; id--) {
        const Node *node = graph_node(graph, id);
        if (!uses[id])
            continue;
        Fold own = fold_by(graph, id);
        fold = own == FOLD_COPY ? fold : fold == FOLD_COPY || fold == own ? own : FOLD_OTHER;
        repeats |= node->kind == NODE_INPUT && uses[id] > 1;
        has_constant |= node->kind != NODE_INPUT && !node->from[0] && node->value != 0;
        for (int i = 0; i < NODE_OPERANDS; i++)
            uses[node->from[i]] = (uint8_t)MIN(uses[node->from[i]] + uses[id], 2);
    }
    free(uses);
    return has_constant || (repeats && fold == FOLD_SUM) ? FOLD_OTHER : fold;
}

Slice slice_backward(const ValueGraph *graph, NodeId root) {
    Slice slice = {.root = root, .roles = memory_alloc((size_t)graph->nodes.count, 1)};
    slice.roles[root] = SLICE_FLOWS;
    for (NodeId id = root; id >= FIRST_NODE; id--) {
        const Node *node = graph_node(graph, id);
        for (int i = 0; slice.roles[id] && i < NODE_OPERANDS; i++)
            raise_role(slice.roles, node->from[i], slice.roles[id]);
        raise_role(slice.roles, node->chooser, MIN(slice.roles[id], SLICE_CHOSE));
    }
    slice.roles[NO_NODE] = SLICE_NONE;
    slice.fold = find_fold(graph, &slice);
    return slice;
}

Slice slice_forward(const ValueGraph *graph) {
    Slice slice = {.roles = memory_alloc((size_t)graph->nodes.count, 1)};
    for (NodeId id = FIRST_NODE; id < (NodeId)graph->nodes.count; id++) {
        const Node *node = graph_node(graph, id);
        slice.roles[id] =
            node->kind == NODE_INPUT ? SLICE_FLOWS : MIN(slice.roles[node->chooser], SLICE_CHOSE);
        for (int i = 0; i < NODE_OPERANDS; i++)
            raise_role(slice.roles, id, slice.roles[node->from[i]]);
    }
    return slice;
}

void slice_free(Slice *slice) {
    free(slice->roles);
    *slice = (Slice){0};
}
