// Within a block, each granule has a tag that says who has used it since the last barrier. Between
// blocks, each granule has a bit for "read" and one for "written", which a block sets as it ends.
#include "analysis/hazards/screen.h"

#include "analysis/hazards/shadow.h"
#include "base/bits.h"

#include <stdlib.h>
#include <string.h>

// From the top, a tag has the barrier interval, the thread, and a bit that is set by a write. All
// atomics count as writes by one more thread, so they do not conflict with each other.
typedef int32_t Tag;
enum {
    WROTE = 1,
    NEXT_THREAD = 2,
    NEXT_INTERVAL = 4096,
    LAST_INTERVAL = INT32_MAX - NEXT_INTERVAL
};
enum { MANY_READERS = SIM_MOST_BLOCK_THREADS * NEXT_THREAD, ATOMICS = MANY_READERS + NEXT_THREAD };

enum { CHUNK_GRANULES = 32, PAGE_CHUNKS = 512, KNOWN_ARRAYS = 8, FIRST_SLOTS = 256 };

// How a global array is used. It needs watching once it is stored to, or is used in two ways.
typedef struct {
    const SimRegion *region;
    unsigned kinds; // a bit for each SimAccessKind
    Sparse marks;   // by chunk: its read granules, and above those its written ones
} Array;

struct Screen {
    const SimKernel *linked;
    int bits;       // log2 of a granule's size
    bool *is_quiet; // by operation: a load that can't share a barrier interval with a shared write
    pthread_mutex_t lock;
    ARRAY(Array *) arrays;
    atomic_bool abandon, is_suspect;
};

// The tags of a part of a global array that the running block has used.
typedef struct {
    Tag tags[CHUNK_GRANULES];
    const Array *array;
    uint32_t index, slot;
    uint64_t marks;
} Chunk;

typedef struct {
    Screen *screen;
    const SimOp *ops;
    Tag interval;
    Tag *shared;
    size_t shared_granules;
    struct {
        const SimRegion *region;
        unsigned kinds;
        const Array *watched;
    } known[KNOWN_ARRAYS];
    ARRAY(Chunk) chunks; // those past `count` keep their tags, which belong to past intervals
    int *slots;          // a hash table of indices into `chunks`, plus 1
    uint32_t slot_count;
} Screener;

static bool may_be_shared(const SimOp *op) {
    return op->access && (op->space == PTX_SPACE_SHARED || op->space == PTX_SPACE_GENERIC);
}

// Lists the operations that a thread can reach from `start` without passing a barrier.
static int list_interval(const SimKernel *linked, uint32_t start, uint32_t *list, uint32_t *seen) {
    int count = 0;
    list[count++] = start;
    for (int i = 0; i < count; i++) {
        const SimOp *op = &linked->ops.items[list[i]];
        bool stops =
            op->guard.bank != SIM_BANK_REGISTERS &&
            (op->control == SIM_JUMP || op->control == SIM_EXIT || op->control == SIM_BARRIER);
        uint32_t successors[] = {op->control == SIM_JUMP ? op->target : start,
                                 stops ? start : list[i] + 1};
        seen[start] = start + 1;
        for (int j = 0; j < 2; j++)
            if (successors[j] < (uint32_t)linked->ops.count && seen[successors[j]] != start + 1)
                seen[list[count++] = successors[j]] = start + 1;
    }
    return count;
}

// This holds as long as all of a block's threads wait at the same barrier, which is checked.
static bool *find_quiet_loads(const SimKernel *linked) {
    const SimOp *ops = linked->ops.items;
    size_t count = (size_t)linked->ops.count;
    bool *is_quiet = memory_alloc(count, sizeof *is_quiet);
    if (linked->entry != 0) // functions come before the kernel, and calls are not followed
        return is_quiet;
    uint32_t *list = memory_alloc(count, sizeof *list);
    uint32_t *seen = memory_alloc(count, sizeof *seen);
    memset(is_quiet, true, count);
    for (uint32_t start = 0; start < count; start++) {
        int length = start == 0 || ops[start - 1].control == SIM_BARRIER
                         ? list_interval(linked, start, list, seen)
                         : 0;
        bool writes = false;
        for (int i = 0; i < length; i++)
            writes |= may_be_shared(&ops[list[i]]) && ops[list[i]].access != SIM_LOAD;
        for (int i = 0; i < length; i++)
            is_quiet[list[i]] &= !writes;
    }
    free(list);
    free(seen);
    return is_quiet;
}

