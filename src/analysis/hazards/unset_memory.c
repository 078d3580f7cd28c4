#include "analysis/hazards/unset_memory.h"

#include "base/bits.h"

#include <stdlib.h>

enum { IS_SET, NEVER_WRITTEN, HAS_COPY };
enum { WORD_BYTES = 4 };

// The optimiser may leave a part of a local variable unwritten, and read it all the same. So only
// the -G form's local memory starts as unset.
static uint8_t *local_start(const SimKernel *linked) {
    const PtxModule *module = linked->module;
    uint8_t *states = NULL;
    for (int i = 0; i < module->variables.count && module->is_debug; i++) {
        const PtxVariable *variable = &module->variables.items[i];
        if (variable->space != PTX_SPACE_LOCAL || linked->variable_offsets[i] < 0)
            continue;
        states = states ? states : memory_alloc(linked->local_bytes, 1);
        memset(states + linked->variable_offsets[i], NEVER_WRITTEN, variable->size);
    }
    return states;
}

UnsetMemory unset_memory_open(const SimBlock *block) {
    const SimKernel *linked = block->launch->linked;
    size_t local_bytes = (size_t)block->warp_count * WARP_SIZE * linked->local_bytes;
    return (UnsetMemory){
        .block = block,
        .shared = {.states = memory_alloc(block->shared_bytes + WORD_BYTES, 1),
                   .size = block->shared_bytes},
        .local = {.states = memory_alloc(local_bytes + WORD_BYTES, 1), .size = local_bytes},
        .unset_counts = memory_alloc((size_t)linked->variables.count, sizeof(uint32_t)),
        .local_start = local_start(linked),
    };
}

void unset_memory_close(UnsetMemory *memory) {
    free(memory->shared.states);
    free(memory->shared.origins);
    free(memory->local.states);
    free(memory->local.origins);
    free(memory->unset_counts);
    free(memory->local_start);
}

void unset_memory_begin_block(UnsetMemory *memory) {
    const SimKernel *linked = memory->block->launch->linked;
    memset(memory->shared.states, NEVER_WRITTEN, memory->shared.size);
    for (int i = 0; i < linked->variables.count; i++)
        memory->unset_counts[i] = memory->block->variables[i].size;
    if (memory->has_unset_local && !memory->local_start)
        memset(memory->local.states, IS_SET, memory->local.size);
    for (size_t at = 0; memory->local_start && at < memory->local.size; at += linked->local_bytes)
        memcpy(memory->local.states + at, memory->local_start, linked->local_bytes);
    memory->has_unset_local = memory->local_start;
}

// Blocks on other cores may change the bits beside these, or lower `leading`.
static uint32_t leading_of(const SimRegion *region) {
    return region->set.bits ? __atomic_load_n(&region->set.leading, __ATOMIC_RELAXED)
                            : region->size;
}

static uint32_t unset_in_global(const SimRegion *region, uint32_t offset, uint32_t size) {
    if (offset + size <= leading_of(region))
        return 0;
    const uint64_t *words = region->set.bits + offset / WORD_BITS;
    uint32_t shift = offset % WORD_BITS;
    uint64_t set = __atomic_load_n(words, __ATOMIC_RELAXED) >> shift;
    if (shift + size > WORD_BITS)
        set |= __atomic_load_n(words + 1, __ATOMIC_RELAXED) << (WORD_BITS - shift);
    return (uint32_t)(~set & bits_low(size));
}

static bool has_unset_global(const SimRegion *region, uint32_t offset, uint32_t size) {
    for (uint32_t at = 0; at < size; at += 32)
        if (unset_in_global(region, offset + at, MIN(size - at, 32U)))
            return true;
    return false;
}

static uint32_t count_unset(const uint8_t *states, uint32_t size) {
    const uint64_t ones = 0x0101010101010101;
    uint32_t count = 0;
    uint32_t at = 0;
    for (uint64_t eight; at + sizeof eight <= size; at += sizeof eight) {
        memcpy(&eight, states + at, sizeof eight);
        count += (uint32_t)(((eight | eight >> 1) & ones) * ones >> 56);
    }
    for (; at < size; at++)
        count += states[at] != IS_SET;
    return count;
}

bool unset_memory_is_all_set(const UnsetMemory *memory, const SimRegion *region) {
    return region->space == PTX_SPACE_LOCAL ? !memory->has_unset_local
           : region->space == PTX_SPACE_SHARED
               ? !memory->unset_counts[region - memory->block->variables]
               : leading_of(region) == region->size;
}

