// The screen's record of one block. Each granule of memory has a *tag*, which says who has used it
// in the present *interval*, the time since the block's last barrier. The tags of global memory are
// kept in *chunks*, which a ChunkTable owns.
#pragma once

#include "analysis/region_map.h"
#include "base/bits.h"
#include "sim/block.h"

// A tag is the sum of an interval, a user and perhaps TAG_WROTE. Intervals only grow, so a barrier
// need not clear any tags: those that are less than the present interval count as unused.
typedef int32_t GranuleTag;

enum {
    TAG_WROTE = 1,
    TAG_THREAD_STEP = 2,      // a thread's number is multiplied by this
    TAG_INTERVAL_STEP = 4096, // and an interval's by this
    TAG_LAST_INTERVAL = INT32_MAX - TAG_INTERVAL_STEP,

    // Two more users come after the threads. The first stands for several threads. The second makes
    // all atomics, so that they do not conflict with each other.
    TAG_MANY_READERS = SIM_MOST_BLOCK_THREADS * TAG_THREAD_STEP,
    TAG_ATOMICS = TAG_MANY_READERS + TAG_THREAD_STEP,
};

// Notes one use of a granule. Returns whether another user has it too, and one of the two wrote.
static inline bool tag_one(GranuleTag *tag, GranuleTag own, GranuleTag interval) {
    GranuleTag old = *tag >= interval ? *tag : own;
    bool is_other = (old ^ own) > TAG_WROTE;
    *tag = is_other ? interval | TAG_MANY_READERS : own | old;
    return is_other && (old | own) & TAG_WROTE;
}

enum { TAGS_IN_VECTOR = 4 };
typedef GranuleTag TagVector
    __attribute__((vector_size(TAGS_IN_VECTOR * sizeof(GranuleTag)), aligned(sizeof(GranuleTag))));

// Does what tag_one does, for a vector of granules. A comparison of vectors gives all ones where it
// holds. The result has TAG_WROTE set where there is a conflict.
static inline TagVector tag_vector(TagVector *tags, TagVector own, GranuleTag interval) {
    TagVector old = *tags;
    TagVector is_current = old >= interval;
    TagVector is_other = is_current & ((old ^ own) > TAG_WROTE);
    *tags = (is_other & (interval | TAG_MANY_READERS)) | (~is_other & (own | (is_current & old)));
    return is_other & (old | own);
}

// Notes uses of `count` granules, with the tags `own`, `own` + `step` and so on. Returns whether
// any of them is in conflict.
static inline bool tag_granules(GranuleTag *tags, int count, GranuleTag own, GranuleTag step) {
    GranuleTag interval = own & -TAG_INTERVAL_STEP;
    TagVector owns = {own, own + step, own + 2 * step, own + 3 * step};
    TagVector conflicts = {0};
    int i = 0;
    for (; i + TAGS_IN_VECTOR <= count; i += TAGS_IN_VECTOR) {
        conflicts |= tag_vector((TagVector *)&tags[i], owns, interval);
        owns += TAGS_IN_VECTOR * step;
    }

    bool has_conflict = (conflicts[0] | conflicts[1] | conflicts[2] | conflicts[3]) & TAG_WROTE;
    for (; i < count; i++)
        if (tag_one(&tags[i], own + i * step, interval))
            has_conflict = true;
    return has_conflict;
}

enum { CHUNK_GRANULES = 32 };

// The tags of neighbouring granules of a global array, some of which the running block has used.
typedef struct {
    GranuleTag tags[CHUNK_GRANULES];
    const RegionEntry *array;
    uint32_t index; // among the array's chunks
    uint32_t slot;  // in the hash table
    // These cover the block's whole run. The low half has a bit for each granule that was read, and
    // the high half one for each that was written.
    uint64_t marks;
} TagChunk;

// A table is empty when zeroed. The chunks past `count` keep their tags, which do no harm when a
// chunk is used again, since they belong to past intervals.
typedef struct {
    TagChunk *chunks;
    int count, capacity;
    int *slots;          // a hash table of indices into `chunks`, plus 1; 0 in an empty slot
    uint32_t slot_count; // a power of two
} ChunkTable;

void chunk_table_grow(ChunkTable *table);
void chunk_table_free(ChunkTable *table);

// Removes all chunks, in a time that depends only on how many there are.
void chunk_table_empty(ChunkTable *table);

// Zeroes every tag, so that intervals can be counted from the start again.
void chunk_table_clear_tags(ChunkTable *table);

// Returns the slot that has a chunk, or else the empty one where it belongs.
static inline uint32_t chunk_table_slot(const ChunkTable *table, const RegionEntry *array,
                                        uint32_t index) {
    for (uint32_t probe = bits_hash((uint64_t)(uintptr_t)array + index);; probe++) {
        uint32_t slot = probe & (table->slot_count - 1);
        if (!table->slots[slot])
            return slot;
        const TagChunk *chunk = &table->chunks[table->slots[slot] - 1];
        if (chunk->index == index && chunk->array == array)
            return slot;
    }
}

// Finds a chunk, or adds one with no marks. The result lasts until the next call.
static inline TagChunk *chunk_table_get(ChunkTable *table, const RegionEntry *array,
                                        uint32_t index) {
    if (table->count == table->capacity)
        chunk_table_grow(table);
    uint32_t slot = chunk_table_slot(table, array, index);
    if (table->slots[slot])
        return &table->chunks[table->slots[slot] - 1];

    TagChunk *chunk = &table->chunks[table->count++];
    chunk->array = array;
    chunk->index = index;
    chunk->slot = slot;
    chunk->marks = 0;
    table->slots[slot] = table->count;
    return chunk;
}
