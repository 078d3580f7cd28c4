#include "analysis/provenance/explanation.h"

#include "analysis/provenance/node_memory.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_NAMED_CELLS = 3, MOST_LISTED_ARRAYS = 5 };

static int64_t index_of(const ValueGraph *graph, NodeId cell) {
    return graph_node(graph, cell)->offset /
           element_bytes(graph_region(graph, cell), graph_op(graph, cell)->width);
}

static RelatedCell related_cell(const ValueGraph *graph, NodeId id, SliceRole role) {
    const Node *node = graph_node(graph, id);
    return (RelatedCell){.array = node->array,
                         .index = index_of(graph, id),
                         .value = node->value,
                         .role = role,
                         .node = id};
}

static int compare_cells(const void *first, const void *second) {
    const RelatedCell *a = first;
    const RelatedCell *b = second;
    return a->array != b->array ? a->array - b->array
                                : (a->index > b->index) - (a->index < b->index);
}

// Sorts the cells, and keeps the latest node of each.
static void sort_cells(RelatedCells *cells) {
    if (cells->count)
        qsort(cells->items, (size_t)cells->count, sizeof *cells->items, compare_cells);
    int kept = 0;
    for (const RelatedCell *it = cells->items; it < cells->items + cells->count; it++) {
        if (!kept || compare_cells(&cells->items[kept - 1], it) != 0)
            cells->items[kept++] = *it;
        else if (it->node > cells->items[kept - 1].node)
            cells->items[kept - 1] = *it;
    }
    cells->count = kept;
}

static Explanation with_arrays(const ValueGraph *graph) {
    Explanation explanation = {0};
    for (int i = 0; i < graph->arrays.count; i++)
        *ARRAY_PUSH(&explanation.arrays) = graph->arrays.items[i];
    return explanation;
}

static bool is_store_to(const ValueGraph *graph, NodeId id, PtxSpace space) {
    return graph_node(graph, id)->kind == NODE_STORE && graph_region(graph, id)->space == space;
}

static SharedCell shared_cell(const ValueGraph *graph, const Slice *slice, NodeId id) {
    const Node *node = graph_node(graph, id);
    NodeId from = node->from[0];
    while (graph_node(graph, from)->kind == NODE_CHOSEN)
        from = graph_node(graph, from)->from[0];
    SharedCell cell = {.value = node->value, .state = SHARED_COMPUTED, .role = slice->roles[id]};
    if (graph_node(graph, from)->kind == NODE_INPUT) {
        cell.state = SHARED_COPY;
        cell.array = graph_node(graph, from)->array;
        cell.index = index_of(graph, from);
    } else if (!from && node->value == 0) {
        cell.state = SHARED_ZERO_FILL;
    }
    return cell;
}

// A tile has a halo if it is a copy of an input, in which all the block's outputs have their
// places.
static void find_halo(const Explanation *explanation, SharedCell *cells, int count) {
    const RelatedCells *outputs = &explanation->contents.outputs;
    int inner = 0;
    for (SharedCell *cell = cells; cell < cells + count && outputs->count; cell++) {
        const SimRegion *input = &explanation->arrays.items[cell->array];
        const SimRegion *output = &explanation->arrays.items[outputs->items->array];
        bool is_inner =
            cell->state == SHARED_COPY &&
            ptx_shape_count(&input->shape) == ptx_shape_count(&output->shape) &&
            bsearch(&(RelatedCell){.array = outputs->items->array, .index = cell->index},
                    outputs->items, (size_t)outputs->count, sizeof(RelatedCell), compare_cells);
        cell->is_halo = cell->state != SHARED_UNWRITTEN && !is_inner;
        inner += is_inner;
    }
    bool has_copy = false;
    for (int i = 0; i < count; i++)
        has_copy |= cells[i].is_halo && cells[i].state == SHARED_COPY;
    for (int i = 0; i < count; i++)
        cells[i].is_halo &= has_copy && inner > 1 && inner == outputs->count;
}

// Returns the slice's roles, without those of the stores that matter only through a later store to
// their own array. What is left of an array that is updated in place belongs to one moment.
static uint8_t *latest_roles(const ValueGraph *graph, const Slice *slice) {
    size_t count = (size_t)graph->nodes.count;
    uint8_t *roles = memcpy(memory_alloc(count, 1), slice->roles, count);
    uint16_t *direct =
        memory_alloc(count, sizeof *direct); // bits of the arrays that some path to it avoids
    direct[slice->root] = UINT16_MAX;
    for (NodeId id = slice->root; id >= FIRST_NODE; id--) {
        const Node *node = graph_node(graph, id);
        uint16_t own =
            is_store_to(graph, id, PTX_SPACE_SHARED) ? (uint16_t)(1U << node->array % 16) : 0;
        uint16_t passed = direct[id] & (uint16_t)~own;
        roles[id] = own && !(direct[id] & own) ? SLICE_NONE : roles[id];
        for (int i = 0; i < NODE_OPERANDS; i++)
            direct[node->from[i]] |= passed;
        direct[node->chooser] |= passed;
    }
    free(direct);
    return roles;
}