bool unset_memory_may_matter(const UnsetMemory *memory, const SimAccess *access) {
    const SimRegion *region = access->region;
    if (!region)
        return true;
    if (unset_memory_is_all_set(memory, region))
        return false;
    if (region->space == PTX_SPACE_LOCAL)
        return true;
    bool is_shared = region->space == PTX_SPACE_SHARED;
    for (SimLanes lanes = sim_access_few_lanes_in(access, region->space); lanes;) {
        SimRun run = sim_access_take_run(access, &lanes);
        if (is_shared
                ? count_unset(memory->shared.states + region->offset + run.offset, run.size) > 0
                : has_unset_global(region, run.offset, run.size))
            return true;
    }
    return false;
}

static size_t index_of(const UnsetMemory *memory, MemoryPlace place) {
    size_t thread = place.region->space == PTX_SPACE_LOCAL ? (size_t)place.thread : 0;
    return thread * memory->block->launch->linked->local_bytes + place.region->offset +
           place.offset;
}

uint32_t unset_memory_read(const UnsetMemory *memory, MemoryPlace place, uint32_t size,
                           TaintOrigin *origin) {
    PtxSpace space = place.region->space;
    if (space != PTX_SPACE_SHARED && space != PTX_SPACE_LOCAL)
        return unset_in_global(place.region, place.offset, size);
    const UnsetBytes *bytes = space == PTX_SPACE_SHARED ? &memory->shared : &memory->local;
    size_t first = index_of(memory, place);
    uint32_t unset = 0;
    for (uint32_t i = 0; i < size; i++) {
        if (!unset && bytes->states[first + i] == HAS_COPY)
            *origin = bytes->origins[(first + i) / WORD_BYTES];
        unset |= (uint32_t)(bytes->states[first + i] != IS_SET) << i;
    }
    return unset;
}

static void write_global(const SimRegion *region, uint32_t offset, uint32_t size, uint32_t unset) {
    if (unset && region->set.bits)
        __atomic_store_n((uint32_t *)&region->set.leading, 0, __ATOMIC_RELAXED);
    for (uint32_t i = 0; region->set.bits && i < size; i++) {
        uint64_t *word = &region->set.bits[(offset + i) / WORD_BITS];
        uint64_t bit = (uint64_t)1 << (offset + i) % WORD_BITS;
        if (unset >> i & 1)
            __atomic_fetch_and(word, ~bit, __ATOMIC_RELAXED);
        else
            __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
    }
}

void unset_memory_write(UnsetMemory *memory, MemoryPlace place, uint32_t size, uint32_t unset,
                        TaintOrigin origin) {
    PtxSpace space = place.region->space;
    if (space != PTX_SPACE_SHARED && space != PTX_SPACE_LOCAL) {
        write_global(place.region, place.offset, size, unset);
        return;
    }
    UnsetBytes *bytes = space == PTX_SPACE_SHARED ? &memory->shared : &memory->local;
    if (unset && !bytes->origins)
        bytes->origins = memory_alloc(bytes->size / WORD_BYTES + 1, sizeof origin);
    size_t first = index_of(memory, place);
    uint32_t were_unset = 0;
    for (uint32_t i = 0; i < size; i++) {
        were_unset += bytes->states[first + i] != IS_SET;
        bytes->states[first + i] = unset >> i & 1 ? HAS_COPY : IS_SET;
        if (unset >> i & 1)
            bytes->origins[(first + i) / WORD_BYTES] = origin;
    }
    if (space == PTX_SPACE_SHARED)
        memory->unset_counts[place.region - memory->block->variables] +=
            (uint32_t)__builtin_popcount(unset) - were_unset;
    else
        memory->has_unset_local |= unset != 0;
}

void unset_memory_set_global(const SimAccess *access, SimLanes lanes) {
    BitsWriter writer = {0};
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        if (run.offset + run.size > leading_of(run.region))
            bits_writer_add(&writer, run.region->set.bits, run.offset, run.size);
        else if (access->region && leading_of(run.region) == run.region->size)
            return;
    }
    bits_writer_flush(&writer);
}

void unset_memory_set_shared(UnsetMemory *memory, const SimAccess *access, SimLanes lanes) {
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        uint8_t *states = memory->shared.states + run.region->offset + run.offset;
        memory->unset_counts[run.region - memory->block->variables] -=
            count_unset(states, run.size);
        memset(states, IS_SET, run.size);
    }
}
