// A backup copies each page of global memory just before a launch first writes to it, so that the
// launch can be undone. Its *rewinder* lets a second launch see memory as the first one found it,
// by swapping each page with its copy when it is first used.
//
// The copies are the pages of a RegionMap. Each holds a page's bytes, and the bits that say which
// of them are *set*, or have been given a value. Most outputs are all zero before a kernel writes
// them, and then their bytes are not kept. A large launch would spend most of its time in malloc,
// so copies are cut from *slabs*, each of which is twice as large as the last.
#include "analysis/backup.h"

#include "analysis/region_map.h"
#include "base/bits.h"

#include <stdlib.h>

enum { FIRST_SLAB_BYTES = 1 << 15, LARGEST_SLAB_BYTES = 1 << 25 };
enum { PAGE_BYTES = 4096, PAGE_WORDS = PAGE_BYTES / WORD_BITS };

typedef struct {
    uint8_t *bytes; // NULL if they are all zero
    uint64_t set_bits[PAGE_WORDS];
    atomic_bool is_swapped; // the rewinder has swapped it with the live page
} SavedPage;

struct Backup {
    RegionMap saved;
    pthread_mutex_t lock; // held while a page is saved or swapped
    ARRAY(uint8_t *) slabs;
    size_t slab_bytes, slab_used; // of the last slab
    bool has_failed;
};

// One page of a region, as it is now.
typedef struct {
    uint8_t *bytes;
    size_t size;        // less than PAGE_BYTES at the region's end
    uint64_t *set_bits; // NULL if the region keeps none
    size_t set_size;    // in bytes
} LivePage;

// The context of either observer, for one core.
typedef struct {
    Backup *backup;
    RegionCache cache;
} PageCopier;

typedef void PageVisit(PageCopier *copier, const SimRegion *region, size_t index);

Backup *backup_open(void) {
    Backup *backup = memory_alloc(1, sizeof *backup);
    region_map_init(&backup->saved, (RegionMapLayout){.span_bytes = PAGE_BYTES});
    pthread_mutex_init(&backup->lock, NULL);
    return backup;
}

void backup_close(Backup *backup) {
    for (int i = 0; i < backup->saved.entries.count; i++)
        sparse_close_keeping_pages(&backup->saved.entries.items[i]->pages);
    region_map_free(&backup->saved);

    for (int i = 0; i < backup->slabs.count; i++)
        free(backup->slabs.items[i]);
    free(backup->slabs.items);
    pthread_mutex_destroy(&backup->lock);
    free(backup);
}

bool backup_is_whole(const Backup *backup) {
    return !backup->has_failed;
}

bool backup_has(const Backup *backup, const SimRegion *region) {
    return region_map_find(&backup->saved, region);
}

// Returns false if there is no memory for the slab, and from then on the backup has failed.
static bool add_slab(Backup *backup) {
    size_t bytes =
        CLAMP(2 * backup->slab_bytes, (size_t)FIRST_SLAB_BYTES, (size_t)LARGEST_SLAB_BYTES);
    uint8_t *slab = backup->has_failed ? NULL : calloc(1, bytes);
    if (!slab) {
        backup->has_failed = true;
        return false;
    }

    memory_expect_full_use(slab, bytes);
    *ARRAY_PUSH(&backup->slabs) = slab;
    backup->slab_bytes = bytes;
    backup->slab_used = 0;
    return true;
}

// Returns zeroed bytes, or NULL if there is no memory for them.
static void *cut_from_slab(Backup *backup, size_t size) {
    if (size > backup->slab_bytes - backup->slab_used && !add_slab(backup))
        return NULL;
    uint8_t *bytes = backup->slabs.items[backup->slabs.count - 1] + backup->slab_used;
    backup->slab_used += size;
    return bytes;
}

static LivePage live_page(const SimRegion *region, size_t index) {
    size_t size = MIN(region->size - index * PAGE_BYTES, (size_t)PAGE_BYTES);
    return (LivePage){
        .bytes = region->bytes + index * PAGE_BYTES,
        .size = size,
        .set_bits = region->set.bits ? region->set.bits + index * PAGE_WORDS : NULL,
        .set_size = DIVIDE_UP(size, WORD_BITS) * sizeof(uint64_t),
    };
}

// Gives a saved page room for the live page's bytes, unless it has room or they are all zero.
// Returns false if there is no memory for that.
static bool make_room(Backup *backup, SavedPage *saved, LivePage live) {
    static const uint8_t zeros[PAGE_BYTES];
    if (saved->bytes || memcmp(live.bytes, zeros, live.size) == 0)
        return true;
    saved->bytes = cut_from_slab(backup, PAGE_BYTES);
    return saved->bytes;
}

// Returns a copy of a page, or NULL if there is no memory for one.
static SavedPage *copy_page(Backup *backup, LivePage live) {
    SavedPage *saved = cut_from_slab(backup, sizeof *saved);
    if (!saved || !make_room(backup, saved, live))
        return NULL;

    if (saved->bytes)
        memcpy(saved->bytes, live.bytes, live.size);
    if (live.set_bits)
        memcpy(saved->set_bits, live.set_bits, live.set_size);
    return saved;
}

static void restore_page(const SavedPage *saved, LivePage live) {
    if (saved->bytes)
        memcpy(live.bytes, saved->bytes, live.size);
    else
        memset(live.bytes, 0, live.size);
    if (live.set_bits)
        memcpy(live.set_bits, saved->set_bits, live.set_size);
}

