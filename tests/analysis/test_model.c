// The models of the memory and of time: what can be worked out by hand, and the views of them.
// tests/analysis/model/ holds them against an H100.
#include "support/support.h"

#include "analysis/timing/line_cache.h"
#include "analysis/timing/words.h"
#include "device/instance.h"
#include "ui/queries/check.h"
#include "ui/queries/forecasts.h"

#include <math.h>
#include <stdlib.h>

#define MIB 1048576.0
#define assert_near(got, wanted, share) assert_float_equal(got, wanted, (share) * (wanted))

enum { T4 = 0, H100 = 4 };

static Device *simulator_of(void **headless) {
    return ((Headless *)*headless)->devices.simulator;
}

static Forecast forecast_on(void **headless, const char *typed, int profile) {
    State state = state_of(typed);
    Forecast forecast;
    Error error;
    assert_fine(forecast_of_scene(simulator_of(headless), &state_scene(&state)->settings, profile,
                                  NULL, &forecast, &error),
                error);
    return forecast;
}

static void assert_limit(void **headless, const char *typed, const char *limit) {
    Forecast forecast = forecast_on(headless, typed, H100);
    assert_string_equal(forecast_bound_name(&forecast, (Bound)forecast.limit), limit);
    assert_true(forecast.seconds >= forecast.bounds[forecast.limit]);
}

// The figures are Nsight Compute's.
static void merged_shared_loads_are_the_gpus(void **headless) {
    static const uint64_t tiles[][4] = {
        {5, 28000, 28000, 28000}, {16, 35840, 22400, 26880}, {32, 49152, 30720, 36864}};
    for (int i = 0; i < COUNT_OF(tiles); i++) {
        State state =
            state_of(text_format("matmul --size 100x70x50 --block %d", (int)tiles[i][0]).s);
        Check check;
        Error error;
        assert_fine(check_launch(&(CheckJob){.simulator = simulator_of(headless),
                                             .settings = state_scene(&state)->settings,
                                             .counts_only = true},
                                 &check, &error),
                    error);
        const Work *work = &check.inspection.counts.work;
        assert_int_equal(work->shared[SIM_LOAD].requests, tiles[i][1]);
        assert_int_equal(work->merged[SIM_LOAD].requests, tiles[i][2]);
        assert_int_equal(work->merged[SIM_LOAD].pieces, tiles[i][3]);
        assert_int_equal(work->merged[SIM_LOAD].bytes, work->shared[SIM_LOAD].bytes);
        check_free(&check);
    }
}

static Work work_of(SimLaunch launch) {
    Inspection inspection;
    Error error;
    assert_fine(inspect(&(InspectJob){.launch = launch}, &inspection, &error), error);
    Work work = inspection.counts.work;
    inspection_free(&inspection);
    return work;
}

static void a_kernel_without_its_arithmetic_makes_the_same_accesses(void **headless) {
    static const char *const launches[] = {"matmul --size 37x45x29",
                                           "matmul --kernel async --size 70x36x132",
                                           "matmul --kernel tensor --size 33x40x72",
                                           "matmul --kernel mma --size 33x72x40",
                                           "transpose --kernel padded",
                                           "matvec --kernel row-per-warp"};
    for (int i = 0; i < COUNT_OF(launches); i++) {
        State state = state_of(launches[i]);
        Error error;
        SimInstance *instance =
            settings_open_instance(&state_scene(&state)->settings,
                                   (InstanceJob){.simulator = simulator_of(headless)}, &error);
        assert_fine(instance, error);
        SimLaunch launch = instance->launch;
        assert_true(launch.linked->is_oblivious);
        Work whole = work_of(launch);
        SimKernel stripped = sim_without_arithmetic(launch.linked);
        launch.linked = &stripped;
        Work bare = work_of(launch);
        assert_memory_equal(whole.global, bare.global, sizeof whole.global);
        assert_memory_equal(whole.shared, bare.shared, sizeof whole.shared);
        assert_int_equal(whole.instructions, bare.instructions);
        free(stripped.ops.items);
        instance_close(instance);
    }
    State state = state_of("histogram --kernel atomic");
    SimInstance *instance =
        settings_open_instance(&state_scene(&state)->settings,
                               (InstanceJob){.simulator = simulator_of(headless)}, &(Error){0});
    assert_false(instance->launch.linked->is_oblivious);
    instance_close(instance);
}

TEST(a_cache_evicts_the_least_recently_used) {
    LineCache cache = line_cache_open(2, 2);
    CacheLine evicted;
    line_cache_touch(&cache, 7, &evicted)->sectors = 1;
    line_cache_touch(&cache, 0, &evicted)->written = 5;
    assert_int_equal(line_cache_touch(&cache, 7, &evicted)->sectors, 1);
    assert_int_equal(evicted.tag, 0);
    assert_int_equal(line_cache_touch(&cache, 9, &evicted)->sectors, 0);
    assert_int_equal(evicted.written, 5);
    assert_int_equal(line_cache_touch(&cache, 7, &evicted)->sectors, 1);
    free(cache.lines);
}

