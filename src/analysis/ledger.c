#include "analysis/ledger.h"

void ledger_begin_statement(Ledger *ledger, const SimBlock *block) {
    for (int i = 0; block->shared_bytes && i < block->warp_count * WARP_SIZE; i++)
        if (ledger->held[i].kind == ORIGIN_COMPUTED)
            ledger->held[i].kind = ORIGIN_NONE;
}

void ledger_set_computed(Ledger *ledger, const SimBlock *block, int variable) {
    const SimRegion *region = &block->variables[variable];
    ledger->is_computed[variable] = true;
    for (uint32_t word = region->offset / 4; word < DIVIDE_UP(region->offset + region->size, 4);
         word++)
        ledger->words[word].kind = ledger->words[word].kind ? ORIGIN_COMPUTED : ORIGIN_NONE;
}

// A copy is the very value last loaded. Zero fill is a zero for which nothing was loaded.
Origin ledger_origin_of_store(const Ledger *ledger, const SimAccess *access, int lane) {
    Origin held = ledger->held[access->warp->index * WARP_SIZE + lane];
    const SimOp *op = access->op;
    if (op->access != SIM_STORE ||
        ledger->is_computed[sim_access_region(access, lane) - access->warp->block->variables])
        return (Origin){ORIGIN_COMPUTED};
    if (held.kind == ORIGIN_STRAY)
        return held;
    uint64_t value = sim_lane_value(access->warp, op->in[1], lane);
    size_t bytes = op->width / (op->in_count - 1U);
    if (held.kind == ORIGIN_COPY && held.offset + bytes <= held.region->size &&
        memcmp(&value, held.region->bytes + held.offset, bytes) == 0)
        return held;
    return (Origin){held.kind == ORIGIN_NONE && value == 0 ? ORIGIN_ZERO_FILL : ORIGIN_COMPUTED};
}

void ledger_note(Ledger *ledger, const SimAccess *access) {
    const SimOp *op = access->op;
    FOR_LANES (lane, access->warp->block->shared_bytes ? access->lanes : 0) {
        const SimRegion *region = sim_access_region(access, lane);
        Origin *held = &ledger->held[access->warp->index * WARP_SIZE + lane];
        bool is_shared = region->space == PTX_SPACE_SHARED;
        if (op->access == SIM_LOAD && (is_shared || region->space == PTX_SPACE_GLOBAL))
            *held =
                (Origin){is_shared ? ORIGIN_COMPUTED : ORIGIN_COPY, access->offsets[lane], region};
        if (op->access == SIM_LOAD || !is_shared)
            continue;
        Origin origin = ledger_origin_of_store(ledger, access, lane);
        for (uint32_t byte = 0; byte < op->width; byte += 4, origin.offset += 4)
            ledger->words[(region->offset + access->offsets[lane] + byte) / 4] = origin;
        held->kind = ORIGIN_NONE;
    }
}
