#include "analysis/hazards/footprint.h"

#include "analysis/hazards/roles.h"
#include "base/bits.h"

#include <stdlib.h>

enum { PAGE_BYTES = 4096, PAGE_WORDS = PAGE_BYTES / WORD_BITS, KNOWN_USES = 8 };

// The observer's context for one core. It has copies of the uses, so that the lock is seldom taken.
typedef struct {
    Footprint *footprint;
    RegionUse known[KNOWN_USES];
} Recorder;

Footprint *footprint_open(bool records_device) {
    Footprint *footprint = memory_alloc(1, sizeof *footprint);
    pthread_mutex_init(&footprint->lock, NULL);
    footprint->records_device = records_device;
    return footprint_share(footprint);
}

Footprint *footprint_share(Footprint *footprint) {
    if (footprint)
        footprint->owners++;
    return footprint;
}

void footprint_close(Footprint *footprint) {
    if (!footprint || --footprint->owners)
        return;
    for (int i = 0; i < footprint->uses.count; i++)
        for (int kind = 0; kind < USE_KINDS; kind++)
            sparse_close(&footprint->uses.items[i].bits[kind]);
    free(footprint->uses.items);
    pthread_mutex_destroy(&footprint->lock);
    free(footprint);
}

static bool records_bytes(const Footprint *footprint, const SimRegion *region) {
    return footprint->records_device || sim_is_host_address(region->address);
}

static RegionUse share_use(Footprint *footprint, const SimRegion *region, UseKind kind) {
    pthread_mutex_lock(&footprint->lock);
    RegionUse *use = NULL;
    for (int i = 0; i < footprint->uses.count; i++)
        use = footprint->uses.items[i].address == region->address ? &footprint->uses.items[i] : use;
    if (!use)
        *(use = ARRAY_PUSH(&footprint->uses)) =
            (RegionUse){.address = region->address, .size = region->size};
    if (!(use->kinds >> kind & 1) && records_bytes(footprint, region))
        use->bits[kind] = sparse_open(region->size / PAGE_BYTES);
    use->kinds |= 1U << kind;
    RegionUse copy = *use;
    pthread_mutex_unlock(&footprint->lock);
    return copy;
}

// If there is no memory for a page, its bytes go unrecorded, and a conflict there is missed.
static void record_access(void *context, const SimAccess *access) {
    Recorder *recorder = context;
    const SimOp *op = access->op;
    SimLanes lanes = sim_access_few_lanes_in(access, PTX_SPACE_GLOBAL) |
                     sim_access_few_lanes_in(access, PTX_SPACE_CONST);
    if (!lanes)
        return;
    UseKind kind =
        (UseKind)((op->access != SIM_LOAD) + (roles_is_strong(op) ? USE_STRONG_READ : 0));
    BitsWriter writer = {0};
    RegionUse *use = NULL;
    uint64_t *page = NULL;
    uint32_t index = 0;
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        if (!use || !access->region) {
            const SimRegion *region = run.region;
            use = &recorder->known[(uintptr_t)region / sizeof *region % KNOWN_USES];
            if (use->address != region->address || !(use->kinds >> kind & 1))
                *use = share_use(recorder->footprint, region, kind);
            page = NULL;
        }
        if (!use->bits[kind].tables && access->region)
            return;
        for (uint32_t taken; use->bits[kind].tables && run.size;
             run.offset += taken, run.size -= taken) {
            taken = MIN(run.size, PAGE_BYTES - run.offset % PAGE_BYTES);
            if (!page || index != run.offset / PAGE_BYTES)
                page = sparse_get(&use->bits[kind], index = run.offset / PAGE_BYTES,
                                  PAGE_WORDS * sizeof *page);
            if (page)
                bits_writer_add(&writer, page, run.offset % PAGE_BYTES, taken);
        }
    }
    bits_writer_flush(&writer);
}

// The first load has been seen, so the kind of use is known already.
static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    (void)op;
    return !records_bytes(((Recorder *)context)->footprint, region);
}

