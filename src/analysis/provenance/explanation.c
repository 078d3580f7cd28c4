// An explanation is a *slice* of the value graph, boiled down to its cells. A backward slice has
// the nodes that one store, its root, was made from, and a forward slice has those that an input
// fed. A node's *role* says whether it flows into the result, or only chooses an address or a
// branch. A graph can be very large, so the explanation keeps copies of the little that it needs,
// and its words are made from those.
#include "analysis/provenance/explanation.h"

#include <stdlib.h>

enum {
    MOST_NAMED_CELLS = 3, // of one array; more are given as a range or by their number
    MOST_NAMED_IN_ALL = 4,
    MOST_LIST_ITEMS = 5,
};

static Explanation with_arrays_of(const ValueGraph *graph) {
    Explanation explanation = {0};
    for (int i = 0; i < graph->arrays.count; i++)
        *ARRAY_PUSH(&explanation.arrays) = graph->arrays.items[i];
    return explanation;
}

// Lists the inputs in a backward slice, and counts the bad values that flow into its root. A stray
// one is what a load out of bounds gave.
static void gather_inputs(Explanation *explanation, const ValueGraph *graph, const Slice *slice) {
    for (NodeId id = FIRST_NODE; id <= slice->root; id++) {
        SliceRole role = slice->roles[id];
        if (role == SLICE_NONE)
            continue;
        NodeKind kind = graph_node(graph, id)->kind;
        if (kind == NODE_INPUT)
            *ARRAY_PUSH(&explanation->related) = related_cell_of(graph, id, role);
        else if (kind == NODE_STRAY && role == SLICE_FLOWS)
            explanation->stray_count++;
        else if (kind == NODE_UNSET && role == SLICE_FLOWS)
            explanation->unset_count++;
    }
    related_cells_sort(&explanation->related);
}

Explanation explanation_of_store(const ValueGraph *graph, const Slice *slice,
                                 const SharedArrays *shared) {
    Explanation explanation = with_arrays_of(graph);
    Epoch epoch = graph_epoch(graph, slice->root);
    explanation.block = epoch.block;
    explanation.barriers = epoch.barriers;
    explanation.thread = graph_node(graph, slice->root)->thread;
    explanation.store = graph_op(graph, slice->root);
    explanation.fold = slice->fold;
    explanation.formula = formula_of(graph, slice->root, NO_NODE);

    gather_inputs(&explanation, graph, slice);
    if (shared)
        explanation.contents = block_contents_find(graph, slice, shared, epoch.block);
    return explanation;
}

// Lists the global cells in a forward slice. A cell counts by its last store, which may have
// overwritten what the input gave it.
static RelatedCells outputs_in(const ValueGraph *graph, const Slice *slice) {
    RelatedCells cells = {0};
    for (NodeId id = FIRST_NODE; id < (NodeId)graph->nodes.count; id++)
        if (graph_is_store_to(graph, id, PTX_SPACE_GLOBAL))
            *ARRAY_PUSH(&cells) = related_cell_of(graph, id, slice->roles[id]);
    related_cells_sort(&cells);

    int kept = 0;
    for (int i = 0; i < cells.count; i++)
        if (cells.items[i].role != SLICE_NONE)
            cells.items[kept++] = cells.items[i];
    cells.count = kept;
    return cells;
}

Explanation explanation_of_input(const ValueGraph *graph, const SharedArrays *shared,
                                 int64_t block) {
    Slice slice = slice_forward(graph);
    Explanation explanation = with_arrays_of(graph);
    explanation.related = outputs_in(graph, &slice);
    explanation.block = block;
    explanation.contents = block_contents_find(graph, &slice, shared, block);
    slice_free(&slice);

    // This graph has only the outputs that the input fed, and not all that the block wrote.
    explanation.contents.outputs.count = 0;
    return explanation;
}

void explanation_free(Explanation *explanation) {
    block_contents_free(&explanation->contents);
    free(explanation->related.items);
    free(explanation->arrays.items);
    *explanation = (Explanation){0};
}

