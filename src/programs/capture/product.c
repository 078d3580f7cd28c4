// A launch may be a product C = A B if it has two inputs and one output, all matrices, whose sides
// agree. That is true of any three square matrices, so one cell of the output is then traced. It
// must be made from its whole row of A and its whole column of B. Either input may be A.
#include "programs/capture/product.h"

#include "analysis/provenance/explanation.h"
#include "analysis/provenance/tracer.h"
#include "programs/capture/plan.h"

enum { FIRST_INPUT, SECOND_INPUT, OUTPUT, PRODUCT_BUFFERS };
enum { MOST_TRACED_STEPS = 5000000 };

static bool is_matrix(const ShownBuffer *buffer) {
    return !buffer->length && !buffer->channels && buffer->size.z == 1;
}

static uint64_t address_of(const ShownBuffer *buffer) {
    return buffer->captured->region.address;
}

static int other_input(int input) {
    return input == FIRST_INPUT ? SECOND_INPUT : FIRST_INPUT;
}

// Whether the sides are those of a product in which the input `left` is A.
static bool sides_agree(const ShownBuffer *buffers, int left) {
    Dim3 a = buffers[left].size;
    Dim3 b = buffers[other_input(left)].size;
    Dim3 c = buffers[OUTPUT].size;
    return a.x == b.y && a.y == c.y && b.x == c.x;
}

// A buffer has an `after` only if the launch wrote to it. Inputs are listed before outputs.
static bool may_be_product(const Capture *capture) {
    const ShownBuffer *buffers = capture->buffers;
    if (capture->buffer_count != PRODUCT_BUFFERS || buffers[SECOND_INPUT].captured->after ||
        !buffers[OUTPUT].captured->after)
        return false;
    for (int i = 0; i < PRODUCT_BUFFERS; i++)
        if (!is_matrix(&buffers[i]))
            return false;
    return sides_agree(buffers, FIRST_INPUT) || sides_agree(buffers, SECOND_INPUT);
}

// Whether a cell of C is made from all of its row of A and its column of B, and from no more of
// them. It may also be made from C's old values.
static bool is_row_times_column(const Explanation *explanation, Dim3 cell, const ShownBuffer *a,
                                const ShownBuffer *c) {
    int count = 0;
    for (int i = 0; i < explanation->related.count; i++) {
        const RelatedCell *input = &explanation->related.items[i];
        uint64_t array = explanation->arrays.items[input->array].address;
        if (array == address_of(c))
            continue;

        bool is_in_line = array == address_of(a) ? input->index / a->size.x == cell.y
                                                 : input->index % c->size.x == cell.x;
        if (!is_in_line)
            return false;
        count++;
    }
    return count == 2 * a->size.x;
}

// Returns the node of the first warp's last store to a buffer, or NO_NODE.
static NodeId last_store_of_first_warp(const ValueGraph *graph, const ShownBuffer *buffer) {
    for (NodeId id = (NodeId)graph->nodes.count - 1; id >= FIRST_NODE; id--) {
        const Node *node = graph_node(graph, id);
        if (node->kind == NODE_STORE && node->thread < WARP_SIZE &&
            graph_region(graph, id)->address == address_of(buffer))
            return id;
    }
    return NO_NODE;
}

// Sets the capture's `product` to the indices of the buffers A, B and C, if a store to the output
// is of a row times a column.
static void judge_store(Capture *capture, const ValueGraph *graph, NodeId store) {
    const ShownBuffer *buffers = capture->buffers;
    const ShownBuffer *c = &buffers[OUTPUT];
    Dim3 cell = dim3_at(graph_node(graph, store)->offset / (uint32_t)c->element.bytes, c->size);
    Slice slice = slice_backward(graph, store);
    Explanation explanation = explanation_of_store(graph, &slice, NULL);

    for (int left = FIRST_INPUT; left <= SECOND_INPUT; left++)
        if (sides_agree(buffers, left) &&
            is_row_times_column(&explanation, cell, &buffers[left], c)) {
            capture->product[0] = left;
            capture->product[1] = other_input(left);
            capture->product[2] = OUTPUT;
        }

    explanation_free(&explanation);
    slice_free(&slice);
}

// Traces the arithmetic of the first block's first warp, and judges that warp's last output. A
// launch that cannot be traced just does not count as a product.
static void trace_first_warp(Capture *capture, const SimLaunch *launch) {
    ValueGraph graph = graph_open(launch->linked);
    TraceJob job = {.skipped_warps = ~1U}; // a bit for each warp but the first
    SimBlocks first_block = {.first = 0, .count = 1};
    Error ignored = {0};
    if (tracer_run(&graph, &job, launch, first_block, &ignored)) {
        NodeId store = last_store_of_first_warp(&graph, &capture->buffers[OUTPUT]);
        if (store)
            judge_store(capture, &graph, store);
    }
    graph_free(&graph);
}

// Notes in the capture whether its launch is a matrix product. Finding that it is none is no
// failure: this fails only if the launch cannot be set up.
bool product_find(Capture *capture, Error *error) {
    if (!may_be_product(capture))
        return true;

    Plan plan = capture_plan(capture);
    SimInstance *instance = instance_open(&plan, (InstanceJob){.form = KERNEL_DEBUG}, error);
    if (!instance)
        return false;

    SimLaunch launch = instance->launch;
    launch.step_budget = MIN(launch.step_budget, MOST_TRACED_STEPS);
    trace_first_warp(capture, &launch);
    instance_close(instance);
    return true;
}
