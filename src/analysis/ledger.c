#include "analysis/ledger.h"

#include "analysis/element.h"

void ledger_begin_statement(Ledger *ledger, const SimBlock *block) {
    for (int i = 0; block->shared_bytes && i < block->warp_count * WARP_SIZE; i++)
        ledger->held[i].has_read = false;
}

void ledger_set_computed(Ledger *ledger, const SimBlock *block, int variable) {
    const SimRegion *region = &block->variables[variable];
    ledger->is_computed[variable] = true;
    ledger->sources[variable] = NULL;
    for (uint32_t unit = region->offset / LEDGER_UNIT;
         unit < DIVIDE_UP(region->offset + region->size, LEDGER_UNIT); unit++)
        ledger->units[unit].kind = ledger->units[unit].kind ? ORIGIN_COMPUTED : ORIGIN_NONE;
}

static void drop_oldest(Holding *held, int count) {
    held->count = (uint8_t)(held->count - count);
    memmove(held->loads, held->loads + count, held->count * sizeof held->loads[0]);
}

static void hold(Holding *held, const SimRegion *region, uint32_t offset, uint32_t bytes) {
    int last = held->count - 1;
    if (last < 0 || held->loads[last].region != region || held->loads[last].end != offset) {
        drop_oldest(held, held->count == LEDGER_MOST_LOADS);
        last = held->count++;
        held->loads[last].region = region;
        held->loads[last].offset = offset;
    }
    held->loads[last].end = offset + bytes;
}

static Origin trace_value(Holding *held, const SimRegion *source, uint64_t value, uint32_t bytes) {
    for (int i = 0; i < held->count; i++) {
        Origin copy = {ORIGIN_COPY, held->loads[i].offset, held->loads[i].region};
        // A zero that waits for another array must not be taken for this one's zero fill.
        bool may_be = value || !source || copy.region == source || held->has_read;
        if (!may_be || copy.offset + bytes > held->loads[i].end ||
            memcmp(&value, copy.region->bytes + copy.offset, bytes) != 0)
            continue;
        held->loads[i].offset += bytes;
        drop_oldest(held, i + (held->loads[i].offset == held->loads[i].end));
        return copy;
    }
    return (Origin){value || held->has_read ? ORIGIN_COMPUTED : ORIGIN_ZERO_FILL};
}

static void note_write(Ledger *ledger, Holding *held, const SimAccess *access, int lane) {
    const SimRegion *region = sim_access_region(access, lane);
    ptrdiff_t variable = region - access->warp->block->variables;
    uint32_t bytes = element_bytes(region, access->op->width);
    for (uint32_t byte = 0; byte < access->op->width; byte += bytes) {
        Origin origin = access->op->access != SIM_STORE || ledger->is_computed[variable]
                            ? (Origin){ORIGIN_COMPUTED}
                        : held->is_stray
                            ? (Origin){ORIGIN_STRAY}
                            : trace_value(held, ledger->sources[variable],
                                          element_stored(access, lane, byte, bytes), bytes);
        if (!ledger->sources[variable])
            ledger->sources[variable] = origin.region;
        uint32_t at = region->offset + access->offsets[lane] + byte;
        for (uint32_t part = 0; part < bytes; part += LEDGER_UNIT, origin.offset += LEDGER_UNIT)
            ledger->units[(at + part) / LEDGER_UNIT] = origin;
    }
}

void ledger_note(Ledger *ledger, const SimAccess *access) {
    FOR_LANES (lane, access->warp->block->shared_bytes ? access->lanes : 0) {
        const SimRegion *region = sim_access_region(access, lane);
        Holding *held = &ledger->held[access->warp->index * WARP_SIZE + lane];
        bool loads = access->op->access == SIM_LOAD, is_shared = region->space == PTX_SPACE_SHARED;
        if (!is_shared && (!loads || region->space != PTX_SPACE_GLOBAL))
            continue;
        if (!is_shared)
            hold(held, region, access->offsets[lane], access->op->width);
        else if (!loads)
            note_write(ledger, held, access, lane);
        held->has_read = loads;
        held->is_stray = false;
    }
}
