// A *footprint* is the bytes that a launch or a copy reads and writes, with a RegionUse for each
// allocation. A *span* is the number of a page of memory there, and a *strong* use is atomic or
// volatile.
//
// A launch is recorded in a RegionMap that has a layer for each kind of use. A page there has a bit
// for each byte of a page of memory. A copy needs no such bits, since its rows say it all. To
// compare two uses, the rows are drawn as bits too, one page at a time.
#include "analysis/hazards/footprint.h"

#include "analysis/hazards/roles.h"
#include "base/bits.h"

#include <stdlib.h>

enum { PAGE_BYTES = 4096, PAGE_WORDS = PAGE_BYTES / WORD_BITS };

// The observer's context for one core.
typedef struct {
    const Footprint *footprint;
    RegionCache cache;
} FootprintRecorder;

Footprint *footprint_open(bool records_device) {
    Footprint *footprint = memory_alloc(1, sizeof *footprint);
    footprint->records_device = records_device;
    region_map_init(&footprint->recorded,
                    (RegionMapLayout){.span_bytes = PAGE_BYTES, .layers = USE_KINDS});
    return footprint_share(footprint);
}

Footprint *footprint_share(Footprint *footprint) {
    if (footprint)
        footprint->owners++;
    return footprint;
}

void footprint_close(Footprint *footprint) {
    if (!footprint)
        return;
    footprint->owners--;
    if (footprint->owners > 0)
        return;

    for (int i = 0; i < footprint->uses.count; i++)
        sparse_close(&footprint->uses.items[i].bits);
    free(footprint->uses.items);
    region_map_free(&footprint->recorded);
    free(footprint);
}

// Whether the footprint says which bytes of a region are used, and not only how.
static bool records_bytes(const Footprint *footprint, const SimRegion *region) {
    return footprint->records_device || sim_is_host_address(region->address);
}

static UseKind use_kind_of(const SimOp *op) {
    if (roles_is_strong(op))
        return op->access == SIM_LOAD ? USE_STRONG_READ : USE_STRONG_WRITE;
    return op->access == SIM_LOAD ? USE_READ : USE_WRITE;
}

// Sets the bits of the bytes that some lanes use. If there is no memory for a page, its bytes go
// unrecorded, and a conflict there is missed.
static void record_bytes(const Sparse *pages, UseKind kind, const SimAccess *access,
                         SimLanes lanes) {
    BitsWriter writer = {0};
    uint64_t *page = NULL;
    uint32_t span = 0;
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        while (run.size) {
            if (!page || span != run.offset / PAGE_BYTES) {
                span = run.offset / PAGE_BYTES;
                page = sparse_get(pages, region_page_number(span, kind, USE_KINDS),
                                  PAGE_WORDS * sizeof *page);
            }

            uint32_t taken = MIN(run.size, PAGE_BYTES - run.offset % PAGE_BYTES);
            if (page)
                bits_writer_add(&writer, page, run.offset % PAGE_BYTES, taken);
            run.offset += taken;
            run.size -= taken;
        }
    }
    bits_writer_flush(&writer);
}

// Records some lanes of an access, which all use one region.
static inline void record_lanes(FootprintRecorder *recorder, const SimAccess *access,
                                const SimRegion *region, SimLanes lanes) {
    UseKind kind = use_kind_of(access->op);
    RegionEntry *entry = region_cache_get(&recorder->cache, region);
    region_entry_note_use(entry, kind);
    if (records_bytes(recorder->footprint, region))
        record_bytes(&entry->pages, kind, access, lanes);
}

// An access has a `region` only if all its lanes use the same one.
static void record_access(void *context, const SimAccess *access) {
    SimLanes lanes = sim_access_few_lanes_in(access, PTX_SPACE_GLOBAL) |
                     sim_access_few_lanes_in(access, PTX_SPACE_CONST);
    if (lanes && access->region) {
        record_lanes(context, access, access->region, lanes);
        return;
    }
    FOR_LANES (lane, lanes)
        record_lanes(context, access, access->regions[lane], 1U << lane);
}

