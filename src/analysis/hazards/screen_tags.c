// A *chunk* has the tags of some neighbouring pieces of a global array, which say who has used each
// since the block's last barrier. A slot of the hash table has a chunk's index plus 1, or 0 if it
// is empty.
//
// These are the parts of a ChunkTable that are not needed at every access. The hash table uses
// linear probing, and has twice as many slots as there is room for chunks.
#include "analysis/hazards/screen_tags.h"

#include <stdlib.h>

enum { FIRST_SLOT_COUNT = 256 };

void chunk_table_grow(ChunkTable *table) {
    ChunkTable old = *table;
    table->slot_count = MAX(2 * old.slot_count, (uint32_t)FIRST_SLOT_COUNT);
    table->slots = memory_alloc(table->slot_count, sizeof *table->slots);
    table->capacity = (int)table->slot_count / 2;
    table->chunks = memory_alloc((size_t)table->capacity, sizeof *table->chunks);

    for (int i = 0; i < old.count; i++) {
        TagChunk *chunk = &table->chunks[i];
        *chunk = old.chunks[i];
        chunk->slot = chunk_table_slot(table, chunk->array, chunk->index);
        table->slots[chunk->slot] = i + 1;
    }
    chunk_table_free(&old);
}

void chunk_table_free(ChunkTable *table) {
    free(table->chunks);
    free(table->slots);
}

void chunk_table_empty(ChunkTable *table) {
    int count = table->count;
    for (int i = 0; i < count; i++)
        table->slots[table->chunks[i].slot] = 0;
    table->count = 0;
}

void chunk_table_clear_tags(ChunkTable *table) {
    for (int i = 0; i < table->capacity; i++)
        memset(table->chunks[i].tags, 0, sizeof table->chunks[i].tags);
}
