// Tracks which bytes of device memory are *set*, which means that something has given them a value.
// A buffer that is *followed* has a bit for each byte, which says that the byte is set. It also has
// the number of leading bytes that are all set, so that the usual buffer, which is filled from
// start to end, needs no search. Each buffer's last launch is kept too, to explain its *gaps*, the
// parts that are not set.
#include "runtime/core/unwritten.h"

#include "analysis/parameters.h"
#include "base/bits.h"
#include "runtime/core/gaps.h"
#include "runtime/core/library_kernels.h"
#include "runtime/core/pitches.h"

#include <stdlib.h>

// What the host writes can't be seen, so memory that it can reach counts as set. Nothing is
// followed with --sample either, since most of an output is then unset for that reason alone.
void unwritten_begin(const Runtime *runtime, SimRegion *region) {
    if (!runtime_follows_host(runtime))
        return;

    *buffers_history(runtime, region) = (BufferHistory){0};
    bool is_on_device = buffer_kind(region) == BUFFER_DEVICE || buffer_kind(region) == BUFFER_ARRAY;
    if (is_on_device && !runtime->config.sample)
        region->set.bits = calloc(bits_words(region->size), sizeof(uint64_t));
}

void unwritten_note_failure(const Runtime *runtime, uint64_t address) {
    const SimRegion *region = runtime_follows_host(runtime) ? buffers_at(runtime, address) : NULL;
    if (region)
        buffers_history(runtime, region)->has_lost_write = true;
}

static bool has_lost_write(const Runtime *runtime, const SimRegion *region) {
    return region && buffers_history(runtime, region)->has_lost_write;
}

static bool is_followed(const SimRegion *region) {
    return region && region->set.bits;
}

// Brings a region's summary up to date, after some of its bits have been set.
static void update_summary(SimRegion *region) {
    SimSetBytes *set = &region->set;
    set->has_any = true;
    if (set->bits)
        set->leading = (uint32_t)bits_find(set->bits, set->leading, region->size, false);
}

// Clears the bits of one row in `target` wherever the same row in `source` has no value.
static void carry_gaps(SimSetBytes *target, uint64_t to, const SimSetBytes *source, uint64_t from,
                       uint64_t width) {
    uint64_t end = from + width;
    uint64_t gap = bits_find(source->bits, CLAMP(source->leading, from, end), end, false);
    while (gap < end) {
        uint64_t gap_end = bits_find(source->bits, gap, end, true);
        bits_fill(target->bits, to + (gap - from), to + (gap_end - from), false);
        target->leading = (uint32_t)MIN(target->leading, to + (gap - from));
        gap = bits_find(source->bits, gap_end, end, false);
    }
}

static void copy_bits(const Runtime *runtime, BufferRows to, BufferRows from) {
    SimRegion *target = sim_memory_edit(runtime->memory, to.region->address);
    for (uint64_t row = 0; row < to.height; row++) {
        uint64_t start = to.offset + row * to.pitch;
        bits_fill(target->set.bits, start, start + to.width, true);
        if (is_followed(from.region))
            carry_gaps(&target->set, start, &from.region->set, from.offset + row * from.pitch,
                       to.width);
    }
    update_summary(target);
}

// Carries the set bytes and the gaps over to a copy's target, and warns of gaps that reach the
// host. A buffer that is overwritten whole no longer counts as the output of a launch.
void unwritten_note_copy(const Runtime *runtime, BufferRows to, BufferRows from) {
    bool is_explained =
        pitches_note_copy(runtime, to, from) || has_lost_write(runtime, from.region);
    if (to.region && has_lost_write(runtime, from.region))
        unwritten_note_failure(runtime, to.region->address);
    if (is_followed(from.region) && !buffer_is_on_device(to.region) && !is_explained)
        gaps_warn(runtime, from);

    bool replaces_buffer = to.region && to.width * to.height >= to.region->size;
    if (replaces_buffer)
        buffers_last_launch(runtime, to.region)->number = 0;
    if (is_followed(to.region))
        copy_bits(runtime, to, from);
}

// The host's own memory counts as set, so a fill is like a copy from there.
void unwritten_note_fill(const Runtime *runtime, BufferRows rows) {
    unwritten_note_copy(runtime, rows, (BufferRows){0});
}

// Returns the first axis along which the grid has several blocks, though the kernel never reads
// blockIdx along it; or -1.
static int find_unread_axis(const SimLaunch *launch) {
    const int sides[] = {launch->grid.x, launch->grid.y, launch->grid.z};
    for (int axis = 0; axis < COUNT_OF(sides); axis++)
        if (sides[axis] > 1 && !sim_reads_special(launch->linked, (PtxSpecial)(PTX_CTAID_X + axis)))
            return axis;
    return -1;
}

// Whether an earlier mistake may leave gaps in a launch's outputs. It may have copied an input's
// gaps. Or it reads a variable that has ended, and then the optimiser may have cut it short.
static bool may_lose_writes(const Runtime *runtime, const Footprint *footprint,
                            const Findings *findings) {
    for (int i = 0; i < footprint->uses.count; i++)
        if (has_lost_write(runtime, buffers_at(runtime, footprint->uses.items[i].address)))
            return true;
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].cause == CAUSE_RETURNED ||
            findings->items[i].cause == CAUSE_SCOPE_ENDED)
            return true;
    return false;
}

// Makes this the last launch of each buffer in its arguments, unless an earlier one wrote to it.
static void note_given_buffers(const Runtime *runtime, const SimLaunch *launch, LastLaunch last,
                               bool loses_writes) {
    uint32_t at = 0;
    const SimRegion *region;
    while ((region = parameter_next_target(launch, &at))) {
        if (!buffers_last_launch(runtime, region)->has_written)
            *buffers_last_launch(runtime, region) = last;
        if (loses_writes)
            unwritten_note_failure(runtime, region->address);
    }
}

// Makes this the last launch of the buffers that it was given or wrote. The simulator has already
// set their bits. `footprint` lists the buffers that it used.
void unwritten_note_launch(Runtime *runtime, const SimLaunch *launch, const Footprint *footprint,
                           const LaunchRecord *record) {
    LastLaunch last = {
        .site = runtime_identify(runtime, &record->site),
        .grid = launch->grid,
        .block = launch->block,
        .unread_axis = find_unread_axis(launch),
        .is_librarys = library_kernels_include(launch->linked),
    };
    note_given_buffers(runtime, launch, last,
                       may_lose_writes(runtime, footprint, &record->inspection.findings));

    last.has_written = true;
    last.number = record->number;
    for (int i = 0; i < footprint->uses.count; i++) {
        const RegionUse *use = &footprint->uses.items[i];
        if (!use_writes(use->kinds))
            continue;

        SimRegion *region = sim_memory_edit(runtime->memory, use->address);
        last.name = region->name;
        last.follows_writer = buffers_last_launch(runtime, region)->has_written;
        *buffers_last_launch(runtime, region) = last;
        update_summary(region);
    }
}

bool unwritten_has_any(BufferRows rows) {
    const SimSetBytes *set = &rows.region->set;
    if (!set->bits || set->leading >= rows.region->size)
        return false;

    for (uint64_t row = 0; row < rows.height; row++) {
        uint64_t start = rows.offset + row * rows.pitch;
        uint64_t end = start + rows.width;
        if (bits_find(set->bits, start, end, false) < end)
            return true;
    }
    return false;
}
