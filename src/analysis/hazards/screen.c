// The *screen* is a quick check that can only rule races out. If it suspects one, it gives the run
// up, and leaves it to the full search. A *granule* is as large as the kernel's narrowest write,
// and a *chunk* is 32 neighbouring granules.
//
// Within a block, each granule of memory has a *tag* that says who has used it since the last
// barrier. Between blocks, each granule of global memory has two *marks*, for "read" and "written",
// which a block compares with its own and adds to once it has ended.
//
// Most accesses need neither. A global array is *watched* only once it is stored to, or is used in
// two ways. A load of shared memory is *quiet* if the code has no write between the same barriers.
#include "analysis/hazards/screen.h"

#include "analysis/hazards/quiet_loads.h"
#include "analysis/hazards/screen_tags.h"
#include "analysis/hazards/shadow.h"

#include <stdlib.h>

enum { PAGE_CHUNKS = 512 }; // A page of marks has a word for each of this many chunks of granules.

struct Screen {
    const SimKernel *linked;
    int granule_shift; // log2 of a granule's size
    bool *is_quiet;    // by operation
    RegionMap arrays;  // its kinds of use are SimAccessKinds, and its pages hold marks
    atomic_bool abandon, is_suspect;
};

// The observer's context for one core.
typedef struct {
    Screen *screen;
    const SimOp *ops;
    GranuleTag interval; // what the present interval between barriers adds to a tag
    GranuleTag *shared_tags;
    size_t shared_granules;
    ChunkTable global_tags;
    RegionCache arrays;
} Screener;

Screen *screen_open(const SimKernel *linked) {
    Screen *screen = memory_alloc(1, sizeof *screen);
    screen->linked = linked;
    screen->granule_shift = shadow_granule_shift(linked);
    screen->is_quiet = quiet_loads_find(linked);

    size_t span_bytes = (size_t)PAGE_CHUNKS * CHUNK_GRANULES << screen->granule_shift;
    region_map_init(&screen->arrays, (RegionMapLayout){.span_bytes = span_bytes});
    return screen;
}

void screen_close(Screen *screen) {
    if (!screen)
        return;
    region_map_free(&screen->arrays);
    free(screen->is_quiet);
    free(screen);
}

// Gives the run up, because there may be a race.
static void suspect_race(Screen *screen) {
    atomic_store(&screen->is_suspect, true);
    atomic_store(&screen->abandon, true);
}

static bool is_quiet(const Screener *screener, const SimOp *op) {
    return screener->screen->is_quiet[op - screener->ops];
}

// An array that gets only loads, or only atomics, cannot have a race.
static bool can_go_unwatched(unsigned uses) {
    return uses == 1U << SIM_LOAD || uses == 1U << SIM_ATOMIC;
}

// Notes a use of a global array. Returns the array if it is watched, and otherwise NULL. If its
// earlier uses went unwatched, the run is given up, and the next one watches it from the start.
static inline const RegionEntry *watched_array(Screener *screener, const SimRegion *region,
                                               SimAccessKind kind) {
    RegionEntry *array = region_cache_get(&screener->arrays, region);
    unsigned before = region_entry_note_use(array, kind);
    if (can_go_unwatched(before | 1U << kind))
        return NULL;
    if (can_go_unwatched(before))
        atomic_store(&screener->screen->abandon, true);
    return array;
}

// Tags and marks `count` granules of a global array, from `first` on. They get the tags `own`,
// `own` + `step` and so on. Returns whether any is in conflict.
static inline bool tag_global(Screener *screener, const RegionEntry *array, size_t first, int count,
                              GranuleTag own, GranuleTag step) {
    // The low half of a chunk's marks is for reads, and the high half for writes.
    int first_mark = own & TAG_WROTE ? CHUNK_GRANULES : 0;
    bool has_conflict = false;
    while (count) {
        int at = (int)(first % CHUNK_GRANULES);
        int taken = MIN(count, CHUNK_GRANULES - at);
        TagChunk *chunk =
            chunk_table_get(&screener->global_tags, array, (uint32_t)(first / CHUNK_GRANULES));
        chunk->marks |= bits_low((uint64_t)taken) << (first_mark + at);
        has_conflict |= tag_granules(chunk->tags + at, taken, own, step);

        first += (size_t)taken;
        count -= taken;
        own += taken * step;
    }
    return has_conflict;
}

