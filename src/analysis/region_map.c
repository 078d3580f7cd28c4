// A RegionMap keeps an observer's notes on the memory that a launch uses. Each region has an entry
// with *pages* of notes. A page describes one *span* of the region's bytes, and a span has one page
// in each *layer*.
//
// A launch uses only a few regions, so the entries are a plain list, which a lock guards. Pages
// need no lock, and take no memory until they are used, so a sample of blocks costs little however
// large their arrays are.
#include "analysis/region_map.h"

#include <stdlib.h>

void region_map_init(RegionMap *map, RegionMapLayout layout) {
    layout.layers = MAX(layout.layers, 1);
    layout.entry_bytes = MAX(layout.entry_bytes, sizeof(RegionEntry));
    *map = (RegionMap){.layout = layout};
    pthread_mutex_init(&map->lock, NULL);
}

void region_map_free(RegionMap *map) {
    for (int i = 0; i < map->entries.count; i++) {
        sparse_close(&map->entries.items[i]->pages);
        free(map->entries.items[i]);
    }
    free(map->entries.items);
    pthread_mutex_destroy(&map->lock);
}

// There is room for spans that are counted from the start of the region's state space, as well as
// for those that are counted from the region's own start.
static Sparse open_pages(const RegionMapLayout *layout, const SimRegion *region) {
    size_t last_span = (size_t)(((uint64_t)region->offset + region->size) / layout->span_bytes);
    return sparse_open(region_page_number(last_span, layout->layers - 1, layout->layers));
}

void region_map_clear_pages(RegionMap *map) {
    for (int i = 0; i < map->entries.count; i++) {
        RegionEntry *entry = map->entries.items[i];
        sparse_close(&entry->pages);
        entry->pages = open_pages(&map->layout, entry->region);
    }
}

RegionEntry *region_map_find(const RegionMap *map, const SimRegion *region) {
    for (int i = 0; i < map->entries.count; i++)
        if (map->entries.items[i]->region == region)
            return map->entries.items[i];
    return NULL;
}

RegionEntry *region_map_get(RegionMap *map, const SimRegion *region) {
    pthread_mutex_lock(&map->lock);
    RegionEntry *entry = region_map_find(map, region);
    if (!entry) {
        entry = memory_alloc(1, map->layout.entry_bytes);
        entry->region = region;
        entry->pages = open_pages(&map->layout, region);
        *ARRAY_PUSH(&map->entries) = entry;
    }
    pthread_mutex_unlock(&map->lock);
    return entry;
}
