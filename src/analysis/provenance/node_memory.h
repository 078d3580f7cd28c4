// Shadow memory that has a node for each byte. A byte is known by its address on the host, which
// differs for every space and every thread's local memory. Zero is an empty one.
#pragma once

#include "analysis/provenance/graph.h"

typedef struct {
    struct NodePage **slots; // a hash table, whose size is a power of two
    size_t size, count;
    struct NodePage *latest;
} NodeMemory;

// Returns where a byte's node is kept, which stays the same until the memory is freed.
NodeId *node_memory_at(NodeMemory *memory, const uint8_t *bytes);

// Whether some bytes all have the same node, which is then given.
bool node_memory_get(NodeMemory *memory, const uint8_t *bytes, uint32_t count, NodeId *node);
void node_memory_set(NodeMemory *memory, const uint8_t *bytes, uint32_t count, NodeId node);

// Leaves it empty.
void node_memory_free(NodeMemory *memory);
