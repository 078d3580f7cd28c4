// A set-associative cache of 128-byte lines, which evicts the least recently used.
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t tag;     // 1 + the line's number, or 0 if the place is empty
    uint32_t written; // a bit for each word that has not gone to DRAM yet
    uint32_t sectors; // a bit for each sector that has been fetched
} CacheLine;

// Its owner frees `lines`.
typedef struct {
    CacheLine *lines;
    int sets, ways;
} LineCache;

LineCache line_cache_open(int lines, int ways);
void line_cache_empty(LineCache *cache);

// Returns a line's place. A line that was absent comes back with no sectors, and `evicted` gets the
// one that made room for it. Otherwise `evicted` is zeroed.
CacheLine *line_cache_touch(LineCache *cache, uint32_t line, CacheLine *evicted);
