#include "analysis/provenance/graph.h"

#include <math.h>
#include <stdlib.h>

ValueGraph graph_open(const SimKernel *linked) {
    ValueGraph graph = {.linked = linked};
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

NodeId graph_join(ValueGraph *graph, NodeId a, NodeId b) {
    if (!a || !b || a == b)
        return a ? a : b;
    return a == SKIPPED_NODE || b == SKIPPED_NODE
               ? SKIPPED_NODE
               : graph_add(graph, (Node){.value = NAN, .from = {a, b}, .kind = NODE_JOIN});
}

NodeId graph_pack(ValueGraph *graph, NodeId low, NodeId high, uint32_t size) {
    return low || high
               ? graph_add(
                     graph,
                     (Node){.value = NAN, .from = {low, high}, .offset = size, .kind = NODE_PACKED})
               : NO_NODE;
}

NodeId graph_half(ValueGraph *graph, NodeId id, uint32_t size, int half) {
    Node node = *graph_node(graph, id);
    if (node.kind == NODE_PACKED && node.offset == size)
        return node.from[half];
    if (node.kind != NODE_SHUFFLE && node.kind != NODE_CHOSEN)
        return id;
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

Epoch graph_epoch(const ValueGraph *graph, NodeId id) {
    int low = 0;
    for (int end = graph->epochs.count; end - low > 1;) {
        int middle = (low + end) / 2;
        *(graph->epochs.items[middle].first <= id ? &low : &end) = middle;
    }
    return graph->epochs.items[low];
}

NodeId graph_find_store(const ValueGraph *graph, uint64_t address, int nth) {
    NodeId found = NO_NODE;
    for (NodeId id = FIRST_NODE; id < (NodeId)graph->nodes.count && nth > 0; id++) {
        const Node *node = graph_node(graph, id);
        if (node->kind == NODE_STORE && graph_address(graph, id) == address) {
            found = id;
            nth--;
        }
    }
    return found;
}

int graph_store_number(const ValueGraph *graph, NodeId store) {
    const Node *own = graph_node(graph, store);
    int number = 0;
    int count = 0;
    for (const Node *node = graph->nodes.items; node < graph->nodes.items + graph->nodes.count;
         node++) {
        count +=
            node->kind == NODE_STORE && node->offset == own->offset && node->array == own->array;
        number = node == own ? count : number;
    }
    return number < count ? number : 0;
}

NodeId graph_original(const ValueGraph *graph, NodeId id) {
    for (const Node *node;
         (node = graph_node(graph, id))->from[0] &&
         (node->kind == NODE_STORE || node->kind == NODE_SHUFFLE || node->kind == NODE_CHOSEN);)
        id = node->from[0];
    return id;
}

int graph_shared_cell(const ValueGraph *graph, const SharedArrays *arrays, NodeId cell,
                      int *index) {
    const SimRegion *region = graph_region(graph, cell);
    uint32_t offset = graph_node(graph, cell)->offset;
    int found =
        region->space == PTX_SPACE_SHARED ? shared_arrays_find(arrays, region->name, offset) : -1;
    if (found < 0)
        return -1;
    const SharedArray *array = &arrays->list[found];
    *index = (int)(offset - array->start) / array->region.shape.bytes;
    return *index < ptx_shape_count(&array->region.shape) ? found : -1;
}