// Returns the last barrier interval to show. It is at or after the last store that matters, and
// before any store overwrites one of that interval's.
static int last_interval(const Explanation *explanation, const ValueGraph *graph,
                         const Slice *slice) {
    int last = INT_MAX;
    for (NodeId id = (NodeId)graph->nodes.count - 1; id >= FIRST_NODE && last == INT_MAX; id--)
        if (slice->roles[id] && is_store_to(graph, id, PTX_SPACE_SHARED) &&
            graph_epoch(graph, id).block == explanation->block)
            last = graph_epoch(graph, id).barriers;
    NodeMemory matters = {0};
    int end = is_store_to(graph, slice->root, PTX_SPACE_GLOBAL)
                  ? MAX(explanation->barriers - 1, last)
                  : last;
    for (NodeId id = FIRST_NODE; end > last && id < (NodeId)graph->nodes.count; id++) {
        if (!is_store_to(graph, id, PTX_SPACE_SHARED) ||
            graph_epoch(graph, id).block != explanation->block)
            continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is only a key
        const uint8_t *key = (const uint8_t *)(uintptr_t)graph_address(graph, id);
        NodeId *held = node_memory_at(&matters, key);
        if (*held && graph_epoch(graph, id).barriers > last)
            end = MIN(end, graph_epoch(graph, id).barriers - 1);
        *held = slice->roles[id] ? id : NO_NODE;
    }
    node_memory_free(&matters);
    return end;
}

static void find_contents(Explanation *explanation, const ValueGraph *graph, const Slice *whole) {
    BlockContents *contents = &explanation->contents;
    Slice slice = {.root = whole->root,
                   .roles = whole->root ? latest_roles(graph, whole) : whole->roles};
    int last = last_interval(explanation, graph, &slice);
    for (int i = 0; i < contents->arrays.count; i++)
        contents->cells[i] = memory_alloc(
            (size_t)ptx_shape_count(&contents->arrays.list[i].region.shape), sizeof(SharedCell));
    for (NodeId id = FIRST_NODE; id < (NodeId)graph->nodes.count; id++) {
        const Node *node = graph_node(graph, id);
        if (node->kind != NODE_STORE || graph_epoch(graph, id).block != explanation->block)
            continue;
        int index;
        int array = graph_shared_cell(graph, &contents->arrays, id, &index);
        if (is_store_to(graph, id, PTX_SPACE_GLOBAL))
            *ARRAY_PUSH(&contents->outputs) = related_cell(graph, id, SLICE_NONE);
        if (array < 0 || graph_epoch(graph, id).barriers > last)
            continue;
        SharedCell *cell = &contents->cells[array][index];
        contents->was_refilled[array] |= cell->state != SHARED_UNWRITTEN;
        *cell = shared_cell(graph, &slice, id);
        if (!contents->lines[array] && whole->roles[id] && (node->from[0] || node->chooser))
            contents->lines[array] = graph_op(graph, id)->place.line;
    }
    if (whole->root)
        free(slice.roles);
    sort_cells(&contents->outputs);
    for (int i = 0; i < contents->arrays.count; i++) {
        int count = ptx_shape_count(&contents->arrays.list[i].region.shape);
        bool is_tile = false; // a zero is only a filling among copies
        for (int j = 0; j < count; j++)
            is_tile |= contents->cells[i][j].state == SHARED_COPY;
        for (int j = 0; j < count && !is_tile; j++)
            if (contents->cells[i][j].state == SHARED_ZERO_FILL)
                contents->cells[i][j].state = SHARED_COMPUTED;
        find_halo(explanation, contents->cells[i], count);
    }
}

Explanation explanation_of_store(const ValueGraph *graph, const Slice *slice,
                                 const SharedArrays *shared) {
    Explanation explanation = with_arrays(graph);
    Epoch epoch = graph_epoch(graph, slice->root);
    explanation.block = epoch.block;
    explanation.barriers = epoch.barriers;
    explanation.thread = graph_node(graph, slice->root)->thread;
    explanation.store = graph_op(graph, slice->root);
    explanation.fold = slice->fold;
    explanation.formula = formula_of(graph, slice->root, NO_NODE);
    for (NodeId id = FIRST_NODE; id <= slice->root; id++) {
        NodeKind kind = graph_node(graph, id)->kind;
        if (slice->roles[id] && kind == NODE_INPUT)
            *ARRAY_PUSH(&explanation.related) = related_cell(graph, id, slice->roles[id]);
        explanation.stray_count += slice->roles[id] == SLICE_FLOWS && kind == NODE_STRAY;
        explanation.unset_count += slice->roles[id] == SLICE_FLOWS && kind == NODE_UNSET;
    }
    sort_cells(&explanation.related);
    if (shared) {
        explanation.contents.arrays = *shared;
        find_contents(&explanation, graph, slice);
    }
    return explanation;
}

