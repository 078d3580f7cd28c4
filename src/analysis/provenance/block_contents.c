// Shared memory changes as a block runs, but an explanation draws it only once. So one interval
// between barriers is chosen, and the block's stores are played up to the end of that interval. An
// interval is known by the number of barriers before it. A store "matters" if it is in the slice:
// the nodes of the value graph that the explained cell was made from, or that it fed. A node's
// *role* there says whether it flows into the result, or only chooses an address or a branch.
#include "analysis/provenance/block_contents.h"

#include "analysis/provenance/node_memory.h"

#include <limits.h>
#include <stdlib.h>

enum { NO_INTERVAL = INT_MAX, BITS_FOR_ARRAYS = 16 };

typedef struct {
    const ValueGraph *graph;
    const Slice *slice;
    int64_t block;
    uint8_t *shown_roles; // by node: see find_shown_roles
} ContentsSearch;

static int interval_of(const ValueGraph *graph, NodeId id) {
    return graph_epoch(graph, id).barriers;
}

static bool is_shared_store_of_block(const ContentsSearch *search, NodeId id) {
    return graph_is_store_to(search->graph, id, PTX_SPACE_SHARED) &&
           graph_epoch(search->graph, id).block == search->block;
}

// Returns the slice's roles, without those of the stores that matter only through a later store to
// their own array. What is left of an array that is updated in place belongs to one moment. The
// caller frees the roles.
static uint8_t *find_shown_roles(const ValueGraph *graph, const Slice *slice) {
    size_t count = (size_t)graph->nodes.count;
    uint8_t *roles = memory_alloc(count, 1);
    memcpy(roles, slice->roles, count);
    if (!slice->root)
        return roles;

    // A node has an array's bit if some path from it to the root has no store to that array.
    uint16_t *avoided = memory_alloc(count, sizeof *avoided);
    avoided[slice->root] = UINT16_MAX;
    for (NodeId id = slice->root; id >= FIRST_NODE; id--) {
        const Node *node = graph_node(graph, id);
        uint16_t passed_on = avoided[id];
        if (graph_is_store_to(graph, id, PTX_SPACE_SHARED)) {
            uint16_t own = (uint16_t)(1U << node->array % BITS_FOR_ARRAYS);
            if (!(avoided[id] & own))
                roles[id] = SLICE_NONE;
            passed_on &= (uint16_t)~own;
        }
        for (int i = 0; i < NODE_OPERANDS; i++)
            avoided[node->from[i]] |= passed_on;
        avoided[node->chooser] |= passed_on;
    }
    free(avoided);
    return roles;
}

// Returns the interval of the block's last store to shared memory that matters, or NO_INTERVAL.
static int last_interval_that_matters(const ContentsSearch *search) {
    for (NodeId id = (NodeId)search->graph->nodes.count - 1; id >= FIRST_NODE; id--)
        if (search->shown_roles[id] && is_shared_store_of_block(search, id))
            return interval_of(search->graph, id);
    return NO_INTERVAL;
}

// Returns the first interval after `after` in which a store that matters is overwritten, or
// NO_INTERVAL.
static int first_interval_that_overwrites(const ContentsSearch *search, int after) {
    const ValueGraph *graph = search->graph;
    NodeMemory mattering = {0}; // by cell: its latest store, if that matters
    int found = NO_INTERVAL;
    for (NodeId id = FIRST_NODE; id < (NodeId)graph->nodes.count && found == NO_INTERVAL; id++) {
        if (!is_shared_store_of_block(search, id))
            continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is only a key
        const uint8_t *key = (const uint8_t *)(uintptr_t)graph_address(graph, id);
        NodeId *held = node_memory_at(&mattering, key);
        if (*held && interval_of(graph, id) > after)
            found = interval_of(graph, id);
        *held = search->shown_roles[id] ? id : NO_NODE;
    }
    node_memory_free(&mattering);
    return found;
}

// Chooses the interval to show. It is at least that of the last store that matters. To explain an
// output it goes on towards that output's store, for as long as nothing that matters is lost.
static int choose_interval(const ContentsSearch *search) {
    int earliest = last_interval_that_matters(search);
    NodeId root = search->slice->root;
    if (!graph_is_store_to(search->graph, root, PTX_SPACE_GLOBAL))
        return earliest;

    int before_output = interval_of(search->graph, root) - 1;
    if (before_output <= earliest)
        return earliest;
    return MIN(before_output, first_interval_that_overwrites(search, earliest) - 1);
}

// Describes a cell as a store leaves it: a copy of an input, a constant zero, or a computed value.
static SharedCell cell_after(const ContentsSearch *search, NodeId store) {
    const ValueGraph *graph = search->graph;
    SharedCell cell = {
        .value = graph_node(graph, store)->value,
        .state = SHARED_COMPUTED,
        .role = search->shown_roles[store],
    };

    NodeId stored = graph_chosen_value(graph, graph_node(graph, store)->from[0]);
    if (graph_node(graph, stored)->kind == NODE_INPUT) {
        cell.state = SHARED_COPY;
        cell.array = graph_node(graph, stored)->array;
        cell.index = graph_cell_index(graph, stored);
    } else if (!stored && cell.value == 0) {
        cell.state = SHARED_ZERO_FILL;
    }
    return cell;
}

