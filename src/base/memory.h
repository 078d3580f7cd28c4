// The program's own small allocations: zeroed blocks, arenas and growing arrays.
// These abort when memory runs out. Anything whose size the user chooses is allocated by a
// device instead, which reports it as an error.
#pragma once

#include <stddef.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(MIN(value, high), low)
#define DIVIDE_UP(value, unit) (((value) + (unit)-1) / (unit))
#define ROUND_UP(value, unit) (DIVIDE_UP(value, unit) * (unit))

// Returns a zeroed block for `count` items of `size` bytes. The caller frees it.
__attribute__((returns_nonnull)) void *memory_alloc(size_t count, size_t size);

// Returns a zeroed block that is aligned to the CPU's cache line, of which `size` must be a
// multiple. The caller frees it.
__attribute__((returns_nonnull)) void *memory_alloc_aligned(size_t size);
void *memory_reserve_aligned(size_t size); // the same, but its bytes are not cleared

// Tells the system that most of a large block will be used, so that it may give it huge pages.
void memory_expect_full_use(void *block, size_t size);

// Returns a string of any length, as printf would print it. The caller frees it.
__attribute__((format(printf, 1, 2), returns_nonnull)) char *memory_format(const char *format, ...);

// Exchanges the contents of two blocks of one size.
void memory_swap(void *a, void *b, size_t size);

// An arena holds many allocations, which are all freed at once. It is empty when zeroed.
typedef struct {
    struct ArenaChunk *chunk;
} Arena;

// Returns zeroed bytes, aligned for any type.
__attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(Arena *arena, const void *bytes, size_t size);

// Copies `length` bytes of text, and puts a zero byte after them.
__attribute__((returns_nonnull)) char *arena_string(Arena *arena, const char *text, size_t length);

void arena_free(Arena *arena);

// A growing array. It is empty when zeroed, and its owner frees `items`.
#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        int count, capacity;                                                                       \
    }

// Appends a zeroed item and gives its address, which lasts until the next push.
#define ARRAY_PUSH(array)                                                                          \
    ((array)->items = memory_push((array)->items, (array)->count, &(array)->capacity,              \
                                  sizeof(__typeof__(*(array)->items))),                            \
     &(array)->items[(array)->count++])

// Doubles the capacity of an array of items of `size` bytes, and returns where they now are.
__attribute__((returns_nonnull)) void *memory_grow(void *items, int *capacity, size_t size);

// Does the work of ARRAY_PUSH: makes room for item number `count` and zeroes it. Returns where the
// items now are.
static inline void *memory_push(void *items, int count, int *capacity, size_t size) {
    if (!items || count == *capacity)
        items = memory_grow(items, capacity, size);
    memset((char *)items + (size_t)count * size, 0, size);
    return items;
}
