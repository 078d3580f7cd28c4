// The rungs above the tiled kernel: who owns what, what stepping says of them, and their traffic.
#include "support/support.h"

#include "analysis/replay/trace.h"
#include "base/half.h"
#include "ui/input/keys.h"
#include "ui/queries/check.h"
#include "ui/scenes/matmul/matmul.h"
#include "ui/state/cursor.h"

static Focus *focus_of(Headless *headless, State *state) {
    SceneState *shown = state_scene(state);
    Focus *focus;
    while (!(focus = cursor_focus(shown, &shown->settings, headless->app.queries, NULL)))
        scheduler_work(headless->app.queries, 100, true);
    return focus;
}

static State rung(int kernel, const char *rest) {
    return state_of(text_format("matmul --kernel %s %s", matmul_scene.kernels[kernel], rest).s);
}

static double value_of(const SimRegion *region, int64_t offset) {
    uint64_t bits = 0;
    memcpy(&bits, region->bytes + offset, (size_t)region->shape.bytes);
    return element_number(region->shape, bits);
}

// The larger size gives the kernels their wide tiles.
static void
each_cell_is_written_by_the_thread_and_from_the_sum_that_it_is_given_to(void **headless) {
    for (int i = 2 * MATMUL_COARSENED; i < 2 * MATMUL_KERNELS; i++) {
        State state = rung(i / 2, i % 2 ? "--size 2048x8x2048 --point x=130,y=130"
                                        : "--size 256x5x256 --point x=130,y=130");
        Focus *focus = focus_of(*headless, &state);
        const Launch *launch = &focus->instance->main_launch;
        const SimRegion *c = focus->instance->regions[MATMUL_C];
        Trace trace = {0};
        trace_record(&trace, focus->replay,
                     (Ticks){.from = 0, .to = replay_outline(focus->replay)->ticks}, 0);
        int written = 0;
        for (const TracedAccess *touch = trace.accesses.items;
             touch < trace.accesses.items + trace.accesses.count; touch++) {
            if (touch->region != c)
                continue;
            Dim3 cell =
                dim3_at(touch->offset / 4, focus->instance->run.plan.buffers[MATMUL_C].size);
            LaunchThread owner = launch_thread_at(launch, cell);
            int nth = launch_nth_of(launch, cell);
            assert_int_equal(owner.thread, touch->thread);
            assert_true(dim3_equal(launch_nth_cell(launch, owner, nth), cell));
            Variable sum;
            bool has_sum =
                variables_element(replay_block(focus->replay), owner.thread, "sum", nth, &sum);
            assert_int_equal(has_sum, i / 2 < MATMUL_TENSOR);
            assert_true(!has_sum || sum.bits == touch->value);
            written++;
        }
        assert_int_equal(written, dim3_volume(launch_patch(launch)));
        trace_free(&trace);
    }
}

// The inputs have many zeros, which must not be taken for zero fill, nor it for them.
static void each_input_is_traced_into_shared_memory_once(void **headless) {
    static const Dim3 sizes[] = {{24, 40, 16}, {19, 37, 27}, {1, 1, 1}};
    for (int kernel = MATMUL_COARSENED; kernel < MATMUL_KERNELS; kernel++)
        for (const Dim3 *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
            State state = rung(kernel, text_format("--size %dx%dx%d", size->x, size->y, size->z).s);
            Focus *focus = focus_of(*headless, &state);
            const Outline *outline = replay_outline(focus->replay);
            int copies[2][1000] = {0};
            Trace trace = {0};
            for (int step = 1; step <= outline->statements.count; step++) {
                if (!(outline->statements.items[step - 1].does & DOES_WRITE))
                    continue;
                trace_record(&trace, focus->replay, outline_ticks(outline, GRAIN_STATEMENT, step),
                             0);
                for (const TracedAccess *touch = trace.accesses.items;
                     touch < trace.accesses.items + trace.accesses.count; touch++) {
                    if (touch->op->access != SIM_STORE || strcmp(touch->region->name, "stage") == 0)
                        continue;
                    if (touch->origin.kind != ORIGIN_COPY) {
                        assert_int_equal(touch->origin.kind, ORIGIN_ZERO_FILL);
                        continue;
                    }
                    const SimRegion *from = touch->origin.region;
                    if (kernel != MATMUL_MMA) // whose tiles are parts of one array
                        assert_int_equal(from->name[0] - 'A', touch->region->name[0] - 'a');
                    assert_true(value_of(from, touch->origin.offset) ==
                                value_of(touch->region, touch->offset));
                    copies[from->name[0] - 'A'][touch->origin.offset / from->shape.bytes]++;
                }
            }
            trace_free(&trace);
            for (int i = 0; i < 1000; i++) {
                assert_int_equal(copies[0][i], i < size->x * size->y);
                assert_int_equal(copies[1][i], i < size->y * size->z);
            }
        }
}

