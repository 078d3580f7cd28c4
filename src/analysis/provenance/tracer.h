// Builds a value graph, by watching every operation of some blocks.
#pragma once

#include "analysis/provenance/graph.h"
#include "analysis/variables.h"
#include "sim/launch.h"

typedef struct BlockTracer BlockTracer;

typedef struct {
    // A bit for each warp whose arithmetic is left out. Their copies are still followed, and those
    // are all that a thread of a tiled kernel needs from the others.
    uint32_t skipped_warps;
    // If set, only values that depend on this cell get nodes.
    const SimRegion *only_region;
    uint32_t only_offset;
    // Hooks that are called after the graph has been told; any of them may be NULL.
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

// For the hooks: the node of a variable's value, whatever chose it, and the barriers that the block
// has passed.
NodeId tracer_node_of(BlockTracer *tracer, int thread, const Variable *variable);
int tracer_barriers(const BlockTracer *tracer);
