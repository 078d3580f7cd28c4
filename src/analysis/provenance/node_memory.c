#include "analysis/provenance/node_memory.h"

#include <stdlib.h>

enum { PAGE_BYTES = 128, FIRST_SIZE = 256 };

typedef struct NodePage {
    uintptr_t number;
    NodeId nodes[PAGE_BYTES];
} NodePage;

static NodePage **slot_of(const NodeMemory *memory, uintptr_t number) {
    size_t at = (size_t)((uint64_t)number * 0x9E3779B97F4A7C15U >> 32) & (memory->size - 1);
    while (memory->slots[at] && memory->slots[at]->number != number)
        at = (at + 1) & (memory->size - 1);
    return &memory->slots[at];
}

static void grow(NodeMemory *memory) {
    NodeMemory old = *memory;
    memory->size = MAX(2 * old.size, FIRST_SIZE);
    memory->slots = memory_alloc(memory->size, sizeof(void *));
    for (size_t i = 0; i < old.size; i++)
        if (old.slots[i])
            *slot_of(memory, old.slots[i]->number) = old.slots[i];
    free(old.slots);
}

NodeId *node_memory_at(NodeMemory *memory, const uint8_t *bytes) {
    uintptr_t number = (uintptr_t)bytes / PAGE_BYTES;
    if (!memory->latest || memory->latest->number != number) {
        if (2 * memory->count >= memory->size)
            grow(memory);
        NodePage **slot = slot_of(memory, number);
        if (!*slot) {
            *slot = memory_alloc(1, sizeof **slot);
            (*slot)->number = number;
            memory->count++;
        }
        memory->latest = *slot;
    }
    return &memory->latest->nodes[(uintptr_t)bytes % PAGE_BYTES];
}

bool node_memory_get(NodeMemory *memory, const uint8_t *bytes, uint32_t count, NodeId *node) {
    const NodeId *nodes = node_memory_at(memory, bytes);
    uint32_t in_page = PAGE_BYTES - (uint32_t)((uintptr_t)bytes % PAGE_BYTES);
    *node = *nodes;
    for (uint32_t i = 1; i < count; i++)
        if ((i < in_page ? nodes[i] : *node_memory_at(memory, bytes + i)) != *node)
            return false;
    return true;
}

void node_memory_set(NodeMemory *memory, const uint8_t *bytes, uint32_t count, NodeId node) {
    for (uint32_t i = 0; i < count; i++)
        *node_memory_at(memory, bytes + i) = node;
}

void node_memory_free(NodeMemory *memory) {
    for (size_t i = 0; i < memory->size; i++)
        free(memory->slots[i]);
    free(memory->slots);
    *memory = (NodeMemory){0};
}
