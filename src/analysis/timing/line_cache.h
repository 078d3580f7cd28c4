// A set-associative cache of 128-byte lines, which evicts the least recently used. It holds no
// data, only a note of what it has.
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

// Returns an empty cache with room for about so many lines, in sets of `ways`.
LineCache line_cache_open(int lines, int ways);
void line_cache_empty(LineCache *cache);

// Makes a line the most recently used, and returns its place. A line that was absent comes back
// with no sectors, and `evicted` gets the one that made room for it. Otherwise `evicted` is zeroed.
CacheLine *line_cache_use(LineCache *cache, uint32_t line, CacheLine *evicted);

// Reads some sectors of a line through a cache that is never written. Returns those that it lacked,
// and now has.
unsigned line_cache_fetch(LineCache *cache, uint32_t line, unsigned sectors);
