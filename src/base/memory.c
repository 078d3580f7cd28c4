// Every allocation here passes through must_exist, so that callers need not check for NULL. An
// arena is a list of chunks. It hands out the newest chunk's bytes in order, and starts another
// chunk when a request does not fit.
#include "base/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CHUNK_BYTES = 16 * 1024, // unless one request needs more
    CPU_CACHE_LINE_BYTES = 64,
    HUGE_PAGE_BYTES = 2 << 20,
    FIRST_CAPACITY = 8, // of a growing array
};

typedef struct ArenaChunk {
    struct ArenaChunk *older;
    size_t used, size;
    alignas(max_align_t) char bytes[];
} ArenaChunk;

// Returns a new block, or ends the program if it could not be allocated.
static void *must_exist(void *block) {
    if (!block) {
        fputs("warpglass: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *memory_alloc(size_t count, size_t size) {
    return must_exist(calloc(MAX(count, 1), size));
}

void *memory_alloc_aligned(size_t size) {
    return memset(memory_reserve_aligned(size), 0, size);
}

void *memory_reserve_aligned(size_t size) {
    return must_exist(aligned_alloc(CPU_CACHE_LINE_BYTES, size));
}

// Asks for huge pages for a block that will mostly be used, which saves page faults.
void memory_expect_full_use(void *block, size_t size) {
#ifdef __linux__
    // The advice covers only the whole huge pages that lie within the block.
    size_t skipped = (0 - (uintptr_t)block) % HUGE_PAGE_BYTES;
    if (size < skipped + HUGE_PAGE_BYTES)
        return;
    size_t pages = (size - skipped) / HUGE_PAGE_BYTES;
    madvise((char *)block + skipped, pages * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#else
    (void)block;
    (void)size;
#endif
}

char *memory_format(const char *format, ...) {
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return must_exist(length < 0 ? NULL : text);
}

void memory_swap(void *a, void *b, size_t size) {
    char *first = a;
    char *second = b;
    for (size_t i = 0; i < size; i++) {
        char kept = first[i];
        first[i] = second[i];
        second[i] = kept;
    }
}

void *memory_grow(void *items, int *capacity, size_t size) {
    *capacity = MAX(FIRST_CAPACITY, 2 * *capacity);
    return must_exist(realloc(items, (size_t)*capacity * size));
}

void *arena_alloc(Arena *arena, size_t size) {
    size = ROUND_UP(size, alignof(max_align_t));
    ArenaChunk *chunk = arena->chunk;
    if (!chunk || chunk->size - chunk->used < size) {
        size_t room = MAX(size, (size_t)CHUNK_BYTES);
        chunk = memory_alloc(1, sizeof *chunk + room);
        chunk->older = arena->chunk;
        chunk->size = room;
        arena->chunk = chunk;
    }

    void *block = chunk->bytes + chunk->used;
    chunk->used += size;
    return block;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

void arena_free(Arena *arena) {
    while (arena->chunk) {
        ArenaChunk *older = arena->chunk->older;
        free(arena->chunk);
        arena->chunk = older;
    }
}
