// A pointer from malloc has its block's number and generation in its upper bits (heap_layout.h). So
// an access is checked against the block that it was meant for, even if it reaches another, and a
// pointer to a freed block is known even after that has been given out again.
#include "sim/heap_check.h"

#include "base/bits.h"

#include <string.h>

SimHeapBlock sim_heap_block_of(const SimMemory *memory, uint64_t address) {
    const SimRegion *heap = address >> HEAP_POINTER_BIT & 1 ? sim_memory_heap(memory) : NULL;
    uint64_t number = address >> HEAP_POSITION_BITS & bits_low(HEAP_NUMBER_BITS);
    uint64_t at = number << HEAP_BLOCK_ALIGNMENT_BITS;
    uint64_t start = at + sizeof(HeapBlockHeader);
    if (!heap || at < sizeof(HeapHeader) || start > heap->size)
        return (SimHeapBlock){0};

    HeapBlockHeader header;
    memcpy(&header, heap->bytes + at, sizeof header);
    if (!header.list || header.size > heap->size - start) // the pointer is made up
        return (SimHeapBlock){0};

    uint64_t generation = header.generation & bits_low(HEAP_GENERATION_BITS);
    bool is_freed = address >> HEAP_GENERATION_SHIFT != generation;
    return (SimHeapBlock){
        .heap = heap,
        .start = (uint32_t)start,
        .size = header.size,
        .offset = (int64_t)(address & bits_low(HEAP_POSITION_BITS)) - HEAP_FIRST_POSITION,
        .is_freed = is_freed,
        .line = (int)(is_freed ? header.free_line : header.malloc_line),
    };
}
