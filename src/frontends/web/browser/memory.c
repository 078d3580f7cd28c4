// Emscripten's calloc clears every byte, which would freeze the page for a large buffer. This one
// leaves alone the memory that the heap has just grown by, since that is zero already.
#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's own are reserved
void *calloc(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;

    // Only the memory below the heap's present end can have been used before.
    uintptr_t heap_end = (uintptr_t)sbrk(0);
    void *block = malloc(bytes);
    if (block && (uintptr_t)block < heap_end)
        memset(block, 0, MIN(bytes, heap_end - (uintptr_t)block));
    return block;
}
