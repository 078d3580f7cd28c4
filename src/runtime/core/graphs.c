// A node is a function and a copy of its argument, so this file needs to know nothing of launches
// or copies. Edges are kept as indices, so a clone can copy them as they are. All graphs are in one
// list, so that a pointer which the program has destroyed, or never set, is seen to be invalid.
#include "runtime/core/graphs.h"

#include <stdlib.h>

Graphs *graphs_open(void) {
    return memory_alloc(1, sizeof(Graphs));
}

void graphs_close(Graphs *graphs) {
    while (graphs->all.count)
        graphs_free(graphs, graphs->all.items[graphs->all.count - 1]);
    free(graphs->all.items);
    free(graphs);
}

Graph *graphs_create(Graphs *graphs) {
    Graph *graph = memory_alloc(1, sizeof *graph);
    graph->number = ++graphs->last_number;
    *ARRAY_PUSH(&graphs->all) = graph;
    return graph;
}

Graph *graphs_clone(Graphs *graphs, const Graph *graph) {
    Graph *clone = graphs_create(graphs);
    clone->is_captured = graph->is_captured;
    for (int i = 0; i < graph->nodes.count; i++) {
        const GraphNode *original = graph->nodes.items[i];
        GraphNode *copy = graphs_add_node(clone, original->work, &original->site);
        for (int j = 0; j < original->dependencies.count; j++)
            *ARRAY_PUSH(&copy->dependencies) = original->dependencies.items[j];
    }
    return clone;
}

// Returns a graph's place in the list, or -1.
static int place_of(const Graphs *graphs, const Graph *graph) {
    int place = graphs->all.count - 1;
    while (place >= 0 && graphs->all.items[place] != graph)
        place--;
    return place;
}

void graphs_free(Graphs *graphs, Graph *graph) {
    int place = place_of(graphs, graph);
    graphs->all.count--;
    graphs->all.items[place] = graphs->all.items[graphs->all.count];

    for (int i = 0; i < graph->nodes.count; i++) {
        GraphNode *node = graph->nodes.items[i];
        free((void *)node->work.data);
        free(node->dependencies.items);
        free(node);
    }
    vector_clock_clear(&graph->last_launch);
    free(graph->branch_lanes.items);
    free(graph->nodes.items);
    free(graph);
}

bool graphs_exists(const Graphs *graphs, const Graph *graph) {
    return place_of(graphs, graph) >= 0;
}

bool graphs_has_node(const Graph *graph, const GraphNode *node) {
    for (int i = graph->nodes.count - 1; i >= 0; i--)
        if (graph->nodes.items[i] == node)
            return true;
    return false;
}

void graphs_set_work(GraphNode *node, WorkOrder work) {
    void *data = memory_alloc(1, work.size);
    if (work.size)
        memcpy(data, work.data, work.size);

    free((void *)node->work.data);
    node->work = work;
    node->work.data = data;
}

GraphNode *graphs_add_node(Graph *graph, WorkOrder work, const Site *site) {
    GraphNode *node = memory_alloc(1, sizeof *node);
    *node = (GraphNode){.site = *site, .graph_number = graph->number, .index = graph->nodes.count};
    graphs_set_work(node, work);

    *ARRAY_PUSH(&graph->nodes) = node;
    return node;
}

static bool is_in_set(const NodeSet *set, int index) {
    for (int i = 0; i < set->count; i++)
        if (set->items[i] == index)
            return true;
    return false;
}

bool graphs_add_to_set(NodeSet *set, int index) {
    if (is_in_set(set, index))
        return false;

    *ARRAY_PUSH(set) = index;
    return true;
}

static bool are_same_sets(const NodeSet *a, const NodeSet *b) {
    for (int i = 0; i < a->count; i++)
        if (!is_in_set(b, a->items[i]))
            return false;
    return a->count == b->count;
}

bool graphs_have_same_edges(const Graph *a, const Graph *b) {
    if (a->nodes.count != b->nodes.count)
        return false;

    for (int i = 0; i < a->nodes.count; i++)
        if (!are_same_sets(&a->nodes.items[i]->dependencies, &b->nodes.items[i]->dependencies))
            return false;
    return true;
}

typedef enum { NODE_UNSEEN, NODE_ON_PATH, NODE_SORTED } NodeMark;

// A topological sort by depth-first search.
typedef struct {
    const Graph *graph;
    NodeMark *marks; // by index
    int *sorted;
    int sorted_count;
} NodeSort;

// Adds a node to the sorted ones, after its dependencies. Returns false if that can't be done.
static bool sort_from(NodeSort *sort, int index) {
    if (sort->marks[index] != NODE_UNSEEN)
        return sort->marks[index] == NODE_SORTED;

    const GraphNode *node = sort->graph->nodes.items[index];
    sort->marks[index] = NODE_ON_PATH;
    for (int i = 0; i < node->dependencies.count; i++)
        if (!sort_from(sort, node->dependencies.items[i]))
            return false;

    sort->marks[index] = NODE_SORTED;
    sort->sorted[sort->sorted_count++] = index;
    return true;
}

int *graphs_sort(const Graph *graph) {
    NodeSort sort = {
        .graph = graph,
        .marks = memory_alloc((size_t)graph->nodes.count, sizeof(NodeMark)),
        .sorted = memory_alloc((size_t)graph->nodes.count, sizeof(int)),
    };
    bool is_possible = true;
    for (int i = 0; i < graph->nodes.count && is_possible; i++)
        is_possible = sort_from(&sort, i);

    free(sort.marks);
    if (is_possible)
        return sort.sorted;
    free(sort.sorted);
    return NULL;
}
