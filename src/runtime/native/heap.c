// This library comes before glibc in the program's list, so its malloc, calloc, realloc and free
// replace glibc's. Each passes the call on, and notes the block in a search tree. With that, a copy
// that overruns a block from malloc can be reported before it does any damage.
//
// The *guard* can protect only whole pages. So in a program that registers memory with CUDA, each
// block gets pages of its own.
#include "runtime/native/heap.h"

#include "base/memory.h"
#include "runtime/native/interposing.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *pointer);
// NOLINTEND(bugprone-reserved-identifier)

// Beyond this many blocks at a time, pages of their own would waste too much.
enum { MOST_BLOCKS_WITH_OWN_PAGES = 8192 };

// glibc keeps its lists in this much of the start of a block that is free.
enum { FREE_LIST_BYTES = 32 };

// The allocator's calls have no argument for these.
static struct {
    pthread_mutex_t lock;
    atomic_bool is_watched;
    atomic_int own_pages_left; // how many more blocks may have them
    void *tree;                // of HeapBlocks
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
    if (interposing_is_imported("cudaHostRegister"))
        heap.own_pages_left = MOST_BLOCKS_WITH_OWN_PAGES;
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

static void add_block(const void *pointer, size_t size, bool has_own_pages) {
    if (!pointer || !size || !lock_tree())
        return;

    HeapBlock *block = __libc_malloc(sizeof *block);
    if (block) {
        *block =
            (HeapBlock){.start = (uintptr_t)pointer, .size = size, .has_own_pages = has_own_pages};
        tsearch(block, &heap.tree, compare_blocks);
        heap.own_pages_left -= has_own_pages;
    }
    unlock_tree();
}

// A protected page must not fault inside glibc's allocator, since the handler allocates too. So the
// bytes that glibc is about to write are touched first.
static void touch_start(volatile char *block) {
    for (int i = 0; i < FREE_LIST_BYTES; i++)
        block[i] = block[i];
}

static void remove_block(void *pointer) {
    if (!pointer || !lock_tree())
        return;

    HeapBlock *block = find_block(pointer);
    bool had_own_pages = block && block->has_own_pages;
    if (block)
        tdelete(block, &heap.tree, compare_blocks);
    __libc_free(block);
    heap.own_pages_left += had_own_pages;
    unlock_tree();

    if (had_own_pages)
        touch_start(pointer);
}

// Returns a block with pages of its own, or NULL if the code at `caller` is to get a usual one.
static void *allocate_own_pages(size_t size, const void *caller) {
    if (heap.own_pages_left <= 0 || is_in_tree || interposing_is_own_code(as_address(caller)))
        return NULL;
    if (size == 0 || size > UINT32_MAX) // no buffer is as large as that
        return NULL;

    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    void *pointer = __libc_memalign(page, ROUND_UP(size, page));
    add_block(pointer, size, true);
    return pointer;
}

// The simulator's own blocks are left out. They are many, and the program never copies to them.
static void *add_usual_block(void *pointer, size_t size, const void *caller) {
    if (!interposing_is_own_code(as_address(caller)))
        add_block(pointer, size, false);
    return pointer;
}

// Each of these has a name of its own in C, and glibc's name for the linker.

EXPORT void *front_malloc(size_t size) __asm__("malloc");
void *front_malloc(size_t size) {
    void *pointer = allocate_own_pages(size, __builtin_return_address(0));
    if (pointer)
        return pointer;

    return add_usual_block(__libc_malloc(size), size, __builtin_return_address(0));
}

EXPORT void *front_calloc(size_t count, size_t size) __asm__("calloc");
void *front_calloc(size_t count, size_t size) {
    size_t bytes = MAX(count, size) <= UINT32_MAX ? count * size : 0; // which can't overflow
    void *pointer = allocate_own_pages(bytes, __builtin_return_address(0));
    if (pointer)
        return memset(pointer, 0, bytes);

    return add_usual_block(__libc_calloc(count, size), count * size, __builtin_return_address(0));
}

EXPORT void *front_realloc(void *old, size_t size) __asm__("realloc");
void *front_realloc(void *old, size_t size) {
    remove_block(old);
    return add_usual_block(__libc_realloc(old, size), size, __builtin_return_address(0));
}

EXPORT void front_free(void *pointer) __asm__("free");
void front_free(void *pointer) {
    remove_block(pointer);
    __libc_free(pointer);
}

#endif
