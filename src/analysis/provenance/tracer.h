// Builds a value graph, by watching every operation of some blocks. The caller owns the graph, and
// a BlockTracer is only lent to a hook.
#pragma once

#include "analysis/provenance/graph.h"
#include "analysis/variables.h"
#include "sim/launch.h"

typedef struct BlockTracer BlockTracer;

// What to follow. A zeroed job follows everything.
typedef struct {
    // A bit for each warp whose arithmetic is left out. Their copies are still followed, and those
    // are all that a thread of a tiled kernel needs from the others.
    uint32_t skipped_warps;

    // If a region is given, only values that depend on the cell at this offset in it get nodes.
    const SimRegion *only_region;
    uint32_t only_offset;

    // Any of these hooks may be NULL. `operation` is called before an operation's nodes are made.
    // `shuffle` is called after a shuffle's nodes are made, but before its registers have them.
    // `access` is called after an access's nodes are made.
    void *self;
    void (*operation)(void *self, BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                      SimLanes lanes);
    void (*shuffle)(void *self, BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                    SimLanes lanes);
    void (*access)(void *self, const SimAccess *access);
} TraceJob;

// Runs the blocks in order, on one core, and adds to a graph that was opened for the launch's
// kernel. The launch's own observer is kept. A full graph ends the run, but is no failure.
bool tracer_run(ValueGraph *graph, const TraceJob *job, const SimLaunch *launch, SimBlocks blocks,
                Error *error);

// Returns the node of the value that a thread's variable has now, whatever chose that value.
NodeId tracer_node_of(BlockTracer *tracer, int thread, const Variable *variable);

// Returns how many barriers the block has passed.
int tracer_barriers(const BlockTracer *tracer);