Screen *screen_open(const SimKernel *linked) {
    Screen *screen = memory_alloc(1, sizeof *screen);
    screen->linked = linked;
    screen->bits = shadow_granule_bits(linked);
    screen->is_quiet = find_quiet_loads(linked);
    pthread_mutex_init(&screen->lock, NULL);
    return screen;
}

void screen_close(Screen *screen) {
    if (!screen)
        return;
    for (int i = 0; i < screen->arrays.count; i++) {
        sparse_close(&screen->arrays.items[i]->marks);
        free(screen->arrays.items[i]);
    }
    free(screen->arrays.items);
    free(screen->is_quiet);
    pthread_mutex_destroy(&screen->lock);
    free(screen);
}

static void suspect(Screen *screen) {
    atomic_store(&screen->is_suspect, true);
    atomic_store(&screen->abandon, true);
}

typedef Tag FourTags __attribute__((vector_size(16), aligned(4)));

// Gives granules the tags `own`, `own` + `step` and so on. Returns whether any was in conflict.
static inline bool tag_granules(Tag *tags, int count, Tag own, Tag step) {
    Tag interval = own & -NEXT_INTERVAL;
    Tag writes = -(own & WROTE);
    FourTags owns = {own, own + step, own + 2 * step, own + 3 * step};
    FourTags conflicts = {0};
    int i = 0;
    for (; i + 4 <= count; i += 4, owns += 4 * step) {
        FourTags old = *(FourTags *)(tags + i);
        FourTags is_current = old >= interval;
        FourTags is_other = is_current & ((old ^ owns) > WROTE);
        conflicts |= is_other & (old | writes);
        *(FourTags *)(tags + i) =
            (is_other & (interval | MANY_READERS)) | (~is_other & (owns | (is_current & old)));
    }
    Tag conflict = conflicts[0] | conflicts[1] | conflicts[2] | conflicts[3];
    for (own = owns[0]; i < count; i++, own += step) {
        Tag old = tags[i] >= interval ? tags[i] : own;
        bool is_other = (old ^ own) > WROTE;
        conflict |= is_other ? old | writes : 0;
        tags[i] = is_other ? interval | MANY_READERS : own | old;
    }
    return conflict & WROTE;
}

static bool is_watched(unsigned kinds) {
    return kinds & 1U << SIM_STORE || kinds & (kinds - 1);
}

// Notes a new kind of use of an array, for all cores.
static const Array *note_use(Screen *screen, const SimRegion *region, unsigned kind) {
    pthread_mutex_lock(&screen->lock);
    Array *array = NULL;
    for (int i = 0; i < screen->arrays.count; i++)
        array = screen->arrays.items[i]->region == region ? screen->arrays.items[i] : array;
    if (!array)
        *ARRAY_PUSH(&screen->arrays) = array = memory_alloc(1, sizeof *array);
    array->region = region;
    if (array->kinds && !is_watched(array->kinds) && is_watched(array->kinds | kind))
        atomic_store(&screen->abandon, true);
    array->kinds |= kind;
    bool watches = is_watched(array->kinds);
    if (watches && !array->marks.tables)
        array->marks = sparse_open((((size_t)region->offset + region->size) >> screen->bits) /
                                   CHUNK_GRANULES / PAGE_CHUNKS);
    pthread_mutex_unlock(&screen->lock);
    return watches ? array : NULL;
}

// Returns NULL if the array needs no watching.
static inline const Array *watched_array(Screener *screener, const SimRegion *region,
                                         SimAccessKind access) {
    size_t at = (uintptr_t)region / sizeof *region % KNOWN_ARRAYS;
    if (screener->known[at].region != region)
        screener->known[at].kinds = 0;
    if (!(screener->known[at].kinds >> access & 1)) {
        screener->known[at].region = region;
        screener->known[at].kinds |= 1U << access;
        screener->known[at].watched = note_use(screener->screen, region, 1U << access);
    }
    return screener->known[at].watched;
}

