// This library comes before glibc in the program's list, so its malloc, calloc, realloc and free
// replace glibc's. Each passes the call on, and notes the block in a search tree. With that, a copy
// that overruns a block from malloc can be reported before it does any damage.
#include "runtime/native/heap.h"

#include "runtime/native/exports.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdbool.h>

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

// The tree allocates too, and that must not be noted. With any other model of thread-local storage,
// reading this flag might itself call malloc.
static _Thread_local bool is_in_tree __attribute__((tls_model("initial-exec")));

// Takes the tree's lock. Returns false, without it, if the tree must be left alone.
static bool lock_tree(void) {
    if (is_in_tree || !atomic_load_explicit(&heap.is_watched, memory_order_relaxed))
        return false;

    pthread_mutex_lock(&heap.lock);
    is_in_tree = true;
    return true;
}

static void unlock_tree(void) {
    is_in_tree = false;
    pthread_mutex_unlock(&heap.lock);
}

// The lock is held across a fork, so that the child gets a tree that no thread is changing.
static void before_fork(void) {
    lock_tree();
}

// Starts to note blocks. Those that were allocated before this stay unknown.
void heap_watch(void) {
    pthread_atfork(before_fork, unlock_tree, unlock_tree);
    atomic_store(&heap.is_watched, true);
}

// Blocks that overlap are equal, so a search finds the block that an address is in.
static int compare_blocks(const void *first, const void *second) {
    const HeapBlock *a = first;
    const HeapBlock *b = second;
    if (a->start + a->size <= b->start)
        return -1;
    return b->start + b->size <= a->start ? 1 : 0;
}

static HeapBlock *find_block(const void *pointer) {
    HeapBlock one_byte = {.start = (uintptr_t)pointer, .size = 1};
    HeapBlock **node = tfind(&one_byte, &heap.tree, compare_blocks);
    return node ? *node : NULL;
}

HeapBlock heap_block_at(const void *pointer) {
    if (!lock_tree())
        return (HeapBlock){0};

    const HeapBlock *found = find_block(pointer);
    HeapBlock block = found ? *found : (HeapBlock){0};
    unlock_tree();
    return block;
}

// A sanitizer has an allocator of its own, which finds such overruns itself.
#ifndef WARPGLASS_SANITIZERS

static void add_block(const void *pointer, size_t size) {
    if (!pointer || !size || !lock_tree())
        return;

    HeapBlock *block = __libc_malloc(sizeof *block);
    if (block) {
        *block = (HeapBlock){.start = (uintptr_t)pointer, .size = size};
        tsearch(block, &heap.tree, compare_blocks);
    }
    unlock_tree();
}

static void remove_block(const void *pointer) {
    if (!pointer || !lock_tree())
        return;

    HeapBlock *block = find_block(pointer);
    if (block)
        tdelete(block, &heap.tree, compare_blocks);
    __libc_free(block);
    unlock_tree();
}

// Each of these has a name of its own in C, and glibc's name for the linker.

EXPORT void *front_malloc(size_t size) __asm__("malloc");
void *front_malloc(size_t size) {
    void *pointer = __libc_malloc(size);
    add_block(pointer, size);
    return pointer;
}

EXPORT void *front_calloc(size_t count, size_t size) __asm__("calloc");
void *front_calloc(size_t count, size_t size) {
    void *pointer = __libc_calloc(count, size);
    add_block(pointer, count * size);
    return pointer;
}

EXPORT void *front_realloc(void *old, size_t size) __asm__("realloc");
void *front_realloc(void *old, size_t size) {
    remove_block(old);
    void *pointer = __libc_realloc(old, size);
    add_block(pointer, size);
    return pointer;
}

EXPORT void front_free(void *pointer) __asm__("free");
void front_free(void *pointer) {
    remove_block(pointer);
    __libc_free(pointer);
}

#endif