// Does the same in a global array, or in shared memory if `array` is NULL.
static inline bool tag_range(Screener *screener, const RegionEntry *array, size_t first, int count,
                             GranuleTag own, GranuleTag step) {
    if (array)
        return tag_global(screener, array, first, count, own, step);
    return tag_granules(screener->shared_tags + first, count, own, step);
}

// Returns the tag that lane 0 of an access would leave. A tag is the sum of the interval, the user
// and perhaps TAG_WROTE. All atomics count as one user, so that they do not conflict.
static GranuleTag first_lane_tag(const Screener *screener, const SimAccess *access) {
    if (access->op->access == SIM_ATOMIC)
        return screener->interval + TAG_ATOMICS + TAG_WROTE;
    GranuleTag tag = screener->interval + access->warp->index * WARP_SIZE * TAG_THREAD_STEP;
    return access->op->access == SIM_STORE ? tag + TAG_WROTE : tag;
}

// Tags the granules that some lanes use in a global array, or in shared memory if `array` is NULL.
static void tag_lanes(Screener *screener, const RegionEntry *array, const SimAccess *access,
                      SimLanes lanes) {
    uint32_t width = access->op->width;
    int shift = screener->screen->granule_shift;
    int granules_per_lane = (int)MAX(width >> shift, 1);
    GranuleTag first_tag = first_lane_tag(screener, access);
    GranuleTag step = access->op->access == SIM_ATOMIC ? 0 : TAG_THREAD_STEP;

    bool has_conflict = false;
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        size_t start = (size_t)run.region->offset + run.offset;
        GranuleTag own = first_tag + run.lane * step;
        if (width == 1U << shift) { // Each lane has one granule, so the run is tagged at once.
            has_conflict |= tag_range(screener, array, start >> shift, run.count, own, step);
            continue;
        }
        for (int i = 0; i < run.count; i++) {
            size_t first = (start + (size_t)i * width) >> shift;
            has_conflict |= tag_range(screener, array, first, granules_per_lane, own + i * step, 0);
        }
    }
    if (has_conflict)
        suspect_race(screener->screen);
}

// Screens some lanes of an access, which all use one global array.
static void screen_global(Screener *screener, const SimAccess *access, const SimRegion *region,
                          SimLanes lanes) {
    // Atomics whose scope is a block may race with those of other blocks.
    const SimOp *op = access->op;
    if (op->access == SIM_ATOMIC && op->source->scope == PTX_SCOPE_BLOCK)
        suspect_race(screener->screen);

    const RegionEntry *array = watched_array(screener, region, op->access);
    if (array)
        tag_lanes(screener, array, access, lanes);
}

// Screens some lanes of an access, which all use one region.
static inline void screen_lanes(Screener *screener, const SimAccess *access,
                                const SimRegion *region, SimLanes lanes) {
    if (region->space == PTX_SPACE_GLOBAL)
        screen_global(screener, access, region, lanes);
    else if (region->space == PTX_SPACE_SHARED && !is_quiet(screener, access->op))
        tag_lanes(screener, NULL, access, lanes);
}

// This is rare. If it were inlined, it would slow down every call of screen_access.
__attribute__((noinline)) static void screen_each_lane(Screener *screener,
                                                       const SimAccess *access) {
    FOR_LANES (lane, access->lanes)
        screen_lanes(screener, access, access->regions[lane], 1U << lane);
}

static void screen_access(void *context, const SimAccess *access) {
    const SimRegion *region = access->region;
    if (!region)
        screen_each_lane(context, access);
    else if (access->lanes)
        screen_lanes(context, access, region, sim_access_few_lanes_in(access, region->space));
}

// Says whether the screen need never be told of an operation's accesses.
static bool ignores(void *context, const SimOp *op) {
    if (op->space == PTX_SPACE_SHARED)
        return is_quiet(context, op);
    return op->space != PTX_SPACE_GLOBAL && op->space != PTX_SPACE_GENERIC;
}

