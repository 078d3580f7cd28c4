// This is shadow memory, which has the number of a node of the value graph for each byte. Nodes are
// kept in small pages, since a traced block uses short pieces of many rows. The keys are host
// addresses, which have no region and no useful bound, so this is no RegionMap. The pages are found
// through a hash table with linear probing, which is kept at most half full.
#include "analysis/provenance/node_memory.h"

#include "base/bits.h"

#include <stdlib.h>

enum { PAGE_BYTES = 128, FIRST_SLOT_COUNT = 256 };

typedef struct NodePage {
    uintptr_t number; // its first address, divided by PAGE_BYTES
    NodeId nodes[PAGE_BYTES];
} NodePage;

// Returns the slot that has a page, or else the empty one where it belongs.
static NodePage **slot_of(const NodeMemory *memory, uintptr_t number) {
    size_t mask = memory->slot_count - 1;
    size_t at = bits_hash(number) & mask;
    while (memory->slots[at] && memory->slots[at]->number != number)
        at = (at + 1) & mask;
    return &memory->slots[at];
}

static void grow_table(NodeMemory *memory) {
    NodeMemory old = *memory;
    memory->slot_count = MAX(2 * old.slot_count, FIRST_SLOT_COUNT);
    memory->slots = memory_alloc(memory->slot_count, sizeof(void *));

    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i])
            *slot_of(memory, old.slots[i]->number) = old.slots[i];
    free(old.slots);
}

// Finds a page, or adds one.
static NodePage *get_page(NodeMemory *memory, uintptr_t number) {
    if (2 * memory->page_count >= memory->slot_count)
        grow_table(memory);

    NodePage **slot = slot_of(memory, number);
    if (!*slot) {
        *slot = memory_alloc(1, sizeof **slot);
        (*slot)->number = number;
        memory->page_count++;
    }
    return *slot;
}

NodeId *node_memory_at(NodeMemory *memory, const uint8_t *bytes) {
    uintptr_t number = (uintptr_t)bytes / PAGE_BYTES;
    if (!memory->latest || memory->latest->number != number)
        memory->latest = get_page(memory, number);
    return &memory->latest->nodes[(uintptr_t)bytes % PAGE_BYTES];
}

// Returns whether `count` bytes all have the same node. `*node` gets that of the first in any case.
bool node_memory_get(NodeMemory *memory, const uint8_t *bytes, uint32_t count, NodeId *node) {
    const NodeId *nodes = node_memory_at(memory, bytes);
    uint32_t left_in_page = PAGE_BYTES - (uint32_t)((uintptr_t)bytes % PAGE_BYTES);
    *node = nodes[0];
    for (uint32_t i = 1; i < count; i++) {
        NodeId next = i < left_in_page ? nodes[i] : *node_memory_at(memory, bytes + i);
        if (next != *node)
            return false;
    }
    return true;
}

void node_memory_set(NodeMemory *memory, const uint8_t *bytes, uint32_t count, NodeId node) {
    for (uint32_t i = 0; i < count; i++)
        *node_memory_at(memory, bytes + i) = node;
}

void node_memory_free(NodeMemory *memory) {
    for (size_t i = 0; i < memory->slot_count; i++)
        free(memory->slots[i]);
    free(memory->slots);
    *memory = (NodeMemory){0};
}