static void the_rungs_load_what_their_tiles_need(void **headless) {
    static const struct {
        int kernel, rows, cols, bytes;
        bool has_conflicts;
    } rungs[] = {
        {.kernel = MATMUL_COARSENED, .rows = 32, .cols = 32, .bytes = 4},
        {.kernel = MATMUL_REGISTERS, .rows = 64, .cols = 64, .bytes = 4, .has_conflicts = true},
        {.kernel = MATMUL_VECTORIZED, .rows = 64, .cols = 64, .bytes = 4},
        {.kernel = MATMUL_PIPELINED, .rows = 128, .cols = 64, .bytes = 4},
        {.kernel = MATMUL_ASYNC, .rows = 64, .cols = 128, .bytes = 4},
        {.kernel = MATMUL_TENSOR, .rows = 128, .cols = 128, .bytes = 2},
        {.kernel = MATMUL_MMA, .rows = 128, .cols = 128, .bytes = 2}};
    for (int i = 0; i < COUNT_OF(rungs); i++) {
        State state = rung(rungs[i].kernel, "--size 128x64x256");
        Check check;
        Error error;
        assert_fine(
            check_launch(&(CheckJob){.simulator = ((Headless *)*headless)->devices.simulator,
                                     .settings = state_scene(&state)->settings,
                                     .counts_only = true},
                         &check, &error),
            error);
        const Work *work = &check.inspection.counts.work;
        uint64_t products = 128 * 64 * 256;
        assert_int_equal(work->flops,
                         2 * products + (rungs[i].kernel == MATMUL_ASYNC ? 128 * 256 : 0));
        assert_int_equal(work->global[SIM_LOAD].bytes,
                         (products / rungs[i].rows + products / rungs[i].cols) * rungs[i].bytes);
        assert_int_equal(work->shared[SIM_LOAD].pieces > work->shared[SIM_LOAD].ideal,
                         rungs[i].has_conflicts);
        check_free(&check);
    }
}

static void the_rungs_say_what_they_do(void **headless) {
    assert_says(*headless, "matmul --kernel registers --size 2048x8x1024",
                "the 64 outputs boxed, its warp the 2,048 in purple, and its block 16,384");
    assert_says(*headless, "matmul --kernel vectorized --size 2048x8x1024 --step 2",
                "copy 1,024 values of A and 1,024 of B");
    assert_says(*headless, "matmul --kernel pipelined",
                "copy16(&bs[now][kb + DOWN * n][j], &w[n]);");
    assert_says(*headless, "matmul --kernel registers --step 2", "Phase 1 of 3: 256 threads copy");
    assert_says(*headless, "matmul --kernel tensor", "half precision");
    assert_says(*headless, "matmul --kernel mma --size 16x64x16 --step 2",
                "values of as[] and 4,096 of bs[]");
    assert_says(*headless, "matmul --kernel tensor --keys=+",
                "written for one block, of 256 threads");
    State parsed;
    Error error;
    assert_false(parse_state(&parsed, "matmul --kernel registers --block 8", &error));
    assert_false(parse_state(&parsed, "matmul --kernel registers --break floor-grid", &error));
    assert_int_equal(error.code, ERROR_NOT_APPLICABLE);
}

static void the_ladder_and_the_sweep_quote_counts_and_saved_speeds(void **headless) {
    assert_says(*headless, "matmul --keys=V",
                "tiled takes 32× fewer bytes from global memory and runs at a modelled");
    assert_says(*headless, "matmul --keys=V_end", "another precision");
    assert_says(*headless, "matmul --keys=V_down_esc", "kernels/matmul_coarsened.cu");
    assert_says(*headless,
                "matmul --view ladder --speeds \"" TESTS_SOURCE "/ui/invented_speeds.json\"",
                "90% · 45.0");
    assert_says(*headless, "matmul --keys=W", "61,440");
    assert_says(*headless, "matmul --keys=W_end", "33,792");
    assert_says(*headless, "matmul --keys=W_end", "17%");
    assert_says(*headless, "matmul --keys=W_end_right", "no more that way");
    assert_says(*headless, "index --keys=V", "that view is of matmul");
}

TEST(halves_round_to_the_nearest_and_at_a_tie_to_the_even) {
    assert_true(half_to_float(0x3c00) == 1 && half_to_float(0x7bff) == 65504 &&
                half_to_float(0x8001) == -0x1p-24F);
    for (int half = 0; half < HALF_INFINITY; half++) {
        float value = half_to_float((uint16_t)half);
        float middle = (value + MIN(half_to_float((uint16_t)(half + 1)), 65536)) / 2;
        assert_int_equal(half_from_float(-value), half | HALF_SIGN);
        assert_int_equal(half_from_float(nextafterf(middle, 0)), half);
        assert_int_equal(half_from_float(middle), half + half % 2);
        assert_int_equal(half_from_float(nextafterf(middle, INFINITY)), half + 1);
    }
    assert_int_equal(half_from_float(INFINITY), HALF_INFINITY);
    assert_true(isnan(half_to_float(half_from_float(NAN))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cell_is_written_by_the_thread_and_from_the_sum_that_it_is_given_to),
        cmocka_unit_test(each_input_is_traced_into_shared_memory_once),
        cmocka_unit_test(the_rungs_load_what_their_tiles_need),
        cmocka_unit_test(the_rungs_say_what_they_do),
        cmocka_unit_test(the_ladder_and_the_sweep_quote_counts_and_saved_speeds),
        cmocka_unit_test(halves_round_to_the_nearest_and_at_a_tie_to_the_even),
    };
    return cmocka_run_group_tests(tests, headless_set_up, headless_tear_down);
}
