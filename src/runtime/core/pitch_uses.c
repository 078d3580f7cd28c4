// Each core notes how far its blocks reach into each buffer, and whether they touch its padding. A
// warp's lanes mostly lie within one row, and then two comparisons serve for all of them. Nothing
// that is kept depends on the order of the blocks, or on how often the launch is run.
#include "runtime/core/pitch_uses.h"

#include <stdlib.h>

static PitchUse *use_of(const PitchUses *uses, const SimRegion *region) {
    for (int i = 0; region->tag && i < uses->count; i++)
        if (uses->items[i].region == region)
            return &uses->items[i];
    return NULL;
}

// Returns the first byte of padding among `size` bytes at an offset, or -1 if there is none.
static int64_t first_padding(const PitchUse *use, uint32_t offset, uint32_t size) {
    uint32_t column = offset % use->pitch;
    if ((uint64_t)column + size <= use->width)
        return -1;
    return (int64_t)offset - column + MAX(column, use->width);
}

// Notes that the lanes access some bytes, and returns the reads or the writes that this is among.
static PitchAccesses *note_extent(PitchUse *use, const SimAccess *access, uint64_t end) {
    int64_t block = access->warp->block->number;
    bool is_read = access->op->access == SIM_LOAD;
    if (block < use->first_block) {
        use->first_block = block;
        use->begins_with_read = is_read;
    }

    PitchAccesses *accesses = is_read ? &use->reads : &use->writes;
    accesses->extent = MAX(accesses->extent, end);
    return accesses;
}

static bool comes_first(int64_t block, const Finding *known) {
    return !known->count || block < known->location.block;
}

static void note_run(PitchUse *use, const SimAccess *access, SimRun run) {
    const SimBlock *block = access->warp->block;
    const SimOp *op = access->op;
    PitchAccesses *accesses = note_extent(use, access, (uint64_t)run.offset + run.size);
    accesses->reaches_pitch |= run.offset % use->pitch + run.size >= use->pitch;
    int64_t padding = first_padding(use, run.offset, run.size);
    if (padding < 0 || !comes_first(block->number, &accesses->padding))
        return;

    int lane = run.lane + (int)((padding - run.offset) / op->width);
    int thread = access->warp->index * WARP_SIZE + lane;
    accesses->padding = (Finding){
        .kind = FINDING_OUT_OF_BOUNDS,
        .cause = CAUSE_PITCH_IGNORED,
        .location = finding_location_at(block->launch->linked, op, block->number, thread),
        .element = element_at(run.region, padding, op->width),
        .row_bytes = use->width,
        .pitch = use->pitch,
        .count = 1,
    };
}

static void note_access(void *context, const SimAccess *access) {
    const PitchUses *uses = context;
    if (access->pattern) {
        PitchUse *use = use_of(uses, access->region);
        if (!use)
            return;
        uint32_t offset = access->offsets[access->pattern->lowest];
        if (first_padding(use, offset, access->pattern->span) < 0) {
            note_extent(use, access, (uint64_t)offset + access->pattern->span);
            return;
        }
    }

    SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        PitchUse *use = use_of(uses, run.region);
        if (use)
            note_run(use, access, run);
    }
}

// A texture's filter reads cells that the kernel never named.
static bool ignores(void *context, const SimOp *op) {
    return sim_stays_in_block(context, op) || op->source->opcode == PTX_TEX;
}

// The loads of a dot product may go unseen, which keeps a product of pitched matrices quick.
static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    return op->dot || !use_of(context, region);
}

// The -G form is left out, since it makes the same accesses again.
static void *open_uses(void *self, const SimBlock *block) {
    if (block->launch->linked->module->is_debug)
        return NULL;

    const PitchUses *all = self;
    PitchUses *own = memory_alloc(1, sizeof *own);
    for (int i = 0; i < all->count; i++)
        *ARRAY_PUSH(own) = (PitchUse){
            .region = all->items[i].region,
            .width = all->items[i].width,
            .pitch = all->items[i].pitch,
            .first_block = INT64_MAX,
        };
    return own;
}

static void merge_accesses(PitchAccesses *sum, const PitchAccesses *part) {
    sum->extent = MAX(sum->extent, part->extent);
    sum->reaches_pitch |= part->reaches_pitch;
    if (part->padding.count && comes_first(part->padding.location.block, &sum->padding))
        sum->padding = part->padding;
}

static void close_uses(void *self, void *context) {
    PitchUses *all = self;
    PitchUses *own = context;
    for (int i = 0; i < all->count; i++) {
        PitchUse *sum = &all->items[i];
        const PitchUse *part = &own->items[i];
        merge_accesses(&sum->reads, &part->reads);
        merge_accesses(&sum->writes, &part->writes);
        if (part->first_block < sum->first_block) {
            sum->first_block = part->first_block;
            sum->begins_with_read = part->begins_with_read;
        }
    }
    free(own->items);
    free(own);
}

SimObserver pitch_uses_observer(PitchUses *uses) {
    return (SimObserver){
        .self = uses->count ? uses : NULL,
        .open = open_uses,
        .close = close_uses,
        .access = note_access,
        .ignores = ignores,
        .only_counts = only_counts,
    };
}