static void *open_recorder(void *self, const SimBlock *block) {
    (void)block;
    Recorder *recorder = memory_alloc(1, sizeof *recorder);
    recorder->footprint = self;
    return recorder;
}

static void close_recorder(void *self, void *context) {
    (void)self;
    free(context);
}

SimObserver footprint_observer(Footprint *footprint) {
    return (SimObserver){
        .self = footprint,
        .open = open_recorder,
        .close = close_recorder,
        .access = record_access,
        .ignores = sim_stays_in_block,
        .only_counts = only_counts,
    };
}

void footprint_finish(Footprint *footprint) {
    for (int i = 0; i < footprint->uses.count; i++) {
        RegionUse *use = &footprint->uses.items[i];
        uint64_t from = use->size;
        uint64_t to = 0;
        for (int kind = 0; kind < USE_KINDS; kind++)
            for (size_t index = 0; sparse_next(&use->bits[kind], &index); index++) {
                from = MIN(from, (uint64_t)index * PAGE_BYTES);
                to = MAX(to, ((uint64_t)index + 1) * PAGE_BYTES);
            }
        use->from = (uint32_t)MIN(from, to);
        use->to = (uint32_t)MIN(to, use->size);
    }
}

RegionUse footprint_rows(const SimRegion *region, UseKind kind, uint32_t offset, uint32_t width,
                         uint32_t pitch, uint32_t height) {
    return (RegionUse){
        .address = region->address,
        .size = region->size,
        .kinds = 1U << kind,
        .from = offset,
        .to = offset + pitch * (height - 1) + width,
        .width = width,
        .pitch = MAX(pitch, width),
    };
}

// Returns a bit for each byte of a page that has a kind of use, or NULL if none has.
static const uint64_t *page_of(const RegionUse *use, int kind, uint64_t index,
                               uint64_t room[PAGE_WORDS]) {
    if (!(use->kinds >> kind & 1))
        return NULL;
    if (!use->width)
        return use->bits[kind].tables ? sparse_find(&use->bits[kind], (size_t)index) : NULL;
    uint64_t start = index * PAGE_BYTES;
    uint64_t end = MIN(start + PAGE_BYTES, use->to);
    memset(room, 0, PAGE_WORDS * sizeof *room);
    for (uint64_t row = use->from + (MAX(start, use->from) - use->from) / use->pitch * use->pitch;
         row < end; row += use->pitch)
        if (row + use->width > start)
            bits_fill(room, MAX(row, start) - start, MIN(row + use->width, end) - start, true);
    return room;
}

static bool kinds_conflict(int a, int b) {
    return use_writes(1U << a | 1U << b) && MIN(a, b) < USE_STRONG_READ;
}

Overlap footprint_overlap(const RegionUse *a, const RegionUse *b) {
    uint64_t from = MAX(a->from, b->from);
    uint64_t to = MIN(a->to, b->to);
    uint64_t rooms[2][PAGE_WORDS];
    if (a->address != b->address || from >= to || !use_writes(a->kinds | b->kinds))
        return (Overlap){0};
    for (uint64_t index = from / PAGE_BYTES; index * PAGE_BYTES < to; index++)
        // Writes are tried first, since they make the clearer account.
        for (int pair = USE_KINDS * USE_KINDS - 1; pair >= 0; pair--) {
            int own = pair / USE_KINDS;
            int other = pair % USE_KINDS;
            const uint64_t *x =
                kinds_conflict(own, other) ? page_of(a, own, index, rooms[0]) : NULL;
            const uint64_t *y = x ? page_of(b, other, index, rooms[1]) : NULL;
            for (uint32_t word = 0; y && word < PAGE_WORDS; word++)
                if (x[word] & y[word])
                    return (Overlap){
                        .is_found = true,
                        .offset = (uint32_t)index * PAGE_BYTES + word * WORD_BITS +
                                  (uint32_t)__builtin_ctzll(x[word] & y[word]),
                        .a_writes = use_writes(1U << own),
                        .b_writes = use_writes(1U << other),
                    };
        }
    return (Overlap){0};
}
