#include "analysis/backup.h"

#include "base/bits.h"
#include "base/sparse.h"

#include <pthread.h>
#include <stdlib.h>

enum { FIRST_SLAB_BYTES = 1 << 15, LARGEST_SLAB_BYTES = 1 << 25 };
enum { PAGE_BYTES = 4096, PAGE_WORDS = PAGE_BYTES / WORD_BITS };

typedef struct {
    uint8_t *bytes; // NULL if they are all zero, as most are before a kernel writes them
    uint64_t set_bits[PAGE_WORDS];
    atomic_bool is_swapped;
} Page;

typedef struct {
    const SimRegion *region;
    Sparse pages;
} Copy;

struct Backup {
    pthread_mutex_t lock;
    ARRAY(Copy) copies;
    ARRAY(uint8_t *) slabs; // the pages and their bytes are cut from these
    size_t slab_bytes, slab_used;
    bool has_failed;
};

// The observer's context for one core. It remembers the last region written, so that the lock is
// seldom taken.
typedef struct {
    Backup *backup;
    Copy last;
} Copier;

typedef enum { SAVE, RESTORE, SWAP } Move;

Backup *backup_open(void) {
    Backup *backup = memory_alloc(1, sizeof *backup);
    pthread_mutex_init(&backup->lock, NULL);
    return backup;
}

void backup_close(Backup *backup) {
    for (int i = 0; i < backup->copies.count; i++)
        sparse_close_table(&backup->copies.items[i].pages);
    for (int i = 0; i < backup->slabs.count; i++)
        free(backup->slabs.items[i]);
    free(backup->slabs.items);
    free(backup->copies.items);
    pthread_mutex_destroy(&backup->lock);
    free(backup);
}

static const Copy *copy_of(const Backup *backup, const SimRegion *region) {
    for (int i = 0; i < backup->copies.count; i++)
        if (backup->copies.items[i].region == region)
            return &backup->copies.items[i];
    return NULL;
}

bool backup_has(const Backup *backup, const SimRegion *region) {
    return copy_of(backup, region);
}

// Returns zeroed bytes, or NULL. A large launch would spend most of its time in malloc.
static void *cut_bytes(Backup *backup, size_t size) {
    if (size > backup->slab_bytes - backup->slab_used) {
        size_t bytes =
            CLAMP(2 * backup->slab_bytes, (size_t)FIRST_SLAB_BYTES, (size_t)LARGEST_SLAB_BYTES);
        uint8_t *slab = calloc(1, bytes);
        if ((backup->has_failed |= !slab)) {
            free(slab);
            return NULL;
        }
        memory_expect_full_use(slab, bytes);
        *ARRAY_PUSH(&backup->slabs) = slab;
        backup->slab_bytes = bytes;
        backup->slab_used = 0;
    }
    return backup->slabs.items[backup->slabs.count - 1] + (backup->slab_used += size) - size;
}

static void move_bytes(void *kept, void *live, size_t size, Move move) {
    uint8_t between[PAGE_BYTES];
    if (move == SWAP)
        memcpy(between, live, size);
    memcpy(move == SAVE ? kept : live, move == SAVE ? live : kept, size);
    if (move == SWAP)
        memcpy(kept, between, size);
}

// `backup` may be NULL for RESTORE. Returns false if there is no memory for the bytes.
static bool move_page(Backup *backup, Page *page, const SimRegion *region, size_t index,
                      Move move) {
    static const uint8_t zeros[PAGE_BYTES];
    size_t size = MIN(region->size - index * PAGE_BYTES, (size_t)PAGE_BYTES);
    uint8_t *live = region->bytes + index * PAGE_BYTES;
    if (!page->bytes && move != RESTORE && memcmp(live, zeros, size) != 0 &&
        !(page->bytes = cut_bytes(backup, PAGE_BYTES)))
        return false;
    if (page->bytes)
        move_bytes(page->bytes, live, size, move);
    else if (move == RESTORE)
        memset(live, 0, size);
    if (region->set.bits)
        move_bytes(page->set_bits, region->set.bits + index * PAGE_WORDS,
                   DIVIDE_UP(size, WORD_BITS) * sizeof(uint64_t), move);
    return true;
}

