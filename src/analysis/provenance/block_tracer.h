// What the tracer keeps for one running block. Only this module's tracing code includes it.
#pragma once

#include "analysis/provenance/branch_scope.h"
#include "analysis/provenance/node_memory.h"
#include "analysis/provenance/tracer.h"

typedef struct {
    SimLanes lanes; // those that have a node
    NodeId nodes[WARP_SIZE];
} RegisterNodes;

enum { MOST_OPEN_BRANCHES = 8 };

// The branches that depend on memory, and whose paths have not joined yet; the innermost is last.
// Each node has the one before it as its chooser.
typedef struct {
    struct {
        const BranchScope *scope;
        NodeId node;
    } open[MOST_OPEN_BRANCHES];
    int count;
} ThreadPath;

static inline NodeId path_branches(const ThreadPath *path) {
    return path->count ? path->open[path->count - 1].node : NO_NODE;
}

typedef struct {
    ValueGraph *graph;
    const TraceJob *job;
    NodeMemory global;
    BranchScope **scopes; // by operation; found when first needed
} Tracer;

struct BlockTracer {
    Tracer *all;
    ValueGraph *graph;
    const SimBlock *block;
    RegisterNodes **registers; // by warp, and then by the slot's offset; NULL if none has a node
    size_t slots_a_warp, register_count;
    NodeMemory own; // shared and local memory
    ThreadPath paths[SIM_MOST_BLOCK_THREADS];
    SimLanes branching[SIM_MOST_BLOCK_THREADS / WARP_SIZE]; // the lanes that have open branches
    int barriers;
    int requests; // how many accesses the present WMMA instruction has made
    // Stores by atomics whose results are not in memory yet.
    struct {
        NodeId node;
        const uint8_t *bytes;
        PtxShape shape;
    } pending[WARP_SIZE];
    int pending_count;
};

static inline RegisterNodes **tracer_register(const BlockTracer *tracer, int warp, SimSlot slot) {
    return &tracer->registers[(size_t)warp * tracer->slots_a_warp + slot.offset / sizeof(SimLanes)];
}

// Returns the lanes in which a slot has a node.
static inline SimLanes tracer_lanes(const BlockTracer *tracer, const SimWarp *warp, SimSlot slot) {
    const RegisterNodes *nodes =
        slot.bank == SIM_BANK_REGISTERS ? *tracer_register(tracer, warp->index, slot) : NULL;
    return nodes ? nodes->lanes : 0;
}

static inline NodeId tracer_get(const BlockTracer *tracer, const SimWarp *warp, SimSlot slot,
                                int lane) {
    return tracer_lanes(tracer, warp, slot) >> lane & 1
               ? (*tracer_register(tracer, warp->index, slot))->nodes[lane]
               : NO_NODE;
}

void tracer_set(BlockTracer *tracer, const SimWarp *warp, SimSlot slot, int lane, NodeId node);

// Adds a node that a lane's instruction makes.
NodeId tracer_add(BlockTracer *tracer, const SimWarp *warp, const SimOp *op, int lane, Node node);

// Returns the node of an operand, with its value filled in. An operand that has none gets one.
NodeId tracer_operand(BlockTracer *tracer, const SimWarp *warp, const SimOp *op, int input,
                      int lane);

// These are in tracer_memory.c. The last fills in the values that atomics have left in memory.
void tracer_follow_access(BlockTracer *tracer, const SimAccess *access);
void tracer_follow_parameter(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                             SimLanes lanes);
void tracer_settle_atomics(BlockTracer *tracer);