Text explanation_name(const Explanation *explanation, const RelatedCell *cell) {
    const SimRegion *region = &explanation->arrays.items[cell->array];
    Element element = element_at(region, cell->index * MAX(region->shape.bytes, 1), 1);
    return element_name(&element);
}

static int count_with_role(const Explanation *explanation, SliceRole role) {
    int count = 0;
    for (int i = 0; i < explanation->related.count; i++)
        if (explanation->related.items[i].role == role)
            count++;
    return count;
}

// The related cells of one array that have one role.
typedef struct {
    const RelatedCell *first[MOST_NAMED_CELLS];
    const RelatedCell *last;
    int count;
} CellSelection;

static CellSelection select_cells(const Explanation *explanation, int array, SliceRole role) {
    CellSelection cells = {0};
    for (int i = 0; i < explanation->related.count; i++) {
        const RelatedCell *cell = &explanation->related.items[i];
        if (cell->array != array || cell->role != role)
            continue;
        if (cells.count < MOST_NAMED_CELLS)
            cells.first[cells.count] = cell;
        cells.last = cell;
        cells.count++;
    }
    return cells;
}

// Describes some cells of one array as items of a list, and returns how many items that took. The
// cells of a vector get an item each if they are few and `may_name_each`.
static int describe_cells(const Explanation *explanation, CellSelection cells, bool may_name_each,
                          Text items[MOST_NAMED_CELLS]) {
    if (!cells.count)
        return 0;
    const SimRegion *array = &explanation->arrays.items[cells.last->array];
    bool is_vector = array->shape.dim_count < 2;

    if (cells.count == 1 || (may_name_each && is_vector && cells.count <= MOST_NAMED_CELLS)) {
        for (int i = 0; i < cells.count; i++)
            items[i] = explanation_name(explanation, cells.first[i]);
        return cells.count;
    }

    bool is_range = cells.count > 2 && cells.last->index - cells.first[0]->index + 1 == cells.count;
    if (is_vector && is_range)
        items[0] = text_format("%s to %s", explanation_name(explanation, cells.first[0]).s,
                               explanation_name(explanation, cells.last).s);
    else
        items[0] =
            text_format("%s of %s", text_plural((uint64_t)cells.count, "cell").s, array->name);
    return 1;
}

// Lists the cells that have a role, in words such as "in[0] to in[13]".
Text explanation_list(const Explanation *explanation, SliceRole role) {
    bool may_name_each = count_with_role(explanation, role) <= MOST_NAMED_IN_ALL;
    Text items[MOST_LIST_ITEMS + MOST_NAMED_CELLS];
    int count = 0;
    for (int array = 0; array < explanation->arrays.count && count <= MOST_LIST_ITEMS; array++)
        count += describe_cells(explanation, select_cells(explanation, array, role), may_name_each,
                                &items[count]);
    if (count > MOST_LIST_ITEMS) {
        count = MOST_LIST_ITEMS;
        items[count - 1] = text_format("others");
    }

    Text list = {0};
    for (int i = 0; i < count; i++)
        text_list(&list, i, count, "and", items[i].s);
    return list;
}

// The *fold* is the one operation that makes the result from all its inputs, if there is one.
Text explanation_sentence(const Explanation *explanation) {
    static const char *const phrases[] = {
        [FOLD_OTHER] = "made from",    [FOLD_COPY] = "a copy of",   [FOLD_SUM] = "the sum of",
        [FOLD_MAX] = "the largest of", [FOLD_MIN] = "the least of",
    };
    int count = count_with_role(explanation, SLICE_FLOWS);
    if (!count)
        return text_format("made from no value in a buffer");

    // It would be odd to speak of the sum or the largest of one value.
    Fold fold = count == 1 && explanation->fold != FOLD_COPY ? FOLD_OTHER : explanation->fold;
    return text_format("%s %s", phrases[fold], explanation_list(explanation, SLICE_FLOWS).s);
}
