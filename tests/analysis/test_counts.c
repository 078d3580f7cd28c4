// The simulator's counts against worked exercises, and against formulas for random launches.
#include "support/support.h"

#include "analysis/counts/request.h"
#include "ui/queries/check.h"

enum { TRIALS = 60, LONGEST_MATRIX_SIDE = 40, SECTOR_FLOATS = SECTOR_BYTES / sizeof(float) };

// These are the first three kernels of the matmul scene.
typedef enum { NAIVE, TILED, SWAPPED, SIMPLE_KERNELS } SimpleKernel;

// The product of an m by k matrix and a k by n one.
typedef struct {
    int m, k, n;
    SimpleKernel kernel;
    Dim3 block;
} Product;

// Counts a sample of a launch's blocks, or all of them if `blocks` is 0. The launch must have no
// finding, and its lines must add up to its total. The result has no lines.
static Counts sample(Headless *headless, Text typed, int64_t blocks) {
    State state = state_of(typed.s);
    CheckJob job = {
        .simulator = headless->devices.simulator,
        .settings = state_scene(&state)->settings,
        .sample = blocks,
    };
    Check check;
    Error error;
    assert_fine(check_launch(&job, &check, &error), error);
    assert_int_equal(check.inspection.findings.count, 0);

    Counts counts = check.inspection.counts;
    uint64_t by_line = 0;
    for (int i = 0; i < counts.lines.count; i++)
        by_line += counts.lines.items[i].work.global[SIM_LOAD].pieces;
    assert_int_equal(by_line, counts.work.global[SIM_LOAD].pieces);

    check_free(&check);
    memset(&counts.lines, 0, sizeof counts.lines);
    return counts;
}

static Counts count(Headless *headless, Text typed) {
    return sample(headless, typed, 0);
}

static void loads_match_the_worked_exercises(void **headless) {
    static const struct {
        const char *options;
        uint64_t loads[2];      // by the naive kernel and by the tiled one
        int64_t sampled_blocks; // 0 for all
    } rows[] = {
        {"--size 3x3x3 --block 2", {54, 36}, 0},
        {"--size 4x4x4 --block 2", {128, 64}, 0},
        {"--size 80x48x128 --block 16", {983040, 61440}, 0},
        {"--size 80x48x128 --block 32", {983040, 33792}, 0},
        {"--size 100x100x100 --block 16", {2000000, 140000}, 0},
        {"--size 1024x1024x1024 --block 32", {2147483648, 67108864}, 1},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        for (SimpleKernel kernel = NAIVE; kernel <= TILED; kernel++) {
            Text typed =
                text_format("matmul %s --kernel %s", rows[i].options, matmul_scene.kernels[kernel]);
            Counts counts = sample(*headless, typed, rows[i].sampled_blocks);
            assert_int_equal(counts.work.global[SIM_LOAD].values, rows[i].loads[kernel]);
        }
    }
}

// Returns the sectors of C that one warp stores to, by going through its threads. Its block's part
// of C starts at `top` and `left`.
static int sectors_of_warp(const Product *product, int top, int left, int warp) {
    Dim3 block = product->block;
    bool is_swapped = product->kernel == SWAPPED;
    bool seen[LONGEST_MATRIX_SIDE * LONGEST_MATRIX_SIDE / SECTOR_FLOATS] = {0};
    int sectors = 0;
    int end = MIN((warp + 1) * WARP_SIZE, block.x * block.y);
    for (int thread = warp * WARP_SIZE; thread < end; thread++) {
        int x = thread % block.x;
        int y = thread / block.x;
        int row = top + (is_swapped ? x : y);
        int col = left + (is_swapped ? y : x);
        int sector = (row * product->n + col) / SECTOR_FLOATS;
        if (row < product->m && col < product->n && !seen[sector]) {
            seen[sector] = true;
            sectors++;
        }
    }
    return sectors;
}

// Returns the sectors of all the warps' stores to C.
static int stored_sectors(const Product *product) {
    Dim3 block = product->block;
    int across = product->kernel == SWAPPED ? block.y : block.x;
    int down = product->kernel == SWAPPED ? block.x : block.y;
    int sectors = 0;
    for (int top = 0; top < product->m; top += down)
        for (int left = 0; left < product->n; left += across)
            for (int warp = 0; warp * WARP_SIZE < block.x * block.y; warp++)
                sectors += sectors_of_warp(product, top, left, warp);
    return sectors;
}

static Product random_product(SimpleKernel kernel, uint32_t *seed) {
    Product product = {.kernel = kernel, .block.z = 1};
    product.m = 1 + random_below(seed, LONGEST_MATRIX_SIDE);
    product.k = 1 + random_below(seed, LONGEST_MATRIX_SIDE);
    product.n = 1 + random_below(seed, LONGEST_MATRIX_SIDE);
    product.block.x = 1 + random_below(seed, WARP_SIZE);
    product.block.y = kernel == TILED ? product.block.x : 1 + random_below(seed, WARP_SIZE);
    return product;
}

// Checks the loads and the arithmetic of a kernel that reads A and B straight from global memory.
static void check_untiled_work(const Product *product, const Work *work) {
    int terms = product->m * product->k * product->n;
    assert_int_equal(work->global[SIM_LOAD].values, 2 * terms);
    assert_int_equal(work->shared[SIM_LOAD].values, 0);
    assert_int_equal(work->shared[SIM_STORE].values, 0);
    assert_int_equal(work->flops, 2 * terms);
}