// Says whether the simulator may keep an operation's loads from this observer. It asks only after
// it has shown a first load, so the kind of use is known already.
static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    (void)op;
    const FootprintRecorder *recorder = context;
    return !records_bytes(recorder->footprint, region);
}

static void *open_recorder(void *self, const SimBlock *block) {
    (void)block;
    Footprint *footprint = self;
    FootprintRecorder *recorder = memory_alloc(1, sizeof *recorder);
    recorder->footprint = footprint;
    recorder->cache.map = &footprint->recorded;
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

// Sets a use's range to run from the first page that has any bits to the last.
static void set_range(RegionUse *use) {
    uint64_t from = use->size;
    uint64_t to = 0;
    for (size_t number = 0; sparse_next(&use->bits, &number); number++) {
        uint64_t start = (uint64_t)(number / USE_KINDS) * PAGE_BYTES;
        from = MIN(from, start);
        to = start + PAGE_BYTES;
    }
    use->from = (uint32_t)MIN(from, to);
    use->to = (uint32_t)MIN(to, use->size);
}

// Turns what the observer has recorded into the footprint's uses.
void footprint_finish(Footprint *footprint) {
    for (int i = 0; i < footprint->recorded.entries.count; i++) {
        RegionEntry *entry = footprint->recorded.entries.items[i];
        RegionUse use = {
            .address = entry->region->address,
            .size = entry->region->size,
            .kinds = atomic_load(&entry->uses),
            .bits = entry->pages,
        };
        entry->pages = (Sparse){0}; // The use owns them now.

        set_range(&use);
        *ARRAY_PUSH(&footprint->uses) = use;
    }
}

// Describes a copy of `height` rows of `width` bytes, which start `pitch` bytes apart.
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

bool footprint_has_buffer(const Footprint *footprint, uint64_t address) {
    for (int i = 0; i < footprint->uses.count; i++)
        if (footprint->uses.items[i].address == address)
            return true;
    return false;
}

static bool have_same_bits(const Sparse *a, const Sparse *b) {
    for (size_t in_a = 0, in_b = 0;; in_a++, in_b++) {
        const uint64_t *page_of_a = sparse_next(a, &in_a);
        const uint64_t *page_of_b = sparse_next(b, &in_b);
        if (!page_of_a || !page_of_b)
            return page_of_a == page_of_b;
        if (in_a != in_b || memcmp(page_of_a, page_of_b, PAGE_WORDS * sizeof *page_of_a) != 0)
            return false;
    }
}

static bool are_same_uses(const RegionUse *a, const RegionUse *b) {
    return a->address == b->address && a->kinds == b->kinds && a->from == b->from &&
           a->to == b->to && a->width == b->width && a->pitch == b->pitch &&
           have_same_bits(&a->bits, &b->bits);
}

// Cores add a launch's uses in any order.
static bool has_all_uses(const Footprint *footprint, const Footprint *other) {
    for (int i = 0; i < other->uses.count; i++) {
        bool is_found = false;
        for (int j = 0; j < footprint->uses.count && !is_found; j++)
            is_found = are_same_uses(&other->uses.items[i], &footprint->uses.items[j]);
        if (!is_found)
            return false;
    }
    return true;
}

bool footprint_equals(const Footprint *a, const Footprint *b) {
    return a == b || (a->uses.count == b->uses.count && has_all_uses(a, b));
}

// Sets a bit for each byte of one page of memory that lies in a copy's rows, and clears the others.
static void draw_rows(const RegionUse *use, uint64_t span, uint64_t bits[PAGE_WORDS]) {
    uint64_t start = span * PAGE_BYTES;
    uint64_t end = MIN(start + PAGE_BYTES, use->to);
    uint64_t rows_before = (MAX(start, use->from) - use->from) / use->pitch;

    memset(bits, 0, PAGE_WORDS * sizeof *bits);
    for (uint64_t row = use->from + rows_before * use->pitch; row < end; row += use->pitch)
        if (row + use->width > start)
            bits_fill(bits, MAX(row, start) - start, MIN(row + use->width, end) - start, true);
}

// Returns a bit for each byte of a page that has one kind of use, or NULL if no byte has. The
// result may be in `scratch`.
static const uint64_t *used_bytes(const RegionUse *use, int kind, uint64_t span,
                                  uint64_t scratch[PAGE_WORDS]) {
    if (!bits_has(use->kinds, kind))
        return NULL;
    if (sparse_is_open(&use->bits))
        return sparse_find(&use->bits, region_page_number((size_t)span, kind, USE_KINDS));
    if (!use->width)
        return NULL;
    draw_rows(use, span, scratch);
    return scratch;
}

static bool kinds_conflict(int a, int b) {
    bool are_both_strong = a >= USE_STRONG_READ && b >= USE_STRONG_READ;
    return use_writes(1U << a | 1U << b) && !are_both_strong;
}

// Finds the first byte of a page that `a` uses in one way and `b` in another.
static Overlap overlap_of_kinds(const RegionUse *a, int a_kind, const RegionUse *b, int b_kind,
                                uint64_t span) {
    uint64_t scratch[2][PAGE_WORDS];
    const uint64_t *a_bits = used_bytes(a, a_kind, span, scratch[0]);
    const uint64_t *b_bits = a_bits ? used_bytes(b, b_kind, span, scratch[1]) : NULL;
    if (!b_bits)
        return (Overlap){0};

    for (uint32_t word = 0; word < PAGE_WORDS; word++) {
        uint64_t both = a_bits[word] & b_bits[word];
        if (!both)
            continue;
        uint32_t in_page = word * WORD_BITS + (uint32_t)__builtin_ctzll(both);
        return (Overlap){
            .is_found = true,
            .offset = (uint32_t)span * PAGE_BYTES + in_page,
            .a_writes = use_writes(1U << a_kind),
            .b_writes = use_writes(1U << b_kind),
        };
    }
    return (Overlap){0};
}

// The kinds are tried from the last, so that writes come before reads and make a clearer account.
static Overlap overlap_in_page(const RegionUse *a, const RegionUse *b, uint64_t span) {
    for (int a_kind = USE_KINDS - 1; a_kind >= 0; a_kind--)
        for (int b_kind = USE_KINDS - 1; b_kind >= 0; b_kind--) {
            if (!kinds_conflict(a_kind, b_kind))
                continue;
            Overlap overlap = overlap_of_kinds(a, a_kind, b, b_kind, span);
            if (overlap.is_found)
                return overlap;
        }
    return (Overlap){0};
}

// Finds a byte on which two uses conflict.
Overlap footprint_overlap(const RegionUse *a, const RegionUse *b) {
    uint64_t from = MAX(a->from, b->from);
    uint64_t to = MIN(a->to, b->to);
    if (a->address != b->address || from >= to || !use_writes(a->kinds | b->kinds))
        return (Overlap){0};

    for (uint64_t span = from / PAGE_BYTES; span * PAGE_BYTES < to; span++) {
        Overlap overlap = overlap_in_page(a, b, span);
        if (overlap.is_found)
            return overlap;
    }
    return (Overlap){0};
}

static bool uses_meet(const RegionUse *a, int a_kind, const RegionUse *b, int b_kind) {
    uint64_t from = MAX(a->from, b->from);
    uint64_t to = MIN(a->to, b->to);
    if (a->address != b->address || from >= to)
        return false;

    for (uint64_t span = from / PAGE_BYTES; span * PAGE_BYTES < to; span++)
        if (overlap_of_kinds(a, a_kind, b, b_kind, span).is_found)
            return true;
    return false;
}

bool footprints_meet(const Footprint *a, UseKind a_kind, const Footprint *b, UseKind b_kind) {
    for (int i = 0; i < a->uses.count; i++)
        for (int j = 0; j < b->uses.count; j++)
            if (uses_meet(&a->uses.items[i], a_kind, &b->uses.items[j], b_kind))
                return true;
    return false;
}
