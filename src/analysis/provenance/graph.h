// The value graph: a record of which values were made from which, as some blocks run. It is a
// dynamic dependence graph. Only values that depend on memory get a node, so working out an index
// costs nothing, and a copy shares the node of its original. The graph's owner frees it.
#pragma once

#include "analysis/shared_arrays.h"

// A node's number. A node is made only from nodes with lower numbers.
typedef uint32_t NodeId;

enum {
    NO_NODE,      // a value that depends on no memory
    SKIPPED_NODE, // any value that a warp computed while it was not followed
    FIRST_NODE,
    MOST_NODES = 1 << 22,
    NODE_OPERANDS = 3,
};

typedef enum {
    NODE_CONSTANT, // an operand that depends on no memory
    NODE_INPUT,    // a cell of global or constant memory, as the launch found it
    NODE_UNSET,    // a cell of shared memory that nothing had written
    NODE_STRAY,    // what a load out of bounds gave
    NODE_STORE,    // a cell of shared or global memory, after a store or an atomic
    NODE_SHUFFLE,  // a value that came from another lane
    NODE_COMPUTED, // the result of an instruction
    NODE_CHOSEN,   // the value `from[0]`, picked by an address or a branch that depends on memory
    NODE_JOIN,     // something made from several nodes, in a way that is not recorded
    NODE_PACKED,   // two values side by side, which together have `offset` bytes
    NODE_BRANCH,   // a branch whose condition is `from[0]`, after the branches in `chooser`
} NodeKind;

// One value. A cell is an element of a global, constant or shared array.
typedef struct {
    double value; // a computed node has one once it has been an operand; otherwise NaN
    NodeId from[NODE_OPERANDS]; // the values that it was made from
    NodeId chooser;             // what decided the address, or that the instruction ran
    uint32_t op;                // the operation that made it, by its index in the kernel
    uint32_t offset;            // for a cell, in bytes
    uint16_t array;             // for a cell: the index in the graph's `arrays`
    uint16_t thread;
    uint8_t kind; // a NodeKind
} Node;

// Whether a node stands for two values side by side, which together have `size` bytes.
static inline bool node_is_packed(const Node *node, uint32_t size) {
    return node->kind == NODE_PACKED && node->offset == size;
}

// From node `first` on, nodes are made by this block, after it has passed this many barriers.
typedef struct {
    NodeId first;
    int barriers;
    int64_t block;
} Epoch;

typedef struct {
    const SimKernel *linked;
    ARRAY(Node) nodes;
    ARRAY(SimRegion) arrays; // those that have a node; their `bytes` must not be used
    ARRAY(Epoch) epochs;
    atomic_bool is_full; // it has MOST_NODES, so the run was given up
} ValueGraph;

ValueGraph graph_open(const SimKernel *linked);
void graph_free(ValueGraph *graph);

// Adds a node, or returns SKIPPED_NODE if the graph is full.
NodeId graph_add(ValueGraph *graph, Node node);

// Returns a node that is made from both, which is one of them if the other adds nothing.
NodeId graph_join(ValueGraph *graph, NodeId a, NodeId b);

// Returns a node for two values side by side, which together have `size` bytes.
NodeId graph_pack(ValueGraph *graph, NodeId low, NodeId high, uint32_t size);

// Returns the node of the low (0) or high (1) half of a value that has `size` bytes. That is the
// value's own node, unless it was packed.
NodeId graph_half(ValueGraph *graph, NodeId id, uint32_t size, int half);

// Returns the index of a region in `arrays`, and adds it if it is new.
uint16_t graph_array(ValueGraph *graph, const SimRegion *region);

static inline const Node *graph_node(const ValueGraph *graph, NodeId id) {
    return &graph->nodes.items[id];
}

// Returns the operation that made a node.
static inline const SimOp *graph_op(const ValueGraph *graph, NodeId id) {
    return &graph->linked->ops.items[graph_node(graph, id)->op];
}

// These give the array that a cell's node is in, and its address there.
static inline const SimRegion *graph_region(const ValueGraph *graph, NodeId id) {
    return &graph->arrays.items[graph_node(graph, id)->array];
}

static inline uint64_t graph_address(const ValueGraph *graph, NodeId cell) {
    return graph_region(graph, cell)->address + graph_node(graph, cell)->offset;
}

// Returns which element of its array a cell is.
static inline int64_t graph_cell_index(const ValueGraph *graph, NodeId cell) {
    uint32_t size = element_bytes(graph_region(graph, cell), graph_op(graph, cell)->width);
    return graph_node(graph, cell)->offset / size;
}

static inline bool graph_is_store_to(const ValueGraph *graph, NodeId id, PtxSpace space) {
    return graph_node(graph, id)->kind == NODE_STORE && graph_region(graph, id)->space == space;
}

// Returns the index of the shared array that a cell is in, and the cell's index there. -1 if it is
// in none.
int graph_shared_cell(const ValueGraph *graph, const SharedArrays *arrays, NodeId cell, int *index);

// Returns the block that made a node, and how many barriers it had passed.
Epoch graph_epoch(const ValueGraph *graph, NodeId id);

// Returns the node of the `nth` store to an address, counted from 1, or of the last store if there
// are fewer. NO_NODE if there is none.
NodeId graph_find_store(const ValueGraph *graph, uint64_t address, int nth);

// Returns the node whose value this one is only a copy of, through memory and shuffles.
NodeId graph_original(const ValueGraph *graph, NodeId id);

// Returns the node of the value that was picked, if an address or a branch picked this one, and
// otherwise the node itself. It is NO_NODE if the picked value depends on no memory.
NodeId graph_chosen_value(const ValueGraph *graph, NodeId id);

// Returns the operation of a computed node. An atomic gives the one that it applies. A node that is
// not one plain operation of the source, such as a step inside expf, gives PTX_UNKNOWN_OPCODE.
PtxOpcode graph_opcode(const ValueGraph *graph, NodeId id);
