// Stands in front of malloc and free, to know the size of each of the program's own buffers.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t start; // 0 for no block
    size_t size;
} HeapBlock;

// Only the blocks that are allocated after this are known.
void heap_watch(void);

HeapBlock heap_block_at(const void *pointer);
