#include "analysis/replay/origins.h"

#include "analysis/element.h"

void origins_begin_statement(SharedOrigins *origins, const SimBlock *block) {
    for (int i = 0; block->shared_bytes && i < block->warp_count * WARP_SIZE; i++)
        origins->pending[i].has_read = false;
}

void origins_set_computed(SharedOrigins *origins, const SimBlock *block, int variable) {
    const SimRegion *region = &block->variables[variable];
    origins->is_computed[variable] = true;
    origins->sources[variable] = NULL;
    for (uint32_t unit = region->offset / ORIGINS_UNIT;
         unit < DIVIDE_UP(region->offset + region->size, ORIGINS_UNIT); unit++)
        origins->units[unit].kind = origins->units[unit].kind ? ORIGIN_COMPUTED : ORIGIN_NONE;
}

static void drop_oldest(PendingLoads *pending, int count) {
    pending->count = (uint8_t)(pending->count - count);
    memmove(pending->loads, pending->loads + count, pending->count * sizeof pending->loads[0]);
}

static void add_pending(PendingLoads *pending, const SimRegion *region, uint32_t offset,
                        uint32_t bytes) {
    int last = pending->count - 1;
    if (last < 0 || pending->loads[last].region != region || pending->loads[last].end != offset) {
        drop_oldest(pending, pending->count == ORIGINS_MOST_LOADS);
        last = pending->count++;
        pending->loads[last].region = region;
        pending->loads[last].offset = offset;
    }
    pending->loads[last].end = offset + bytes;
}

static Origin trace_value(PendingLoads *pending, const SimRegion *source, uint64_t value,
                          uint32_t bytes) {
    for (int i = 0; i < pending->count; i++) {
        Origin copy = {.kind = ORIGIN_COPY,
                       .offset = pending->loads[i].offset,
                       .region = pending->loads[i].region};
        // A zero that was loaded for another shared array must not be matched with this array's
        // zero fill.
        bool may_be = value || !source || copy.region == source || pending->has_read;
        if (!may_be || copy.offset + bytes > pending->loads[i].end ||
            memcmp(&value, copy.region->bytes + copy.offset, bytes) != 0)
            continue;
        pending->loads[i].offset += bytes;
        drop_oldest(pending, i + (pending->loads[i].offset == pending->loads[i].end));
        return copy;
    }
    return (Origin){.kind = value || pending->has_read ? ORIGIN_COMPUTED : ORIGIN_ZERO_FILL};
}

static void note_write(SharedOrigins *origins, PendingLoads *pending, const SimAccess *access,
                       int lane) {
    const SimRegion *region = sim_access_region(access, lane);
    ptrdiff_t variable = region - access->warp->block->variables;
    uint32_t bytes = element_bytes(region, access->op->width);
    for (uint32_t byte = 0; byte < access->op->width; byte += bytes) {
        Origin origin = access->op->access != SIM_STORE || origins->is_computed[variable]
                            ? (Origin){.kind = ORIGIN_COMPUTED}
                        : pending->is_stray
                            ? (Origin){.kind = ORIGIN_STRAY}
                            : trace_value(pending, origins->sources[variable],
                                          element_stored(access, lane, byte, bytes), bytes);
        if (!origins->sources[variable])
            origins->sources[variable] = origin.region;
        origin.barriers = origins->barriers;
        uint32_t at = region->offset + access->offsets[lane] + byte;
        for (uint32_t part = 0; part < bytes; part += ORIGINS_UNIT, origin.offset += ORIGINS_UNIT)
            origins->units[(at + part) / ORIGINS_UNIT] = origin;
    }
}

void origins_note(SharedOrigins *origins, const SimAccess *access) {
    FOR_LANES (lane, access->warp->block->shared_bytes ? access->lanes : 0) {
        const SimRegion *region = sim_access_region(access, lane);
        PendingLoads *pending = &origins->pending[access->warp->index * WARP_SIZE + lane];
        bool loads = access->op->access == SIM_LOAD, is_shared = region->space == PTX_SPACE_SHARED;
        if (!is_shared && (!loads || region->space != PTX_SPACE_GLOBAL))
            continue;
        if (!is_shared)
            add_pending(pending, region, access->offsets[lane], access->op->width);
        else if (!loads)
            note_write(origins, pending, access, lane);
        pending->has_read = loads;
        pending->is_stray = false;
    }
}