static inline int *slot_of(const Screener *screener, const Array *array, uint32_t index) {
    uint32_t at = (uint32_t)((index + (uint64_t)(uintptr_t)array) * 0x9E3779B97F4A7C15U >> 32);
    for (;; at++) {
        int *slot = &screener->slots[at & (screener->slot_count - 1)];
        if (!*slot || (screener->chunks.items[*slot - 1].index == index &&
                       screener->chunks.items[*slot - 1].array == array))
            return slot;
    }
}

static void grow_chunks(Screener *screener) {
    screener->slot_count = MAX(2 * screener->slot_count, (uint32_t)FIRST_SLOTS);
    screener->chunks.capacity = (int)screener->slot_count / 2;
    Chunk *chunks = memory_alloc((size_t)screener->chunks.capacity, sizeof *chunks);
    if (screener->chunks.count)
        memcpy(chunks, screener->chunks.items, (size_t)screener->chunks.count * sizeof *chunks);
    free(screener->chunks.items);
    free(screener->slots);
    screener->chunks.items = chunks;
    screener->slots = memory_alloc(screener->slot_count, sizeof *screener->slots);
    for (int i = 0; i < screener->chunks.count; i++) {
        int *slot = slot_of(screener, chunks[i].array, chunks[i].index);
        *slot = i + 1;
        chunks[i].slot = (uint32_t)(slot - screener->slots);
    }
}

static inline Chunk *chunk_of(Screener *screener, const Array *array, uint32_t index) {
    if (screener->chunks.count == screener->chunks.capacity)
        grow_chunks(screener);
    int *slot = slot_of(screener, array, index);
    if (*slot)
        return &screener->chunks.items[*slot - 1];
    Chunk *chunk = &screener->chunks.items[screener->chunks.count];
    *slot = ++screener->chunks.count;
    chunk->array = array;
    chunk->index = index;
    chunk->slot = (uint32_t)(slot - screener->slots);
    chunk->marks = 0;
    return chunk;
}

// `array` is NULL for shared memory.
static inline bool tag_range(Screener *screener, const Array *array, size_t first, int count,
                             Tag own, Tag step) {
    if (!array)
        return tag_granules(screener->shared + first, count, own, step);
    bool has_conflict = false;
    for (int taken; count; first += (size_t)taken, count -= taken, own += taken * step) {
        int at = (int)(first % CHUNK_GRANULES);
        taken = MIN(count, CHUNK_GRANULES - at);
        Chunk *chunk = chunk_of(screener, array, (uint32_t)(first / CHUNK_GRANULES));
        chunk->marks |= bits_low((uint64_t)taken) << (at + (own & WROTE) * CHUNK_GRANULES);
        has_conflict |= tag_granules(chunk->tags + at, taken, own, step);
    }
    return has_conflict;
}

static void tag_lanes(Screener *screener, const SimAccess *access, SimLanes lanes) {
    const SimOp *op = access->op;
    int bits = screener->screen->bits;
    int each = (int)MAX(op->width >> bits, 1);
    Tag step = op->access == SIM_ATOMIC ? 0 : NEXT_THREAD;
    Tag of_lane_0 = screener->interval + (op->access != SIM_LOAD) +
                    (step ? access->warp->index * WARP_SIZE * step : ATOMICS);
    bool has_conflict = false;
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        bool is_global = run.region->space == PTX_SPACE_GLOBAL;
        const Array *array = is_global ? watched_array(screener, run.region, op->access) : NULL;
        size_t start = (size_t)run.region->offset + run.offset;
        Tag own = of_lane_0 + run.lane * step;
        if (is_global && !array)
            continue;
        if (op->width == 1U << bits)
            has_conflict |= tag_range(screener, array, start >> bits, run.count, own, step);
        else
            for (int i = 0; i < run.count; i++, start += op->width)
                has_conflict |= tag_range(screener, array, start >> bits, each, own + i * step, 0);
    }
    if (has_conflict)
        suspect(screener->screen);
}

