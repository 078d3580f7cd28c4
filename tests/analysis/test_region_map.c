// The map in which observers keep their notes on global memory.
#include "analysis/region_map.h"
#include "support/support.h"

#include <stdlib.h>

enum { SPAN_BYTES = 64, LAYERS = 3, THREADS = 4, REGIONS = 3 * REGION_CACHE_SLOTS };

// This fills the first table of a Sparse, so that a map that is one page short would fail.
enum { LARGE_SIZE = SPAN_BYTES * SPARSE_TABLE_PAGES };

typedef struct {
    RegionEntry entry;
    atomic_int first_uses; // how many threads were told that their use was the first
} CountingEntry;

typedef struct {
    RegionMap map;
    SimRegion regions[REGIONS];
} MapFixture;

static int set_up(void **state) {
    MapFixture *fixture = memory_alloc(1, sizeof *fixture);
    RegionMapLayout layout = {
        .span_bytes = SPAN_BYTES,
        .layers = LAYERS,
        .entry_bytes = sizeof(CountingEntry),
    };
    region_map_init(&fixture->map, layout);
    for (int i = 0; i < REGIONS; i++)
        fixture->regions[i] = (SimRegion){.offset = SPAN_BYTES / 2, .size = LARGE_SIZE};
    *state = fixture;
    return 0;
}

static int tear_down(void **state) {
    MapFixture *fixture = *state;
    region_map_free(&fixture->map);
    free(fixture);
    return 0;
}

// Each page of these tests is one counter.
static atomic_int *counter_at(const RegionEntry *entry, size_t span, int layer) {
    return sparse_get(&entry->pages, region_page_number(span, layer, LAYERS), sizeof(atomic_int));
}

static void an_entry_is_made_on_first_use(void **state) {
    MapFixture *fixture = *state;
    const SimRegion *region = &fixture->regions[1];
    assert_null(region_map_find(&fixture->map, region));

    RegionEntry *entry = region_map_get(&fixture->map, region);
    assert_ptr_equal(entry->region, region);
    assert_ptr_equal(region_map_get(&fixture->map, region), entry);
    assert_ptr_equal(region_map_find(&fixture->map, region), entry);
    assert_null(region_map_find(&fixture->map, &fixture->regions[0]));
}

static void every_span_has_a_page_in_each_layer(void **state) {
    MapFixture *fixture = *state;
    const SimRegion *region = &fixture->regions[0];
    RegionEntry *entry = region_map_get(&fixture->map, region);

    size_t last_span = (region->offset + region->size - 1) / SPAN_BYTES;
    for (size_t span = 0; span <= last_span; span++)
        for (int layer = 0; layer < LAYERS; layer++)
            assert_int_equal(atomic_fetch_add(counter_at(entry, span, layer), 1), 0);
}

static void clearing_drops_the_pages_and_keeps_the_uses(void **state) {
    MapFixture *fixture = *state;
    RegionEntry *entry = region_map_get(&fixture->map, &fixture->regions[0]);
    assert_int_equal(region_entry_note_use(entry, 2), 0);
    assert_int_equal(region_entry_note_use(entry, 0), 1U << 2);
    atomic_store(counter_at(entry, 5, 1), 1);

    region_map_clear_pages(&fixture->map);
    assert_null(sparse_next(&entry->pages, &(size_t){0}));
    assert_int_equal(atomic_load(counter_at(entry, 5, 1)), 0);
    assert_int_equal(region_entry_note_use(entry, 2), 1U << 2 | 1U << 0);
}

// There are more regions than a cache has slots, so they evict each other.
static void *count_in_every_region(void *data) {
    MapFixture *fixture = data;
    RegionCache cache = {.map = &fixture->map};
    for (size_t span = 0; span < LARGE_SIZE / SPAN_BYTES; span++)
        for (int i = 0; i < REGIONS; i++) {
            RegionEntry *entry = region_cache_get(&cache, &fixture->regions[i]);
            if (region_entry_note_use(entry, 0) == 0)
                atomic_fetch_add(&((CountingEntry *)entry)->first_uses, 1);
            atomic_fetch_add(counter_at(entry, span, LAYERS - 1), 1);
        }
    return NULL;
}

static void threads_share_entries_and_pages(void **state) {
    MapFixture *fixture = *state;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_in_every_region, fixture), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    assert_int_equal(fixture->map.entries.count, REGIONS);
    for (int i = 0; i < REGIONS; i++) {
        RegionEntry *entry = region_map_find(&fixture->map, &fixture->regions[i]);
        assert_int_equal(atomic_load(&((CountingEntry *)entry)->first_uses), 1);
        for (size_t span = 0; span < LARGE_SIZE / SPAN_BYTES; span++)
            assert_int_equal(atomic_load(counter_at(entry, span, LAYERS - 1)), THREADS);
    }
}

#define MAP_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        MAP_TEST(an_entry_is_made_on_first_use),
        MAP_TEST(every_span_has_a_page_in_each_layer),
        MAP_TEST(clearing_drops_the_pages_and_keeps_the_uses),
        MAP_TEST(threads_share_entries_and_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
