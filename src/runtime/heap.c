#include "runtime/heap.h"

#include "runtime/runtime.h"

#include <search.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void __libc_free(void *pointer);
// NOLINTEND(bugprone-reserved-identifier)

// The allocator's calls have no argument for these.
static struct {
    pthread_mutex_t lock;
    atomic_bool is_watched;
    void *tree; // of HeapBlocks
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

// The tree allocates too, and that must not be recorded.
static _Thread_local bool is_in_tree __attribute__((tls_model("initial-exec")));

static bool enter(void) {
    if (is_in_tree || !atomic_load_explicit(&heap.is_watched, memory_order_relaxed))
        return false;
    pthread_mutex_lock(&heap.lock);
    return is_in_tree = true;
}

static void leave(void) {
    is_in_tree = false;
    pthread_mutex_unlock(&heap.lock);
}

static void before_fork(void) {
    enter();
}

void heap_watch(void) {
    pthread_atfork(before_fork, leave, leave);
    atomic_store(&heap.is_watched, true);
}

// Blocks that overlap are equal, so a search finds the block that an address is in.
static int compare_blocks(const void *a, const void *b) {
    const HeapBlock *x = a;
    const HeapBlock *y = b;
    return x->start + x->size <= y->start ? -1 : y->start + y->size <= x->start;
}

static HeapBlock *find(const void *pointer) {
    HeapBlock **node =
        tfind(&(HeapBlock){.start = (uintptr_t)pointer, .size = 1}, &heap.tree, compare_blocks);
    return node ? *node : NULL;
}

HeapBlock heap_block_at(const void *pointer) {
    if (!enter())
        return (HeapBlock){0};
    const HeapBlock *found = find(pointer);
    HeapBlock block = found ? *found : (HeapBlock){0};
    leave();
    return block;
}

// A sanitizer has an allocator of its own, which finds such overruns itself.
#ifndef WARPGLASS_SANITIZERS
static void *record(void *pointer, size_t size) {
    if (!pointer || !size || !enter())
        return pointer;
    HeapBlock *block = __libc_malloc(sizeof *block);
    if (block) {
        *block = (HeapBlock){.start = (uintptr_t)pointer, .size = size};
        tsearch(block, &heap.tree, compare_blocks);
    }
    leave();
    return pointer;
}

static void *forget(void *pointer) {
    if (!pointer || !enter())
        return pointer;
    HeapBlock *block = find(pointer);
    if (block)
        tdelete(block, &heap.tree, compare_blocks);
    __libc_free(block);
    leave();
    return pointer;
}

EXPORT void *front_malloc(size_t size) __asm__("malloc");
void *front_malloc(size_t size) {
    return record(__libc_malloc(size), size);
}

EXPORT void *front_calloc(size_t count, size_t size) __asm__("calloc");
void *front_calloc(size_t count, size_t size) {
    return record(__libc_calloc(count, size), count * size);
}

EXPORT void *front_realloc(void *old, size_t size) __asm__("realloc");
void *front_realloc(void *old, size_t size) {
    return record(__libc_realloc(forget(old), size), size);
}

EXPORT void front_free(void *pointer) __asm__("free");
void front_free(void *pointer) {
    __libc_free(forget(pointer));
}
#endif