static void save(Copier *copier, const SimRegion *region, size_t index) {
    if (region == copier->last.region && sparse_find(&copier->last.pages, index))
        return;
    Backup *backup = copier->backup;
    pthread_mutex_lock(&backup->lock);
    if (!copy_of(backup, region))
        *ARRAY_PUSH(&backup->copies) =
            (Copy){.region = region, .pages = sparse_open(region->size / PAGE_BYTES)};
    copier->last = *copy_of(backup, region);
    if (!backup->has_failed && !sparse_find(&copier->last.pages, index)) {
        Page *page = cut_bytes(backup, sizeof *page);
        if (page && move_page(backup, page, region, index, SAVE))
            sparse_add(&copier->last.pages, index, page);
    }
    pthread_mutex_unlock(&backup->lock);
}

// Swaps a page with its copy, unless it has none or has been swapped already.
static void swap(Copier *copier, const SimRegion *region, size_t index) {
    Backup *backup = copier->backup;
    const Copy *copy = copy_of(backup, region);
    Page *page = copy ? sparse_find(&copy->pages, index) : NULL;
    if (!page || atomic_load(&page->is_swapped))
        return;
    pthread_mutex_lock(&backup->lock);
    if (!atomic_load(&page->is_swapped) && move_page(backup, page, region, index, SWAP))
        atomic_store(&page->is_swapped, true);
    pthread_mutex_unlock(&backup->lock);
}

static inline void visit_pages(Copier *copier, const SimAccess *access,
                               void (*visit)(Copier *, const SimRegion *, size_t)) {
    size_t last = SIZE_MAX;
    for (SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_GLOBAL); lanes;) {
        SimRun run = sim_access_take_run(access, &lanes);
        if (access->pattern && access->pattern->span <= PAGE_BYTES) { // one range covers all lanes
            run = (SimRun){.region = access->region,
                           .offset = access->offsets[access->pattern->lowest],
                           .size = access->pattern->span};
            lanes = 0;
        }
        for (size_t index = run.offset / PAGE_BYTES;
             index <= (run.offset + run.size - 1) / PAGE_BYTES; index++)
            if (index != last || !access->region)
                visit(copier, run.region, last = index);
    }
}

static void save_before_write(void *context, const SimAccess *access) {
    if (access->op->access != SIM_LOAD)
        visit_pages(context, access, save);
}

static void swap_before_access(void *context, const SimAccess *access) {
    visit_pages(context, access, swap);
}

static void *open_copier(void *self, const SimBlock *block) {
    (void)block;
    Copier *copier = memory_alloc(1, sizeof *copier);
    copier->backup = self;
    return copier;
}

static void close_copier(void *self, void *context) {
    (void)self;
    free(context);
}

SimObserver backup_observer(Backup *backup) {
    return (SimObserver){.self = backup,
                         .open = open_copier,
                         .close = close_copier,
                         .access = save_before_write,
                         .ignores = sim_writes_no_global};
}

bool backup_is_whole(const Backup *backup) {
    return !backup->has_failed;
}

static void restore_pages(const Copy *copy, const SimRegion *region, bool only_swapped) {
    Page *page;
    for (size_t index = 0; (page = sparse_next(&copy->pages, &index)); index++)
        if (!only_swapped || atomic_load(&page->is_swapped))
            move_page(NULL, page, region, index, RESTORE);
}

void backup_restore_into(const Backup *backup, const SimRegion *region, const SimRegion *copy) {
    restore_pages(copy_of(backup, region), copy, false);
}

void backup_restore(Backup *backup) {
    for (int i = 0; i < backup->copies.count; i++)
        restore_pages(&backup->copies.items[i], backup->copies.items[i].region, false);
}

SimObserver backup_rewinder(Backup *backup) {
    return (SimObserver){.self = backup,
                         .open = open_copier,
                         .close = close_copier,
                         .access = swap_before_access,
                         .ignores = sim_stays_in_block};
}

void backup_undo_rewinding(Backup *backup) {
    for (int i = 0; i < backup->copies.count; i++)
        restore_pages(&backup->copies.items[i], backup->copies.items[i].region, true);
}