static void each_level_carries_what_the_pattern_needs(void **headless) {
    MemoryTraffic sum = forecast_on(headless, "vector --size 16777216 --block 256", H100).traffic;
    assert_near(sum.l2_read_sectors * SECTOR_BYTES, 128 * MIB, 0.001);
    assert_near(sum.dram_read_bytes, 128 * MIB, 0.01);
    assert_near(sum.dram_write_bytes, (64 - 25 / 3.0) * MIB,
                0.02); // a third of the L2 is not written yet
    MemoryTraffic apart =
        forecast_on(headless, "stride --stride 32 --size 65536 --block 256", H100).traffic;
    assert_near(apart.l2_read_sectors, 65536, 0.001);
    assert_near(apart.dram_read_bytes, 65536 * 64, 0.001);
    // A and B fit in an H100's L2, but not in a T4's.
    assert_near(
        forecast_on(headless, "matmul --size 1024 --block 32", H100).traffic.dram_read_bytes,
        8 * MIB, 0.03);
    assert_true(forecast_on(headless, "matmul --size 1024 --block 32", T4).traffic.dram_read_bytes >
                32 * MIB);
    // Scattered stores complete each other's sectors in the L2, so DRAM takes the matrix only once.
    MemoryTraffic turned =
        forecast_on(headless, "transpose --kernel direct --size 4096", H100).traffic;
    assert_near(turned.l2_write_sectors, 16 * MIB, 0.001);
    assert_true(turned.dram_write_bytes < 64 * MIB);
}

static void the_limit_is_the_one_that_the_scene_teaches(void **headless) {
    assert_limit(headless, "vector --size 100", "launch");
    assert_limit(headless, "vector --size 16777216 --block 256", "dram");
    assert_limit(headless, "vector --size 4194304 --block 32", "block-starts");
    assert_limit(headless, "matmul --kernel naive --size 512", "l1");
    assert_limit(headless, "matmul --size 512", "shared");
    assert_limit(headless, "transpose --kernel direct --size 2048", "l2");
    assert_limit(headless, "histogram --kernel atomic --size 1048576", "atomics");
    assert_limit(headless, "matvec --kernel row-per-thread --size 2048 --block 256", "blocks");
}

static void the_sweep_has_the_measured_shape(void **headless) {
    double naive = forecast_on(headless, "matmul --kernel naive --size 1024", H100).seconds;
    double tiles[18];
    for (int tile = 2; tile < COUNT_OF(tiles); tile += tile == 4 ? 11 : 1)
        tiles[tile] =
            forecast_on(headless, text_format("matmul --size 1024 --block %d", tile).s, H100)
                .seconds;
    assert_true(tiles[2] > tiles[3] && tiles[3] > tiles[4] && tiles[4] > naive);
    assert_true(tiles[16] < tiles[15] && tiles[16] < tiles[17] && tiles[16] < naive);
}

static void the_views_say_what_is_modelled(void **headless) {
    assert_says(*headless, "matmul --size 256 --keys=D", "Modelled for H100 SXM");
    assert_says(*headless, "matmul --size 256 --profile t4 --view caches",
                "Modelled for T4, unchecked");
    assert_says(*headless, "transpose --kernel tiled --size 2048 --view caches",
                "bank conflicts take much of its time");
    assert_says(*headless, "stride --stride 32 --size 32 --keys=D_right",
                "finds them only in DRAM. DRAM sends 2048 bytes, in bursts of 64, and this request "
                "uses 128 of them.");
    assert_says(*headless, "matmul --kernel naive --keys=D_end", "A store goes to the L2");
    assert_says(*headless, "matmul --kernel naive --view caches --step 4", "finds them in L1");
    assert_says(*headless, "matmul --view compare",
                "as modelled for H100 SXM. The L1 already serves");
    assert_says(*headless, "matmul --break no-guard --keys=D", "only correct kernels are modelled");
    assert_says(*headless, "reduce", "At size 33,554,432 and block 256, modelled for H100 SXM");
    assert_says(*headless, "reduce --block 512", "At size 33,554,432, modelled for H100 SXM");
    State state = state_of("vector --profile rtx40 --view caches");
    assert_non_null(strstr(command_of(&state).s, "--profile rtx40"));
    for (int i = 0; i < 4; i++) {
        state = state_of(
            text_format(
                "transpose --kernel direct --size 2048 --view caches --keys=%s --resolution %s",
                i % 2 ? "end" : "home", i / 2 ? "1024x768" : "1920x1080")
                .s);
        assert_legible(headless_draw(*headless, &state));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merged_shared_loads_are_the_gpus),
        cmocka_unit_test(a_kernel_without_its_arithmetic_makes_the_same_accesses),
        cmocka_unit_test(a_cache_evicts_the_least_recently_used),
        cmocka_unit_test(each_level_carries_what_the_pattern_needs),
        cmocka_unit_test(the_limit_is_the_one_that_the_scene_teaches),
        cmocka_unit_test(the_sweep_has_the_measured_shape),
        cmocka_unit_test(the_views_say_what_is_modelled),
    };
    return cmocka_run_group_tests(tests, headless_set_up, headless_tear_down);
}
