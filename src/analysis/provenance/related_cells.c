// The *related* cells of an explanation are those that a value was made from, or that it fed. They
// are gathered in the order of their nodes, so one that was stored to twice is listed twice.
// Sorting brings such entries together, and lets a cell be found by bisection.
#include "analysis/provenance/related_cells.h"

#include <stdlib.h>

RelatedCell related_cell_of(const ValueGraph *graph, NodeId id, SliceRole role) {
    const Node *node = graph_node(graph, id);
    return (RelatedCell){
        .array = node->array,
        .index = graph_cell_index(graph, id),
        .value = node->value,
        .role = role,
        .node = id,
    };
}

static int compare_cells(const void *first, const void *second) {
    const RelatedCell *a = first;
    const RelatedCell *b = second;
    if (a->array != b->array)
        return a->array - b->array;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return 0;
}

// Of several entries for one cell, only the one with the latest node is kept.
void related_cells_sort(RelatedCells *cells) {
    if (!cells->count)
        return;
    qsort(cells->items, (size_t)cells->count, sizeof *cells->items, compare_cells);

    int kept = 1;
    for (int i = 1; i < cells->count; i++) {
        RelatedCell *last_kept = &cells->items[kept - 1];
        if (compare_cells(last_kept, &cells->items[i]) != 0)
            cells->items[kept++] = cells->items[i];
        else if (cells->items[i].node > last_kept->node)
            *last_kept = cells->items[i];
    }
    cells->count = kept;
}

bool related_cells_include(const RelatedCells *cells, int array, int64_t index) {
    RelatedCell wanted = {.array = array, .index = index};
    return cells->count &&
           bsearch(&wanted, cells->items, (size_t)cells->count, sizeof wanted, compare_cells);
}
