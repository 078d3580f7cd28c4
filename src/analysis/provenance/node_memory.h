// Shadow memory that has a node of the value graph for each byte. A byte is known by its address on
// the host, which differs for every space and for every thread's local memory. A NodeMemory owns
// its pages, and only one thread may use it.
#pragma once

#include "analysis/provenance/graph.h"

// A zeroed NodeMemory is empty, and gives node 0 for every byte.
typedef struct {
    struct NodePage **slots; // a hash table of pages
    size_t slot_count;       // 0 or a power of two
    size_t page_count;
    struct NodePage *latest; // the page that was used last
} NodeMemory;

// Returns where a byte's node is kept. That place stays the same until the memory is freed.
NodeId *node_memory_at(NodeMemory *memory, const uint8_t *bytes);

// Whether `count` bytes all have the same node. `*node` gets that of the first.
bool node_memory_get(NodeMemory *memory, const uint8_t *bytes, uint32_t count, NodeId *node);
void node_memory_set(NodeMemory *memory, const uint8_t *bytes, uint32_t count, NodeId node);

// Frees the pages, and leaves the memory empty and ready for use.
void node_memory_free(NodeMemory *memory);
