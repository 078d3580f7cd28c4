// How the kernels' heap and its pointers are laid out. The allocator (expand_heap.c) writes these
// structures, and the access check (sim/heap_check.c) reads them. Nothing here is owned.
#pragma once

#include <stdint.h>

// The heap starts with this header, and the blocks follow. A block's size, with its own header, is
// a power of two, and the logarithm of that is its *size class*.
typedef struct {
    uint64_t used;           // the bytes after the header that have been made into blocks
    uint64_t charged;        // the bytes that the live blocks would take on a GPU
    uint32_t free_lists[60]; // by size class: the offset of a free block in the heap, or 0
} HeapHeader;

// A block starts with this header, and the program's bytes follow.
typedef struct {
    uint32_t size;       // as it was asked for
    uint32_t generation; // how often the block has been freed
    uint32_t list;       // the offset of its free list in the heap
    uint32_t link;       // the next block of that list
    uint32_t charge;     // what it would take on a GPU
    uint32_t malloc_line, free_line;
    uint32_t unused; // this keeps the program's bytes aligned
} HeapBlockHeader;

enum { HEAP_BLOCK_ALIGNMENT_BITS = 6 };

// A pointer from malloc keeps its provenance: however far it moves, it still names its block. From
// the lowest bit it has a position, the block's number, HEAP_POINTER_BIT, and the low bits of the
// block's generation. A block's number is its offset in the heap, in units of its alignment.
enum {
    HEAP_POSITION_BITS = 31,
    HEAP_NUMBER_BITS = 26,
    HEAP_POINTER_BIT = 58,
    HEAP_GENERATION_SHIFT = 61,
    HEAP_GENERATION_BITS = 3,
};

// This is the position of a block's first byte. It leaves room for a pointer to move backwards.
enum { HEAP_FIRST_POSITION = 1 << 24 };
