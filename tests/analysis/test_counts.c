// The simulator's counts against worked exercises, and against formulas for random launches.
#include "support/support.h"

#include "ui/queries/check.h"

// Without the counts by line. No launch here may have a finding.
static Counts sample(Headless *headless, Text typed, int64_t blocks) {
    State state = state_of(typed.s);
    Check check;
    Error error;
    assert_fine(check_launch(&(CheckJob){.simulator = headless->devices.simulator,
                                         .settings = state_scene(&state)->settings,
                                         .sample = blocks},
                             &check, &error),
                error);
    assert_int_equal(check.inspection.findings.count, 0);
    Counts counts = check.inspection.counts;
    uint64_t by_line = 0;
    for (int i = 0; i < counts.lines.count; i++)
        by_line += counts.lines.items[i].work.global[SIM_LOAD].pieces;
    assert_int_equal(by_line, counts.work.global[SIM_LOAD].pieces);
    check_free(&check);
    return (Counts){.threads = counts.threads,
                    .warps = counts.warps,
                    .work = counts.work,
                    .blocks_run = counts.blocks_run,
                    .blocks = counts.blocks};
}

static Counts count(Headless *headless, Text typed) {
    return sample(headless, typed, 0);
}

static void loads_match_the_worked_exercises(void **headless) {
    const struct {
        const char *size;
        int64_t tile;
        uint64_t naive, tiled;
        int64_t blocks;
    } rows[] = {
        {.size = "3x3x3", .tile = 2, .naive = 54, .tiled = 36},
        {.size = "4x4x4", .tile = 2, .naive = 128, .tiled = 64},
        {.size = "80x48x128", .tile = 16, .naive = 983040, .tiled = 61440},
        {.size = "80x48x128", .tile = 32, .naive = 983040, .tiled = 33792},
        {.size = "100x100x100", .tile = 16, .naive = 2000000, .tiled = 140000},
        {.size = "1024x1024x1024",
         .tile = 32,
         .naive = 2147483648,
         .tiled = 67108864,
         .blocks = 1}, // from a sample, as it takes a while
    };
    for (int i = 0; i < COUNT_OF(rows); i++)
        for (int tiled = 0; tiled < 2; tiled++) {
            Text typed = text_format("matmul --size %s --block %d --kernel %s", rows[i].size,
                                     (int)rows[i].tile, tiled ? "tiled" : "naive");
            assert_int_equal(sample(*headless, typed, rows[i].blocks).work.global[SIM_LOAD].values,
                             tiled ? rows[i].tiled : rows[i].naive);
        }
}

// The sectors of each warp's store to C, from an enumeration of its threads.
static int stored_sectors(int m, int n, Dim3 block, bool is_swapped) {
    int sectors = 0;
    int across = is_swapped ? block.y : block.x;
    int down = is_swapped ? block.x : block.y;
    for (int top = 0; top < m; top += down)
        for (int left = 0; left < n; left += across)
            for (int first = 0; first < block.x * block.y; first += 32) {
                bool seen[40 * 40 / 8] = {0};
                for (int t = first; t < MIN(first + 32, block.x * block.y); t++) {
                    int row = top + (is_swapped ? t % block.x : t / block.x);
                    int col = left + (is_swapped ? t / block.x : t % block.x);
                    if (row < m && col < n && !seen[(row * n + col) / 8])
                        sectors += seen[(row * n + col) / 8] = true;
                }
            }
    return sectors;
}

static void traffic_matches_formulas(void **headless) {
    uint32_t seed = 1;
    for (int trial = 0; trial < 60; trial++) {
        int m = 1 + random_below(&seed, 40);
        int k = 1 + random_below(&seed, 40);
        int n = 1 + random_below(&seed, 40);
        int kernel = trial % 3;
        int tile = 1 + random_below(&seed, 32);
        Dim3 block = {tile, kernel == 1 ? tile : 1 + random_below(&seed, 32), 1};
        Text typed = text_format("matmul --size %dx%dx%d --block %dx%d --kernel %s", m, k, n,
                                 block.x, block.y, matmul_scene.kernels[kernel]);
        Counts counts = count(*headless, typed);
        int across = DIVIDE_UP(n, tile);
        int down = DIVIDE_UP(m, tile);
        int padded = across * down * tile * tile * ROUND_UP(k, tile);
        int loads = kernel == 1 ? m * k * across + k * n * down : 2 * m * k * n;
        assert_int_equal(counts.work.global[SIM_LOAD].values, loads);
        assert_int_equal(counts.work.global[SIM_STORE].values, m * n);
        assert_int_equal(counts.work.global[SIM_STORE].pieces,
                         stored_sectors(m, n, block, kernel == 2));
        assert_int_equal(counts.work.shared[SIM_LOAD].values, kernel == 1 ? 2 * padded : 0);
        assert_int_equal(counts.work.shared[SIM_STORE].values, kernel == 1 ? 2 * padded / tile : 0);
        assert_int_equal(counts.work.flops, kernel == 1 ? 2 * padded : 2 * m * k * n);
        assert_int_equal(counts.threads.total - counts.threads.no_output, m * n);
        Counts estimate = sample(*headless, typed, 2);
        assert_int_equal(estimate.work.global[SIM_LOAD].values, loads);
        assert_int_equal(estimate.warps.divergent, counts.warps.divergent);
    }
}