// Updates the cell that a store writes. An array's line is that of its first store which matters
// and depends on memory.
static void play_shared_store(const ContentsSearch *search, NodeId store, BlockContents *contents) {
    int index;
    int array = graph_shared_cell(search->graph, &contents->arrays, store, &index);
    if (array < 0)
        return;

    SharedCell *cell = &contents->cells[array][index];
    if (cell->state != SHARED_UNWRITTEN)
        contents->was_refilled[array] = true;
    *cell = cell_after(search, store);

    const Node *node = graph_node(search->graph, store);
    bool depends_on_memory = node->from[0] || node->chooser;
    if (!contents->lines[array] && search->slice->roles[store] && depends_on_memory)
        contents->lines[array] = graph_op(search->graph, store)->place.line;
}

// Lists the block's outputs, and plays its stores to shared memory up to the end of an interval.
static void play_stores(const ContentsSearch *search, int last_interval, BlockContents *contents) {
    const ValueGraph *graph = search->graph;
    for (NodeId id = FIRST_NODE; id < (NodeId)graph->nodes.count; id++) {
        if (graph_node(graph, id)->kind != NODE_STORE)
            continue;
        Epoch epoch = graph_epoch(graph, id);
        if (epoch.block != search->block)
            continue;

        if (graph_region(graph, id)->space == PTX_SPACE_GLOBAL)
            *ARRAY_PUSH(&contents->outputs) = related_cell_of(graph, id, SLICE_NONE);
        else if (epoch.barriers <= last_interval)
            play_shared_store(search, id, contents);
    }
    related_cells_sort(&contents->outputs);
}

// A zero is fill only among copies. In any other array it is a value like the rest.
static void confirm_zero_fill(SharedCell *cells, int count) {
    for (int i = 0; i < count; i++)
        if (cells[i].state == SHARED_COPY)
            return;
    for (int i = 0; i < count; i++)
        if (cells[i].state == SHARED_ZERO_FILL)
            cells[i].state = SHARED_COMPUTED;
}

// Whether a cell is a copy of the input at the very place where the block writes an output, in an
// array of the same size.
static bool lies_under_output(const ValueGraph *graph, const RelatedCells *outputs,
                              const SharedCell *cell) {
    if (cell->state != SHARED_COPY || !outputs->count)
        return false;
    int output = outputs->items[0].array;
    return ptx_shape_count(&graph->arrays.items[cell->array].shape) ==
               ptx_shape_count(&graph->arrays.items[output].shape) &&
           related_cells_include(outputs, output, cell->index);
}

// A tile has a halo if it has a copy under each of the block's outputs, and more copies besides.
// The halo is then all that was written, apart from the cells under the outputs.
static void mark_halo(const ValueGraph *graph, const RelatedCells *outputs, SharedCell *cells,
                      int count) {
    int inner_copies = 0;
    int outer_copies = 0;
    for (int i = 0; i < count; i++) {
        if (lies_under_output(graph, outputs, &cells[i]))
            inner_copies++;
        else if (cells[i].state == SHARED_COPY)
            outer_copies++;
    }
    if (inner_copies < 2 || inner_copies != outputs->count || !outer_copies)
        return;

    for (int i = 0; i < count; i++)
        cells[i].is_halo =
            cells[i].state != SHARED_UNWRITTEN && !lies_under_output(graph, outputs, &cells[i]);
}

// Describes what a block wrote to global memory, and what its shared arrays held in the chosen
// interval.
BlockContents block_contents_find(const ValueGraph *graph, const Slice *slice,
                                  const SharedArrays *shared, int64_t block) {
    BlockContents contents = {.arrays = *shared};
    for (int i = 0; i < shared->count; i++) {
        size_t count = (size_t)ptx_shape_count(&shared->list[i].region.shape);
        contents.cells[i] = memory_alloc(count, sizeof(SharedCell));
    }

    ContentsSearch search = {
        .graph = graph,
        .slice = slice,
        .block = block,
        .shown_roles = find_shown_roles(graph, slice),
    };
    play_stores(&search, choose_interval(&search), &contents);
    free(search.shown_roles);

    for (int i = 0; i < shared->count; i++) {
        int count = ptx_shape_count(&shared->list[i].region.shape);
        confirm_zero_fill(contents.cells[i], count);
        mark_halo(graph, &contents.outputs, contents.cells[i], count);
    }
    return contents;
}

void block_contents_free(BlockContents *contents) {
    for (int i = 0; i < MOST_SHARED_ARRAYS; i++)
        free(contents->cells[i]);
    free(contents->outputs.items);
    *contents = (BlockContents){0};
}