// A cell counts by its last store, which may have overwritten what the input gave it.
Explanation explanation_of_input(const ValueGraph *graph, const SharedArrays *shared,
                                 int64_t block) {
    Explanation explanation = with_arrays(graph);
    Slice slice = slice_forward(graph);
    RelatedCells *related = &explanation.related;
    for (NodeId id = FIRST_NODE; id < (NodeId)graph->nodes.count; id++)
        if (is_store_to(graph, id, PTX_SPACE_GLOBAL))
            *ARRAY_PUSH(related) = related_cell(graph, id, slice.roles[id]);
    sort_cells(related);
    int kept = 0;
    for (int i = 0; i < related->count; i++)
        if (related->items[i].role)
            related->items[kept++] = related->items[i];
    related->count = kept;
    explanation.block = block;
    explanation.contents.arrays = *shared;
    find_contents(&explanation, graph, &slice);
    explanation.contents.outputs.count = 0;
    slice_free(&slice);
    return explanation;
}

void explanation_free(Explanation *explanation) {
    for (int i = 0; i < MOST_SHARED_ARRAYS; i++)
        free(explanation->contents.cells[i]);
    free(explanation->contents.outputs.items);
    free(explanation->related.items);
    free(explanation->arrays.items);
    *explanation = (Explanation){0};
}

Text explanation_name(const Explanation *explanation, const RelatedCell *cell) {
    const SimRegion *region = &explanation->arrays.items[cell->array];
    Element element = element_at(region, cell->index * MAX(region->shape.bytes, 1), 1);
    return element_name(&element);
}

// Adds one array's cells to a list: by name if they are few or a range, and otherwise by number.
static int list_array(const Explanation *explanation, int array, SliceRole role, bool names,
                      Text *items) {
    const RelatedCell *few[MOST_NAMED_CELLS];
    const RelatedCell *last = NULL;
    int64_t count = 0;
    for (const RelatedCell *it = explanation->related.items;
         it < explanation->related.items + explanation->related.count; it++)
        if (it->array == array && it->role == role) {
            few[MIN(count, MOST_NAMED_CELLS - 1)] = last = it;
            count++;
        }
    if (!count)
        return 0;
    const SimRegion *region = &explanation->arrays.items[array];
    bool is_vector = region->shape.dim_count < 2;
    if (count == 1 || (names && is_vector && count <= MOST_NAMED_CELLS)) {
        for (int i = 0; i < count; i++)
            items[i] = explanation_name(explanation, few[i]);
        return (int)count;
    }
    *items = is_vector && last->index - few[0]->index + 1 == count && count > 2
                 ? text_format("%s to %s", explanation_name(explanation, few[0]).s,
                               explanation_name(explanation, last).s)
                 : text_format("%s of %s", text_plural((uint64_t)count, "cell").s, region->name);
    return 1;
}

Text explanation_list(const Explanation *explanation, SliceRole role) {
    Text items[MOST_LISTED_ARRAYS + MOST_NAMED_CELLS];
    Text list = {0};
    int count = 0;
    int total = 0;
    for (int i = 0; i < explanation->related.count; i++)
        total += explanation->related.items[i].role == role;
    for (int i = 0; i < explanation->arrays.count && count <= MOST_LISTED_ARRAYS; i++)
        count += list_array(explanation, i, role, total <= MOST_NAMED_CELLS + 1, items + count);
    if (count > MOST_LISTED_ARRAYS)
        items[(count = MOST_LISTED_ARRAYS) - 1] = text_format("others");
    for (int i = 0; i < count; i++)
        text_list(&list, i, count, "and", items[i].s);
    return list;
}

Text explanation_sentence(const Explanation *explanation) {
    static const char *const folds[] = {"made from", "a copy of", "the sum of", "the largest of",
                                        "the least of"};
    int count = 0;
    for (int i = 0; i < explanation->related.count; i++)
        count += explanation->related.items[i].role == SLICE_FLOWS;
    Fold fold = count == 1 && explanation->fold != FOLD_COPY ? FOLD_OTHER : explanation->fold;
    return count ? text_format("%s %s", folds[fold], explanation_list(explanation, SLICE_FLOWS).s)
                 : text_format("made from no value in a buffer");
}