static void warps_match_the_worked_exercises(void **headless) {
    const struct {
        const char *size, *block;
        int warps, divergent, idle_warps, idle_threads;
    } rows[] = {
        {.size = "2000x1",
         .block = "512x1",
         .warps = 64,
         .divergent = 1,
         .idle_warps = 1,
         .idle_threads = 48},
        {.size = "76x62",
         .block = "16x16",
         .warps = 160,
         .divergent = 31,
         .idle_warps = 5,
         .idle_threads = 408},
        {.size = "76x62",
         .block = "32x8",
         .warps = 192,
         .divergent = 62,
         .idle_warps = 6,
         .idle_threads = 1432},
        {.size = "76x62",
         .block = "8x32",
         .warps = 160,
         .divergent = 25,
         .idle_warps = 0,
         .idle_threads = 408},
        {.size = "200x150",
         .block = "16x16",
         .warps = 1040,
         .divergent = 75,
         .idle_warps = 65,
         .idle_threads = 3280},
        {.size = "800x600",
         .block = "16x16",
         .warps = 15200,
         .divergent = 0,
         .idle_warps = 200,
         .idle_threads = 6400},
        {.size = "600x800",
         .block = "16x16",
         .warps = 15200,
         .divergent = 400,
         .idle_warps = 0,
         .idle_threads = 6400},
        {.size = "600x799",
         .block = "16x16",
         .warps = 15200,
         .divergent = 437,
         .idle_warps = 0,
         .idle_threads = 7000},
        {.size = "400x900",
         .block = "32x32",
         .warps = 12064,
         .divergent = 900,
         .idle_warps = 364,
         .idle_threads = 26048},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        Counts counts = count(
            *headless, text_format("index --size %s --block %s", rows[i].size, rows[i].block));
        assert_int_equal(counts.warps.total, rows[i].warps);
        assert_int_equal(counts.warps.divergent, rows[i].divergent);
        assert_int_equal(counts.warps.idle, rows[i].idle_warps);
        assert_int_equal(counts.threads.idle, rows[i].idle_threads);
    }
}

static void warps_match_an_enumeration_of_threads(void **headless) {
    uint32_t seed = 1;
    for (int trial = 0; trial < 60; trial++) {
        int side[3];
        int block[3];
        int grid[3];
        int kinds[3] = {0}; // idle, divergent, full
        for (int i = 0; i < 3; i++) {
            side[i] = 1 + random_below(&seed, i < 2 ? 50 : 5);
            block[i] = 1 + random_below(&seed, i < 2 ? 18 : 3);
            grid[i] = (side[i] + block[i] - 1) / block[i];
        }
        int threads = block[0] * block[1] * block[2];
        int blocks = grid[0] * grid[1] * grid[2];
        for (int b = 0; b < blocks; b++)
            for (int first = 0; first < threads; first += 32) {
                int inside = 0;
                int lanes = MIN(threads - first, 32);
                for (int t = first; t < first + lanes; t++)
                    inside +=
                        b % grid[0] * block[0] + t % block[0] < side[0] &&
                        b / grid[0] % grid[1] * block[1] + t / block[0] % block[1] < side[1] &&
                        b / grid[0] / grid[1] * block[2] + t / block[0] / block[1] < side[2];
                kinds[(inside > 0) + (inside == lanes)]++;
            }
        Counts counts =
            count(*headless, text_format("index --size %dx%dx%d --block %dx%dx%d", side[0], side[1],
                                         side[2], block[0], block[1], block[2]));
        assert_int_equal(counts.threads.total, blocks * threads);
        assert_int_equal(counts.threads.idle, blocks * threads - side[0] * side[1] * side[2]);
        assert_int_equal(counts.warps.idle, kinds[0]);
        assert_int_equal(counts.warps.divergent, kinds[1]);
        assert_int_equal(counts.warps.full, kinds[2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_match_the_worked_exercises),
        cmocka_unit_test(traffic_matches_formulas),
        cmocka_unit_test(warps_match_the_worked_exercises),
        cmocka_unit_test(warps_match_an_enumeration_of_threads),
    };
    return cmocka_run_group_tests(tests, headless_set_up, headless_tear_down);
}
