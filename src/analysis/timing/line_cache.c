// Within a set, the lines are kept in the order of their last use, with any empty places at the
// end. So a search from the front soon finds a line that is in use, and the last line is the one to
// evict.
#include "analysis/timing/line_cache.h"

#include "base/memory.h"

#include <stdbool.h>

LineCache line_cache_open(int lines, int ways) {
    int sets = MAX(lines / ways, 1);
    return (LineCache){
        .lines = memory_alloc((size_t)sets * (size_t)ways, sizeof(CacheLine)),
        .sets = sets,
        .ways = ways,
    };
}

void line_cache_empty(LineCache *cache) {
    memset(cache->lines, 0, (size_t)cache->sets * (size_t)cache->ways * sizeof(CacheLine));
}

// A GPU hashes an address to choose its set, so that no stride fills just one. Its hash is not
// published, so this is an ordinary one, whose constants only have to mix the bits well.
static CacheLine *set_of(const LineCache *cache, uint32_t line) {
    uint32_t hash = (line ^ (line >> 15)) * 0x2c1b3c6dU;
    hash = (hash ^ (hash >> 12)) * 0x297a2d39U;
    uint64_t set = ((uint64_t)hash * (uint64_t)cache->sets) >> 32; // scaled to the number of sets
    return cache->lines + set * (uint64_t)cache->ways;
}

// Moves a line to the front of its set, or adds it there and gives the one that it pushes out.
CacheLine *line_cache_use(LineCache *cache, uint32_t line, CacheLine *evicted) {
    CacheLine *set = set_of(cache, line);
    uint32_t tag = line + 1; // An empty place has the tag 0.

    // The search stops at the line, at an empty place, or else at the least recently used.
    int way = 0;
    while (way < cache->ways - 1 && set[way].tag != tag && set[way].tag != 0)
        way++;
    CacheLine found = set[way];

    for (; way > 0; way--)
        set[way] = set[way - 1];
    bool is_hit = found.tag == tag;
    set[0] = is_hit ? found : (CacheLine){.tag = tag};
    *evicted = is_hit ? (CacheLine){0} : found;
    return &set[0];
}

// Returns those of a line's `sectors` that the cache lacked, and now has.
unsigned line_cache_fetch(LineCache *cache, uint32_t line, unsigned sectors) {
    CacheLine evicted;
    CacheLine *place = line_cache_use(cache, line, &evicted);
    unsigned missing = sectors & ~place->sectors;
    place->sectors |= missing;
    return missing;
}