// Says whether the simulator may keep an operation's loads of a region from the screen.
static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    if (region->space == PTX_SPACE_SHARED)
        return is_quiet(context, op);
    return region->space != PTX_SPACE_GLOBAL || !watched_array(context, region, SIM_LOAD);
}

// Makes all tags so far count as unused.
static void begin_interval(Screener *screener) {
    if (screener->interval >= TAG_LAST_INTERVAL) {
        screener->interval = 0;
        memset(screener->shared_tags, 0, screener->shared_granules * sizeof(GranuleTag));
        chunk_table_clear_tags(&screener->global_tags);
    }
    screener->interval += TAG_INTERVAL_STEP;
}

static bool all_wait_at_one_barrier(const SimBlock *block) {
    const SimGroup *first = NULL;
    for (int i = 0; i < block->warp_count; i++) {
        const SimWarp *warp = &block->warps[i];
        for (int j = 0; j < warp->group_count; j++) {
            if (!first)
                first = &warp->groups[j];
            else if (warp->groups[j].pc != first->pc)
                return false;
        }
    }
    return true;
}

// If threads leave different barriers, a load that was taken to be quiet may meet a write.
static void note_barrier(void *context, const SimBlock *block) {
    Screener *screener = context;
    if (quiet_loads_can_be_found(screener->screen->linked) && !all_wait_at_one_barrier(block))
        suspect_race(screener->screen);
    begin_interval(screener);
}

// Whether one of two sets of marks has a granule as written that the other has at all.
static bool marks_conflict(uint64_t a, uint64_t b) {
    uint64_t a_written = a >> CHUNK_GRANULES;
    uint64_t b_written = b >> CHUNK_GRANULES;
    return (a_written & (b | b_written)) | (b_written & a);
}

// Adds a chunk's marks to those of all other blocks. Returns false if they conflict, or if there is
// no memory to find out.
static bool add_marks(const TagChunk *chunk) {
    uint64_t *page =
        sparse_get(&chunk->array->pages, chunk->index / PAGE_CHUNKS, PAGE_CHUNKS * sizeof *page);
    if (!page)
        return false;
    uint64_t others =
        __atomic_fetch_or(&page[chunk->index % PAGE_CHUNKS], chunk->marks, __ATOMIC_RELAXED);
    return !marks_conflict(chunk->marks, others);
}

// Adds the marks of the block that ran last on this core, and forgets its chunks.
static void finish_last_block(Screener *screener) {
    ChunkTable *table = &screener->global_tags;
    for (int i = 0; i < table->count; i++)
        if (!add_marks(&table->chunks[i]))
            suspect_race(screener->screen);
    chunk_table_empty(table);
}

static void begin_block(void *context, const SimBlock *block) {
    (void)block;
    finish_last_block(context);
    begin_interval(context);
}

static void *open_screener(void *self, const SimBlock *block) {
    Screen *screen = self;
    Screener *screener = memory_alloc(1, sizeof *screener);
    screener->screen = screen;
    screener->ops = screen->linked->ops.items;
    screener->shared_granules = (block->shared_bytes >> screen->granule_shift) + 1;
    screener->shared_tags = memory_alloc(screener->shared_granules, sizeof(GranuleTag));
    screener->arrays.map = &screen->arrays;
    return screener;
}

static void close_screener(void *self, void *context) {
    (void)self;
    Screener *screener = context;
    finish_last_block(screener);
    chunk_table_free(&screener->global_tags);
    free(screener->shared_tags);
    free(screener);
}

SimObserver screen_watch(Screen *screen, SimLaunch *launch) {
    region_map_clear_pages(&screen->arrays);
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

// A run that was given up with no suspicion found too *late* that an array must be watched.
ScreenVerdict screen_verdict(const Screen *screen) {
    if (atomic_load(&screen->is_suspect))
        return SCREEN_SUSPECT;
    return atomic_load(&screen->abandon) ? SCREEN_LATE : SCREEN_CLEAR;
}
