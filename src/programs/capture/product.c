#include "programs/capture/product.h"

#include "analysis/provenance/explanation.h"
#include "analysis/provenance/tracer.h"

enum { A, B, C };
enum { MOST_STEPS = 5000000 };

static bool is_matrix(const ShownBuffer *buffer) {
    return !buffer->length && !buffer->channels && buffer->size.z == 1;
}

static bool sides_agree(const ShownBuffer *a, const ShownBuffer *b, const ShownBuffer *c) {
    return a->size.x == b->size.y && a->size.y == c->size.y && b->size.x == c->size.x;
}

// Whether a cell of C is made from all of its row of A and its column of B, and from no more of
// them.
static bool is_row_times_column(const Capture *capture, const Explanation *explanation,
                                int64_t index, int a) {
    const ShownBuffer *buffers = capture->buffers;
    Dim3 cell = dim3_at(index, buffers[C].size);
    int count = 0;
    for (const RelatedCell *it = explanation->related.items;
         it < explanation->related.items + explanation->related.count; it++) {
        uint64_t address = explanation->arrays.items[it->array].address;
        if (address == buffers[C].captured->region.address)
            continue;
        if (address == buffers[a].captured->region.address
                ? it->index / buffers[a].size.x != cell.y
                : it->index % buffers[C].size.x != cell.x)
            return false;
        count++;
    }
    return count == 2 * buffers[a].size.x;
}

// Follows the first warp of the first block, and looks at its last output.
static void follow(Capture *capture, const SimLaunch *launch) {
    const ShownBuffer *buffers = capture->buffers;
    ValueGraph graph = graph_open(launch->linked);
    NodeId root = NO_NODE;
    bool is_whole = tracer_run(&graph, &(TraceJob){.skipped_warps = ~1U}, launch,
                               (SimBlocks){.first = 0, .count = 1}, &(Error){0});
    for (NodeId id = FIRST_NODE; is_whole && id < (NodeId)graph.nodes.count; id++)
        if (graph_node(&graph, id)->kind == NODE_STORE &&
            graph_node(&graph, id)->thread < WARP_SIZE &&
            graph_region(&graph, id)->address == buffers[C].captured->region.address)
            root = id;
    if (root) {
        Slice slice = slice_backward(&graph, root);
        Explanation explanation = explanation_of_store(&graph, &slice, NULL);
        int64_t index = graph_node(&graph, root)->offset / (uint32_t)buffers[C].element.bytes;
        for (int a = A; a <= B; a++)
            if (sides_agree(&buffers[a], &buffers[1 - a], &buffers[C]) &&
                is_row_times_column(capture, &explanation, index, a))
                memcpy(capture->product, (int[]){a, 1 - a, C}, sizeof capture->product);
        explanation_free(&explanation);
        slice_free(&slice);
    }
    graph_free(&graph);
}

bool product_find(Capture *capture, Error *error) {
    const ShownBuffer *buffers = capture->buffers;
    if (capture->buffer_count != 3 || buffers[B].captured->after || !buffers[C].captured->after ||
        !is_matrix(&buffers[A]) || !is_matrix(&buffers[B]) || !is_matrix(&buffers[C]) ||
        (!sides_agree(&buffers[A], &buffers[B], &buffers[C]) &&
         !sides_agree(&buffers[B], &buffers[A], &buffers[C])))
        return true;
    CaptureMemory memory;
    bool fine = capture_open_memory(capture, &memory, error);
    SimLaunch launch = capture_launch(capture, FORM_DEBUG, &memory);
    launch.step_budget = MIN(launch.step_budget, MOST_STEPS);
    if (fine)
        follow(capture, &launch);
    capture_close_memory(&memory);
    return fine;
}