// Checks those of the tiled kernel. It loads A once for each column of blocks and B once for each
// row, and it works on whole tiles, which are padded with zeros.
static void check_tiled_work(const Product *product, const Work *work) {
    int tile = product->block.x;
    int loads_of_a = product->m * product->k * DIVIDE_UP(product->n, tile);
    int loads_of_b = product->k * product->n * DIVIDE_UP(product->m, tile);
    int terms =
        ROUND_UP(product->m, tile) * ROUND_UP(product->k, tile) * ROUND_UP(product->n, tile);
    assert_int_equal(work->global[SIM_LOAD].values, loads_of_a + loads_of_b);
    assert_int_equal(work->shared[SIM_LOAD].values, 2 * terms);
    assert_int_equal(work->shared[SIM_STORE].values, 2 * terms / tile);
    assert_int_equal(work->flops, 2 * terms);
}

static void traffic_matches_formulas(void **headless) {
    uint32_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        Product product = random_product(trial % SIMPLE_KERNELS, &seed);
        Text typed = text_format("matmul --size %dx%dx%d --block %dx%d --kernel %s", product.m,
                                 product.k, product.n, product.block.x, product.block.y,
                                 matmul_scene.kernels[product.kernel]);
        Counts counts = count(*headless, typed);
        const Work *work = &counts.work;
        if (product.kernel == TILED)
            check_tiled_work(&product, work);
        else
            check_untiled_work(&product, work);
        assert_int_equal(work->global[SIM_STORE].values, product.m * product.n);
        assert_int_equal(work->global[SIM_STORE].pieces, stored_sectors(&product));
        assert_int_equal(counts.threads.total - counts.threads.no_output, product.m * product.n);

        // Only the blocks at the far edges differ, so even the smallest sample is exact.
        Counts estimate = sample(*headless, typed, 2);
        assert_int_equal(estimate.work.global[SIM_LOAD].values, work->global[SIM_LOAD].values);
        assert_int_equal(estimate.warps.divergent, counts.warps.divergent);
    }
}

static void warps_match_the_worked_exercises(void **headless) {
    enum { WARPS, DIVERGENT_WARPS, IDLE_WARPS, IDLE_THREADS, ANSWERS };
    static const struct {
        const char *size, *block;
        int answers[ANSWERS];
    } rows[] = {
        {"2000x1", "512x1", {64, 1, 1, 48}},
        {"76x62", "16x16", {160, 31, 5, 408}},
        {"76x62", "32x8", {192, 62, 6, 1432}},
        {"76x62", "8x32", {160, 25, 0, 408}},
        {"200x150", "16x16", {1040, 75, 65, 3280}},
        {"800x600", "16x16", {15200, 0, 200, 6400}},
        {"600x800", "16x16", {15200, 400, 0, 6400}},
        {"600x799", "16x16", {15200, 437, 0, 7000}},
        {"400x900", "32x32", {12064, 900, 364, 26048}},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        Text typed = text_format("index --size %s --block %s", rows[i].size, rows[i].block);
        Counts counts = count(*headless, typed);
        assert_int_equal(counts.warps.total, rows[i].answers[WARPS]);
        assert_int_equal(counts.warps.divergent, rows[i].answers[DIVERGENT_WARPS]);
        assert_int_equal(counts.warps.idle, rows[i].answers[IDLE_WARPS]);
        assert_int_equal(counts.threads.idle, rows[i].answers[IDLE_THREADS]);
    }
}

// Says whether a thread has an element of the data, if the block at `block_index` has it.
static bool has_element(Dim3 size, Dim3 block, Dim3 block_index, int thread) {
    return block_index.x * block.x + thread % block.x < size.x &&
           block_index.y * block.y + thread / block.x % block.y < size.y &&
           block_index.z * block.z + thread / block.x / block.y < size.z;
}

// Adds one block's warps and threads to `counts`, by going through its threads.
static void enumerate_block(Dim3 size, Dim3 block, Dim3 block_index, Counts *counts) {
    int threads = block.x * block.y * block.z;
    counts->threads.total += (uint64_t)threads;
    for (int first = 0; first < threads; first += WARP_SIZE) {
        int lanes = MIN(threads - first, WARP_SIZE);
        int busy = 0;
        for (int thread = first; thread < first + lanes; thread++)
            if (has_element(size, block, block_index, thread))
                busy++;

        if (busy == lanes)
            counts->warps.full++;
        else if (busy == 0)
            counts->warps.idle++;
        else
            counts->warps.divergent++;
    }
}

static Counts enumerate_grid(Dim3 size, Dim3 block) {
    Counts counts = {0};
    for (int z = 0; z * block.z < size.z; z++)
        for (int y = 0; y * block.y < size.y; y++)
            for (int x = 0; x * block.x < size.x; x++)
                enumerate_block(size, block, (Dim3){x, y, z}, &counts);
    return counts;
}

static Dim3 random_sides(uint32_t *seed, Dim3 most) {
    Dim3 sides;
    sides.x = 1 + random_below(seed, most.x);
    sides.y = 1 + random_below(seed, most.y);
    sides.z = 1 + random_below(seed, most.z);
    return sides;
}

static void warps_match_an_enumeration_of_threads(void **headless) {
    uint32_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        Dim3 size = random_sides(&seed, (Dim3){50, 50, 5});
        Dim3 block = random_sides(&seed, (Dim3){18, 18, 3});
        Text typed = text_format("index --size %dx%dx%d --block %dx%dx%d", size.x, size.y, size.z,
                                 block.x, block.y, block.z);
        Counts counts = count(*headless, typed);

        Counts expected = enumerate_grid(size, block);
        assert_int_equal(counts.threads.total, expected.threads.total);
        assert_int_equal(counts.threads.idle, expected.threads.total - size.x * size.y * size.z);
        assert_int_equal(counts.warps.idle, expected.warps.idle);
        assert_int_equal(counts.warps.divergent, expected.warps.divergent);
        assert_int_equal(counts.warps.full, expected.warps.full);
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
