// A byte is *unset* if it has a value that nobody gave it, and that value's *origin* is where it
// was first read. Shared and local memory have a state for each byte. A global region has a bit for
// each byte, which blocks on other cores may be changing, so those are read and written atomically.
// In a correct kernel nearly all that is read is set, so each space has a shortcut: a count of the
// unset bytes of each shared variable, one flag for all local memory, and the *leading* set bytes
// of a region.
#include "analysis/hazards/unset_memory.h"

#include "base/bits.h"

#include <stdlib.h>

// These are the states of a byte. Each unset one has one of the two lowest bits.
enum { IS_SET = 0, NEVER_WRITTEN = 1, HAS_UNSET_COPY = 2 };

enum { WORD_BYTES = 4, MOST_BYTES_AT_ONCE = 32 };

// A recursive function's variable has a copy for each depth, and its region has them all.
static uint32_t size_with_copies(const SimKernel *linked, int variable) {
    uint32_t size = linked->module->variables.items[variable].size;
    for (int i = 0; i < linked->variables.count; i++) {
        const SimRegion *region = &linked->variables.items[i];
        if (region->space == PTX_SPACE_LOCAL &&
            (int)region->offset == linked->variable_offsets[variable])
            size = MAX(size, region->size);
    }
    return size;
}

// Returns the states of one thread's local memory as it starts, or NULL if all of it counts as set.
// The optimiser may leave a part of a local variable unwritten, and read it all the same. So only
// the -G form's local memory starts as unset.
static uint8_t *initial_local_states(const SimKernel *linked) {
    const PtxModule *module = linked->module;
    if (!module->is_debug)
        return NULL;

    uint8_t *states = NULL;
    for (int i = 0; i < module->variables.count; i++) {
        const PtxVariable *variable = &module->variables.items[i];
        if (variable->space != PTX_SPACE_LOCAL || linked->variable_offsets[i] < 0)
            continue;
        if (!states)
            states = memory_alloc(linked->local_bytes, 1);
        memset(states + linked->variable_offsets[i], NEVER_WRITTEN, size_with_copies(linked, i));
    }
    return states;
}

static UnsetBytes open_bytes(size_t size) {
    return (UnsetBytes){.states = memory_alloc(size + WORD_BYTES, 1), .size = size};
}

UnsetMemory unset_memory_open(const SimBlock *block) {
    const SimKernel *linked = block->launch->linked;
    return (UnsetMemory){
        .block = block,
        .shared = open_bytes(block->shared_bytes),
        .local = open_bytes((size_t)block->warp_count * WARP_SIZE * linked->local_bytes),
        .unset_counts = memory_alloc((size_t)linked->variables.count, sizeof(uint32_t)),
        .local_start = initial_local_states(linked),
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

    if (memory->local_start) {
        for (size_t at = 0; at < memory->local.size; at += linked->local_bytes)
            memcpy(memory->local.states + at, memory->local_start, linked->local_bytes);
        memory->has_unset_local = true;
    } else if (memory->has_unset_local) {
        memset(memory->local.states, IS_SET, memory->local.size);
        memory->has_unset_local = false;
    }
}

// Returns how many bytes at the start of a global region are surely set.
static uint32_t leading_set_bytes(const SimRegion *region) {
    if (!region->set.bits)
        return region->size;
    return __atomic_load_n(&region->set.leading, __ATOMIC_RELAXED);
}

// Returns a bit for each of up to 32 bytes of a global region that is unset.
static uint32_t read_global(const SimRegion *region, uint32_t offset, uint32_t size) {
    if (offset + size <= leading_set_bytes(region))
        return 0;

    const uint64_t *words = region->set.bits + offset / WORD_BITS;
    uint32_t shift = offset % WORD_BITS;
    uint64_t set = __atomic_load_n(&words[0], __ATOMIC_RELAXED) >> shift;
    if (shift + size > WORD_BITS)
        set |= __atomic_load_n(&words[1], __ATOMIC_RELAXED) << (WORD_BITS - shift);
    return (uint32_t)(~set & bits_low(size));
}

static bool has_unset_global(const SimRegion *region, uint32_t offset, uint32_t size) {
    for (uint32_t at = 0; at < size; at += MOST_BYTES_AT_ONCE)
        if (read_global(region, offset + at, MIN(size - at, (uint32_t)MOST_BYTES_AT_ONCE)))
            return true;
    return false;
}

// Counts the unset states among the eight in a word. Each becomes a byte of 0 or 1, and the
// multiplication sums those bytes into the top one.
static uint32_t count_unset_in_word(uint64_t states) {
    const uint64_t one_in_each_byte = 0x0101010101010101;
    uint64_t unset = (states | states >> 1) & one_in_each_byte;
    return (uint32_t)(unset * one_in_each_byte >> (WORD_BITS - 8));
}

static uint32_t count_unset(const uint8_t *states, uint32_t size) {
    uint32_t count = 0;
    uint32_t at = 0;
    for (; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, states + at, sizeof word);
        count += count_unset_in_word(word);
    }
    for (; at < size; at++)
        if (states[at] != IS_SET)
            count++;
    return count;
}

// Returns where the number of a shared variable's unset bytes is kept.
static uint32_t *unset_count_of(const UnsetMemory *memory, const SimRegion *variable) {
    return &memory->unset_counts[variable - memory->block->variables];
}

