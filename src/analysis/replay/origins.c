// byte_sources.c follows each byte from its load to its store. At a store to shared memory, the
// sources of an element's bytes are summed up here in one Origin: it is a copy of a global cell, a
// zero fill, computed, or a *stray* from a load out of bounds. Each *unit* of two bytes keeps its
// Origin.
#include "analysis/replay/origins.h"

#include "analysis/element.h"

#include <stdlib.h>

static SharedOrigins *allocate(const SimBlock *block) {
    SharedOrigins *origins = memory_alloc(1, sizeof *origins);
    origins->unit_count = DIVIDE_UP(block->shared_bytes, ORIGINS_UNIT);
    if (origins->unit_count) {
        origins->units = memory_alloc(origins->unit_count, sizeof *origins->units);
        origins->sources = byte_sources_open(block);
    }
    return origins;
}

SharedOrigins *origins_open(const SimBlock *block) {
    const SimKernel *linked = block->launch->linked;
    SharedOrigins *origins = allocate(block);
    origins->ops = linked->ops.items;
    // A block with no shared memory has no origins, so no operation is relevant in it.
    origins->is_relevant = origins->unit_count
                               ? byte_sources_find_relevant(linked)
                               : memory_alloc((size_t)linked->ops.count, sizeof(bool));
    return origins;
}

// Copies all that changes as the block runs.
static void copy_changing_parts(SharedOrigins *to, const SharedOrigins *from) {
    to->barriers = from->barriers;
    if (from->unit_count) {
        memcpy(to->units, from->units, from->unit_count * sizeof *from->units);
        byte_sources_assign(&to->sources, &from->sources);
    }
}

SharedOrigins *origins_snapshot(const SharedOrigins *origins, const SimBlock *block) {
    SharedOrigins *snapshot = allocate(block);
    copy_changing_parts(snapshot, origins);
    return snapshot;
}

void origins_restore(SharedOrigins *origins, const SharedOrigins *snapshot) {
    copy_changing_parts(origins, snapshot);
}

void origins_close(SharedOrigins *origins) {
    byte_sources_free(&origins->sources);
    free(origins->is_relevant);
    free(origins->units);
    free(origins);
}

// Whether the bytes of an element all come from one value. A loaded byte must follow the one before
// it in memory, or else repeat it, as the upper bytes of a widened value do.
static bool is_one_value(const ByteSource *bytes, uint32_t size) {
    for (uint32_t i = 1; i < size; i++)
        if (bytes[i].kind != bytes[0].kind || bytes[i].address - bytes[i - 1].address > 1)
            return false;
    return true;
}

// Returns the origin of the element of `size` bytes that begins at byte `first` of a lane's store.
static Origin origin_of_element(const SimAccess *store, int lane, const ByteSource *stored,
                                uint32_t first, uint32_t size) {
    ByteSource source = stored[first];
    if (!is_one_value(&stored[first], size))
        return (Origin){.kind = ORIGIN_COMPUTED};

    if (source.kind == BYTE_LOADED) {
        const SimMemory *memory = store->warp->block->launch->memory;
        const SimRegion *array = sim_memory_region(memory, source.address);
        return (Origin){
            .kind = ORIGIN_COPY,
            .offset = (uint32_t)(source.address - array->address),
            .region = array,
        };
    }
    if (source.kind == BYTE_STRAY)
        return (Origin){.kind = ORIGIN_STRAY};
    bool is_zero = source.kind == BYTE_CONSTANT && element_stored(store, lane, first, size) == 0;
    return (Origin){.kind = is_zero ? ORIGIN_ZERO_FILL : ORIGIN_COMPUTED};
}

// Gives an origin to each unit that a lane writes, and notes that kind of origin for the variable.
static void note_write(SharedOrigins *origins, const SimAccess *write, int lane) {
    const SimOp *op = write->op;
    const SimRegion *variable = sim_access_region(write, lane);
    uint32_t size = element_bytes(variable, op->width);

    // What an atomic or a WMMA instruction writes is always computed.
    ByteSource stored[SIM_WIDEST_ACCESS];
    bool may_copy = op->source->opcode == PTX_ST;
    if (may_copy)
        byte_sources_of_store(&origins->sources, write, lane, stored);

    for (uint32_t first = 0; first < op->width; first += size) {
        Origin origin = may_copy ? origin_of_element(write, lane, stored, first, size)
                                 : (Origin){.kind = ORIGIN_COMPUTED};
        origin.barriers = origins->barriers;
        origins->kinds_held[sim_variable_index((uint32_t)variable->address)] |= 1U << origin.kind;

        uint32_t start = variable->offset + write->offsets[lane];
        for (uint32_t byte = first; byte < first + size; byte += ORIGINS_UNIT) {
            if (origin.kind == ORIGIN_COPY)
                origin.offset = (uint32_t)(stored[byte].address - origin.region->address);
            origins->units[(start + byte) / ORIGINS_UNIT] = origin;
        }
    }
}

void origins_note_access(SharedOrigins *origins, const SimAccess *access) {
    if (!origins_follows(origins, access->op))
        return;
    byte_sources_note_access(&origins->sources, access);
    if (access->op->access != SIM_LOAD)
        FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_SHARED))
            note_write(origins, access, lane);
}

void origins_note_bad_access(SharedOrigins *origins, const SimBlock *block, const SimFault *fault) {
    if (origins_follows(origins, fault->op))
        byte_sources_note_bad_access(&origins->sources, &block->warps[fault->thread / WARP_SIZE],
                                     fault);
}

bool origins_ever_holds(const SharedOrigins *origins, const SimRegion *shared, OriginKind kind) {
    return origins->kinds_held[sim_variable_index((uint32_t)shared->address)] >> kind & 1;
}

Origin origins_at(const SharedOrigins *origins, const SimRegion *shared, uint32_t offset) {
    Origin origin = origins->units[(shared->offset + offset) / ORIGINS_UNIT];
    // In an array of results, such as a histogram's bins, a zero pads nothing: it starts a sum.
    if (origin.kind == ORIGIN_ZERO_FILL && origins_ever_holds(origins, shared, ORIGIN_COMPUTED) &&
        !origins_ever_holds(origins, shared, ORIGIN_COPY))
        origin.kind = ORIGIN_COMPUTED;
    return origin;
}