static void screen_access(void *context, const SimAccess *access) {
    Screener *screener = context;
    const SimOp *op = access->op;
    SimLanes global = sim_access_few_lanes_in(access, PTX_SPACE_GLOBAL);
    SimLanes shared = screener->screen->is_quiet[op - screener->ops]
                          ? 0
                          : sim_access_few_lanes_in(access, PTX_SPACE_SHARED);
    if (global && op->access == SIM_ATOMIC && op->source->scope == PTX_SCOPE_BLOCK)
        suspect(screener->screen);
    if (shared ||
        (global && (!access->region || watched_array(screener, access->region, op->access))))
        tag_lanes(screener, access, shared | global);
}

static bool ignores(void *context, const SimOp *op) {
    const Screener *screener = context;
    return op->space > PTX_SPACE_SHARED ||
           (op->space == PTX_SPACE_SHARED && screener->screen->is_quiet[op - screener->ops]);
}

static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    Screener *screener = context;
    return region->space == PTX_SPACE_SHARED
               ? screener->screen->is_quiet[op - screener->ops]
               : region->space != PTX_SPACE_GLOBAL || !watched_array(screener, region, SIM_LOAD);
}

static void begin_interval(Screener *screener) {
    if (screener->interval >= LAST_INTERVAL) {
        screener->interval = 0;
        memset(screener->shared, 0, screener->shared_granules * sizeof(Tag));
        for (int i = 0; i < screener->chunks.capacity; i++)
            memset(screener->chunks.items[i].tags, 0, sizeof screener->chunks.items[i].tags);
    }
    screener->interval += NEXT_INTERVAL;
}

static void note_barrier(void *context, const SimBlock *block) {
    Screener *screener = context;
    int64_t place = -1;
    for (const SimWarp *warp = block->warps;
         warp < block->warps + block->warp_count && screener->screen->linked->entry == 0; warp++)
        for (const SimGroup *group = warp->groups; group < warp->groups + warp->group_count;
             group++) {
            if (place >= 0 && group->pc != place)
                suspect(screener->screen);
            place = group->pc;
        }
    begin_interval(screener);
}

// Compares what the last block used with what all other blocks have, and adds it.
static void merge_marks(Screener *screener) {
    for (const Chunk *chunk = screener->chunks.items; screener->chunks.count;
         chunk++, screener->chunks.count--) {
        uint64_t *page = sparse_get(&chunk->array->marks, chunk->index / PAGE_CHUNKS,
                                    PAGE_CHUNKS * sizeof *page);
        uint64_t own = chunk->marks;
        uint64_t others =
            page ? __atomic_fetch_or(&page[chunk->index % PAGE_CHUNKS], own, __ATOMIC_RELAXED)
                 : UINT64_MAX;
        if ((own >> CHUNK_GRANULES & (others | others >> CHUNK_GRANULES)) |
            (others >> CHUNK_GRANULES & own))
            suspect(screener->screen);
        screener->slots[chunk->slot] = 0;
    }
}

static void begin_block(void *context, const SimBlock *block) {
    (void)block;
    merge_marks(context);
    begin_interval(context);
}

static void *open_screener(void *self, const SimBlock *block) {
    Screen *screen = self;
    Screener *screener = memory_alloc(1, sizeof *screener);
    screener->screen = screen;
    screener->ops = screen->linked->ops.items;
    screener->shared_granules = (block->shared_bytes >> screen->bits) + 1;
    screener->shared = memory_alloc(screener->shared_granules, sizeof(Tag));
    return screener;
}

static void close_screener(void *self, void *context) {
    (void)self;
    Screener *screener = context;
    merge_marks(screener);
    free(screener->shared);
    free(screener->chunks.items);
    free(screener->slots);
    free(screener);
}

SimObserver screen_watch(Screen *screen, SimLaunch *launch) {
    for (int i = 0; i < screen->arrays.count; i++)
        sparse_close(&screen->arrays.items[i]->marks);
    atomic_store(&screen->abandon, false);
    launch->abandon = &screen->abandon;
    return (SimObserver){
        .self = screen,
        .open = open_screener,
        .close = close_screener,
        .block_begin = begin_block,
        .access = screen_access,
        .barrier = note_barrier,
        .ignores = ignores,
        .only_counts = only_counts,
    };
}

ScreenVerdict screen_verdict(const Screen *screen) {
    return atomic_load(&screen->is_suspect) ? SCREEN_SUSPECT
           : atomic_load(&screen->abandon)  ? SCREEN_LATE
                                            : SCREEN_CLEAR;
}