static uint8_t *shared_states_of(const UnsetMemory *memory, SimRun run) {
    return memory->shared.states + run.region->offset + run.offset;
}

bool unset_memory_is_all_set(const UnsetMemory *memory, const SimRegion *region) {
    if (region->space == PTX_SPACE_LOCAL)
        return !memory->has_unset_local;
    if (region->space == PTX_SPACE_SHARED)
        return *unset_count_of(memory, region) == 0;
    return leading_set_bytes(region) == region->size;
}

// Returns false only if every byte that an access uses is surely set.
bool unset_memory_may_matter(const UnsetMemory *memory, const SimAccess *access) {
    const SimRegion *region = access->region;
    if (!region)
        return true;
    if (unset_memory_is_all_set(memory, region))
        return false;
    if (region->space == PTX_SPACE_LOCAL)
        return true;

    SimLanes lanes = sim_access_few_lanes_in(access, region->space);
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        bool has_unset = region->space == PTX_SPACE_SHARED
                             ? count_unset(shared_states_of(memory, run), run.size) > 0
                             : has_unset_global(region, run.offset, run.size);
        if (has_unset)
            return true;
    }
    return false;
}

static bool is_in_block(const SimRegion *region) {
    return region->space == PTX_SPACE_SHARED || region->space == PTX_SPACE_LOCAL;
}

// Returns the index of a place's state, in shared or local memory.
static size_t state_index(const UnsetMemory *memory, MemoryPlace place) {
    size_t index = (size_t)place.region->offset + place.offset;
    if (place.region->space == PTX_SPACE_LOCAL)
        index += (size_t)place.thread * memory->block->launch->linked->local_bytes;
    return index;
}

// Returns a bit for each byte that is unset. If the first of those is a copy, `*origin` gets its
// origin.
uint32_t unset_memory_read(const UnsetMemory *memory, MemoryPlace place, uint32_t size,
                           TaintOrigin *origin) {
    if (!is_in_block(place.region))
        return read_global(place.region, place.offset, size);

    bool is_shared = place.region->space == PTX_SPACE_SHARED;
    const UnsetBytes *bytes = is_shared ? &memory->shared : &memory->local;
    size_t first = state_index(memory, place);
    uint32_t unset = 0;
    for (uint32_t i = 0; i < size; i++) {
        uint8_t state = bytes->states[first + i];
        if (state == IS_SET)
            continue;
        if (!unset && state == HAS_UNSET_COPY)
            *origin = bytes->origins[(first + i) / WORD_BYTES];
        unset |= 1U << i;
    }
    return unset;
}

// Global memory keeps no origins, so the next read of an unset byte becomes its origin.
static void write_global(const SimRegion *region, uint32_t offset, uint32_t size, uint32_t unset) {
    if (!region->set.bits)
        return;
    if (unset)
        __atomic_store_n((uint32_t *)&region->set.leading, 0, __ATOMIC_RELAXED);

    for (uint32_t i = 0; i < size; i++) {
        uint64_t *word = &region->set.bits[(offset + i) / WORD_BITS];
        uint64_t bit = (uint64_t)1 << ((offset + i) % WORD_BITS);
        if (bits_has(unset, i))
            __atomic_fetch_and(word, ~bit, __ATOMIC_RELAXED);
        else
            __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
    }
}

static void write_states(UnsetBytes *bytes, size_t first, uint32_t size, uint32_t unset,
                         TaintOrigin origin) {
    if (unset && !bytes->origins)
        bytes->origins = memory_alloc(bytes->size / WORD_BYTES + 1, sizeof origin);

    for (uint32_t i = 0; i < size; i++) {
        bytes->states[first + i] = bits_has(unset, i) ? HAS_UNSET_COPY : IS_SET;
        if (bits_has(unset, i))
            bytes->origins[(first + i) / WORD_BYTES] = origin;
    }
}

// Makes the bytes that have a bit in `unset` copies of an unset value, and the others set.
void unset_memory_write(UnsetMemory *memory, MemoryPlace place, uint32_t size, uint32_t unset,
                        TaintOrigin origin) {
    if (!is_in_block(place.region)) {
        write_global(place.region, place.offset, size, unset);
        return;
    }

    size_t first = state_index(memory, place);
    if (place.region->space == PTX_SPACE_LOCAL) {
        write_states(&memory->local, first, size, unset, origin);
        if (unset)
            memory->has_unset_local = true;
        return;
    }

    uint32_t *count = unset_count_of(memory, place.region);
    *count -= count_unset(memory->shared.states + first, size);
    write_states(&memory->shared, first, size, unset, origin);
    *count += (uint32_t)__builtin_popcount(unset);
}

void unset_memory_set_global(const SimAccess *access, SimLanes lanes) {
    if (!lanes || (access->region && leading_set_bytes(access->region) == access->region->size))
        return;

    BitsWriter writer = {0};
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        if (run.offset + run.size > leading_set_bytes(run.region))
            bits_writer_add(&writer, run.region->set.bits, run.offset, run.size);
    }
    bits_writer_flush(&writer);
}

void unset_memory_set_shared(UnsetMemory *memory, const SimAccess *access, SimLanes lanes) {
    while (lanes) {
        SimRun run = sim_access_take_run(access, &lanes);
        uint8_t *states = shared_states_of(memory, run);
        *unset_count_of(memory, run.region) -= count_unset(states, run.size);
        memset(states, IS_SET, run.size);
    }
}
