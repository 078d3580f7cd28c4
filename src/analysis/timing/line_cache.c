#include "analysis/timing/line_cache.h"

#include "base/memory.h"

LineCache line_cache_open(int lines, int ways) {
    int sets = MAX(lines / ways, 1);
    return (LineCache){.lines = memory_alloc((size_t)sets * (size_t)ways, sizeof(CacheLine)),
                       .sets = sets,
                       .ways = ways};
}

void line_cache_empty(LineCache *cache) {
    memset(cache->lines, 0, (size_t)cache->sets * (size_t)cache->ways * sizeof(CacheLine));
}

// A GPU hashes an address to choose its set, so that no stride fills just one. Within a set, the
// lines are in the order of their last use.
CacheLine *line_cache_touch(LineCache *cache, uint32_t line, CacheLine *evicted) {
    uint32_t hash = (line ^ line >> 15) * 0x2c1b3c6dU;
    hash = (hash ^ hash >> 12) * 0x297a2d39U;
    CacheLine *set =
        cache->lines + ((uint64_t)hash * (uint64_t)cache->sets >> 32) * (uint64_t)cache->ways;
    int way = 0;
    while (way < cache->ways - 1 && set[way].tag != line + 1 && set[way].tag)
        way++;
    CacheLine found = set[way];
    CacheLine fresh = {.tag = line + 1};
    for (; way > 0; way--)
        set[way] = set[way - 1];
    *set = found.tag == fresh.tag ? found : fresh;
    *evicted = found.tag == fresh.tag ? (CacheLine){0} : found;
    return set;
}
