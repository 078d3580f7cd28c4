#include "analysis/backup.h"

#include "base/bits.h"
#include "base/sparse.h"

#include <pthread.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096, PAGE_WORDS = PAGE_BYTES / WORD_BITS };

typedef struct {
    uint8_t bytes[PAGE_BYTES];
    uint64_t set_bits[PAGE_WORDS];
} Page;

typedef struct {
    const SimRegion *region;
    Sparse pages;
} Copy;

struct Backup {
    pthread_mutex_t lock;
    ARRAY(Copy) copies;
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
        sparse_close(&backup->copies.items[i].pages);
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

static void move_bytes(void *kept, void *live, size_t size, Move move) {
    uint8_t between[PAGE_BYTES];
    if (move == SWAP)
        memcpy(between, live, size);
    memcpy(move == SAVE ? kept : live, move == SAVE ? live : kept, size);
    if (move == SWAP)
        memcpy(kept, between, size);
}

static void move_page(Page *page, const SimRegion *region, size_t index, Move move) {
    size_t size = MIN(region->size - index * PAGE_BYTES, (size_t)PAGE_BYTES);
    move_bytes(page->bytes, region->bytes + index * PAGE_BYTES, size, move);
    if (region->set.bits)
        move_bytes(page->set_bits, region->set.bits + index * PAGE_WORDS,
                   DIVIDE_UP(size, WORD_BITS) * sizeof(uint64_t), move);
}

static void save(Copier *copier, const SimRegion *region, size_t index) {
    if (region == copier->last.region && sparse_find(&copier->last.pages, index))
        return;
    Backup *backup = copier->backup;
    pthread_mutex_lock(&backup->lock);
    if (!copy_of(backup, region))
        *ARRAY_PUSH(&backup->copies) = (Copy){region, sparse_open(region->size / PAGE_BYTES)};
    copier->last = *copy_of(backup, region);
    if (!backup->has_failed && !sparse_find(&copier->last.pages, index)) {
        Page *page = malloc(sizeof *page);
        if (page)
            move_page(page, region, index, SAVE);
        backup->has_failed = !sparse_add(&copier->last.pages, index, page);
    }
    pthread_mutex_unlock(&backup->lock);
}

static void before_access(void *context, const SimAccess *access) {
    if (access->op->access == SIM_LOAD)
        return;
    size_t saved = SIZE_MAX;
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_GLOBAL)) {
        size_t first = access->offsets[lane] / PAGE_BYTES,
               last = (access->offsets[lane] + access->op->width - 1) / PAGE_BYTES;
        for (size_t index = first; index <= last; index++)
            if (index != saved || !access->region)
                save(context, sim_access_region(access, lane), saved = index);
    }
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
    return (SimObserver){backup, open_copier, close_copier, .access = before_access};
}

bool backup_is_whole(const Backup *backup) {
    return !backup->has_failed;
}

static void move_pages(const Copy *copy, const SimRegion *region, Move move) {
    Page *page;
    for (size_t index = 0; (page = sparse_next(&copy->pages, &index)); index++)
        move_page(page, region, index, move);
}

void backup_restore_into(const Backup *backup, const SimRegion *region, const SimRegion *copy) {
    move_pages(copy_of(backup, region), copy, RESTORE);
}

void backup_restore(Backup *backup) {
    for (int i = 0; i < backup->copies.count; i++)
        move_pages(&backup->copies.items[i], backup->copies.items[i].region, RESTORE);
}

void backup_swap(Backup *backup) {
    for (int i = 0; i < backup->copies.count; i++)
        move_pages(&backup->copies.items[i], backup->copies.items[i].region, SWAP);
}
