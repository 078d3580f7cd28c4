// The simulator's counts against worked exercises, and against formulas for random launches.
#include "support.h"

#include "scenes/studies/check.h"

static Counts count(Easel *easel, Text typed) {
    State state = state_of(typed.s);
    atomic_bool cancel = false;
    Question question = {&easel->devices, state_scene(&state)->settings, &cancel};
    Counts counts = {0};
    Error error;
    assert_fine(count_study.find(&question, &counts, &error), error);
    return counts;
}

static void warps_match_the_worked_exercises(void **easel) {
    const struct {
        const char *size, *block;
        int warps, divergent, idle_warps, idle_threads;
    } rows[] = {
        {"2000x1", "512x1", 64, 1, 1, 48},
        {"76x62", "16x16", 160, 31, 5, 408},
        {"76x62", "32x8", 192, 62, 6, 1432},
        {"76x62", "8x32", 160, 25, 0, 408},
        {"200x150", "16x16", 1040, 75, 65, 3280},
        {"800x600", "16x16", 15200, 0, 200, 6400},
        {"600x800", "16x16", 15200, 400, 0, 6400},
        {"600x799", "16x16", 15200, 437, 0, 7000},
        {"400x900", "32x32", 12064, 900, 364, 26048},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        Counts counts =
            count(*easel, text_format("index --size %s --block %s", rows[i].size, rows[i].block));
        assert_int_equal(counts.warps.total, rows[i].warps);
        assert_int_equal(counts.warps.divergent, rows[i].divergent);
        assert_int_equal(counts.warps.idle, rows[i].idle_warps);
        assert_int_equal(counts.threads.idle, rows[i].idle_threads);
    }
}

static void warps_match_an_enumeration_of_threads(void **easel) {
    uint32_t seed = 1;
    for (int trial = 0; trial < 60; trial++) {
        int side[3], block[3], grid[3], kinds[3] = {0}; // idle, divergent, full
        for (int i = 0; i < 3; i++) {
            side[i] = 1 + random_below(&seed, i < 2 ? 50 : 5);
            block[i] = 1 + random_below(&seed, i < 2 ? 18 : 3);
            grid[i] = (side[i] + block[i] - 1) / block[i];
        }
        int threads = block[0] * block[1] * block[2], blocks = grid[0] * grid[1] * grid[2];
        for (int b = 0; b < blocks; b++)
            for (int first = 0; first < threads; first += 32) {
                int inside = 0, lanes = MIN(threads - first, 32);
                for (int t = first; t < first + lanes; t++)
                    inside +=
                        b % grid[0] * block[0] + t % block[0] < side[0] &&
                        b / grid[0] % grid[1] * block[1] + t / block[0] % block[1] < side[1] &&
                        b / grid[0] / grid[1] * block[2] + t / block[0] / block[1] < side[2];
                kinds[(inside > 0) + (inside == lanes)]++;
            }
        Counts counts = count(*easel, text_format("index --size %dx%dx%d --block %dx%dx%d", side[0],
                                                  side[1], side[2], block[0], block[1], block[2]));
        assert_int_equal(counts.threads.total, blocks * threads);
        assert_int_equal(counts.threads.idle, blocks * threads - side[0] * side[1] * side[2]);
        assert_int_equal(counts.warps.idle, kinds[0]);
        assert_int_equal(counts.warps.divergent, kinds[1]);
        assert_int_equal(counts.warps.full, kinds[2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warps_match_the_worked_exercises),
        cmocka_unit_test(warps_match_an_enumeration_of_threads),
    };
    return cmocka_run_group_tests(tests, easel_set_up, easel_tear_down);
}
