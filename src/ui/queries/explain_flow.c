// A block's *flow* lists each value that the block gives to the elements of one array, and where it
// came from. analysis/provenance/flow.c does the work, on the kernel's -G form. The answer keeps
// the instance open, because the flow points into it.
//
// A *query* is work that is done in the background, and whose answer is remembered under a *key*.
// An *instance* is a launch with memory of its own in the simulator. The *-G form* is the kernel as
// it is compiled for debugging.
#include "ui/queries/explain.h"

static bool find_flow(const Query *query, void *answer, Error *error) {
    BlockFlow *block_flow = answer;
    block_flow->instance = query_open_instance(query, KERNEL_DEBUG, error);
    if (!block_flow->instance)
        return false;
    return flow_open(&block_flow->flow, &block_flow->instance->launch, query->key.about.block,
                     query->key.element.array, error);
}

static void release_flow(void *answer) {
    BlockFlow *block_flow = answer;
    flow_free(&block_flow->flow);
    instance_close(block_flow->instance);
}

const QueryKind flow_query = {
    .size = sizeof(BlockFlow),
    .find = find_flow,
    .release = release_flow,
    .pace = QUERY_URGENT,
    .most_kept = 3,
};