// Swaps up to a page of bytes, by three whole copies.
static void swap_bytes(void *a, void *b, size_t size) {
    uint8_t spare[PAGE_BYTES];
    memcpy(spare, a, size);
    memcpy(a, b, size);
    memcpy(b, spare, size);
}

static void swap_page(Backup *backup, SavedPage *saved, LivePage live) {
    if (!make_room(backup, saved, live))
        return;

    if (saved->bytes)
        swap_bytes(saved->bytes, live.bytes, live.size);
    if (live.set_bits)
        swap_bytes(saved->set_bits, live.set_bits, live.set_size);
    atomic_store(&saved->is_swapped, true);
}

// Saves a page, unless some core has done so already.
static void save_once(PageCopier *copier, const SimRegion *region, size_t index) {
    const Sparse *pages = &region_cache_get(&copier->cache, region)->pages;
    if (sparse_find(pages, index))
        return;

    Backup *backup = copier->backup;
    pthread_mutex_lock(&backup->lock);
    if (!backup->has_failed && !sparse_find(pages, index)) {
        SavedPage *saved = copy_page(backup, live_page(region, index));
        if (saved)
            sparse_add(pages, index, saved);
    }
    pthread_mutex_unlock(&backup->lock);
}

// Swaps a page with its copy, unless it has none or some core has done so already.
static void swap_once(PageCopier *copier, const SimRegion *region, size_t index) {
    Backup *backup = copier->backup;
    const RegionEntry *entry = region_map_find(&backup->saved, region);
    SavedPage *saved = entry ? sparse_find(&entry->pages, index) : NULL;
    if (!saved || atomic_load(&saved->is_swapped))
        return;

    pthread_mutex_lock(&backup->lock);
    if (!atomic_load(&saved->is_swapped))
        swap_page(backup, saved, live_page(region, index));
    pthread_mutex_unlock(&backup->lock);
}

// Visits each page of global memory that an access uses, perhaps more than once.
static inline void visit_pages(PageCopier *copier, const SimAccess *access, PageVisit *visit) {
    SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    const SimPattern *pattern = access->pattern;

    // Lanes that lie close together use only the pages of their first and last bytes.
    if (lanes && pattern && pattern->span <= PAGE_BYTES) {
        uint32_t offset = access->offsets[pattern->lowest];
        size_t last = (offset + pattern->span - 1) / PAGE_BYTES;
        for (size_t index = offset / PAGE_BYTES; index <= last; index++)
            visit(copier, access->region, index);
        return;
    }

    size_t visited = SIZE_MAX;
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        size_t last = (run.offset + run.size - 1) / PAGE_BYTES;
        for (size_t index = run.offset / PAGE_BYTES; index <= last; index++) {
            if (index != visited || !access->region)
                visit(copier, run.region, index);
            visited = index;
        }
    }
}

static void save_before_write(void *context, const SimAccess *access) {
    if (access->op->access != SIM_LOAD)
        visit_pages(context, access, save_once);
}

static void swap_before_access(void *context, const SimAccess *access) {
    visit_pages(context, access, swap_once);
}

static void *open_copier(void *self, const SimBlock *block) {
    (void)block;
    Backup *backup = self;
    PageCopier *copier = memory_alloc(1, sizeof *copier);
    copier->backup = backup;
    copier->cache.map = &backup->saved;
    return copier;
}

static void close_copier(void *self, void *context) {
    (void)self;
    free(context);
}

SimObserver backup_observer(Backup *backup) {
    return (SimObserver){
        .self = backup,
        .open = open_copier,
        .close = close_copier,
        .access = save_before_write,
        .ignores = sim_writes_no_global,
    };
}

SimObserver backup_rewinder(Backup *backup) {
    return (SimObserver){
        .self = backup,
        .open = open_copier,
        .close = close_copier,
        .access = swap_before_access,
        .ignores = sim_stays_in_block,
    };
}

void backup_rewind_region(Backup *backup, const SimRegion *region) {
    const RegionEntry *entry = region ? region_map_find(&backup->saved, region) : NULL;
    for (size_t index = 0; entry; index++) {
        SavedPage *saved = sparse_next(&entry->pages, &index);
        if (!saved)
            return;
        swap_page(backup, saved, live_page(region, index));
    }
}

typedef enum { ALL_PAGES, SWAPPED_PAGES } RestoredPages;

// Writes the saved pages of one region into `target`.
static void restore_region(const RegionEntry *entry, const SimRegion *target, RestoredPages which) {
    for (size_t index = 0;; index++) {
        const SavedPage *saved = sparse_next(&entry->pages, &index);
        if (!saved)
            return;
        if (which == ALL_PAGES || atomic_load(&saved->is_swapped))
            restore_page(saved, live_page(target, index));
    }
}

static void restore_all_regions(const Backup *backup, RestoredPages which) {
    for (int i = 0; i < backup->saved.entries.count; i++) {
        const RegionEntry *entry = backup->saved.entries.items[i];
        restore_region(entry, entry->region, which);
    }
}

void backup_restore(Backup *backup) {
    restore_all_regions(backup, ALL_PAGES);
}

// Undoes the writes to `region`, but in `copy`, which is a duplicate of it.
void backup_restore_into(const Backup *backup, const SimRegion *region, const SimRegion *copy) {
    restore_region(region_map_find(&backup->saved, region), copy, ALL_PAGES);
}

// The copy of a swapped page has what the first launch left there, so this brings that back.
void backup_undo_rewinding(Backup *backup) {
    restore_all_regions(backup, SWAPPED_PAGES);
}
