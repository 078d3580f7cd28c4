// Stands in front of malloc and free, to know the size of each of the program's own blocks.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t start; // 0 for no block
    size_t size;
    bool has_own_pages; // nothing else lies in any page that it is in
} HeapBlock;

// Starts to keep track of blocks. Those that were allocated earlier stay unknown.
void heap_watch(void);

// Returns the block that an address is inside, if it is known.
HeapBlock heap_block_at(const void *pointer);
