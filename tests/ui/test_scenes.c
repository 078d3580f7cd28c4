// The course's scenes against the worked answers.
#include "support/support.h"

#include "analysis/timing/occupancy.h"
#include "base/values.h"
#include "ui/input/keys.h"
#include "ui/input/mouse.h"
#include "ui/queries/check.h"
#include "ui/views/source.h"

static Check check_of(Headless *headless, Text typed) {
    State state = state_of(typed.s);
    Check check;
    Error error;
    assert_fine(check_launch(&(CheckJob){.simulator = headless->devices.simulator,
                                         .settings = state_scene(&state)->settings},
                             &check, &error),
                error);
    return check;
}

static Work work_of(Headless *headless, Text typed) {
    Check check = check_of(headless, typed);
    Work work = check.inspection.counts.work;
    check_free(&check);
    return work;
}

static void a_stride_touches_the_worked_sectors(void **headless) {
    const int rows[][3] = {{0, 0, 1},  {1, 0, 4},  {2, 0, 8},   {3, 0, 12},
                           {4, 0, 16}, {8, 0, 32}, {32, 0, 32}, {1, 1, 5}};
    for (int i = 0; i < COUNT_OF(rows); i++)
        assert_int_equal(work_of(*headless, text_format("stride --stride %d --offset %d",
                                                        rows[i][0], rows[i][1]))
                             .global[SIM_LOAD]
                             .pieces,
                         rows[i][2]);
}

// The largest power of two that divides the stride, up to the number of banks.
static void a_stride_conflicts_by_its_twos(void **headless) {
    for (int stride = 0; stride <= 66; stride++)
        assert_int_equal(
            work_of(*headless, text_format("stride --kernel shared --stride %d --offset %d", stride,
                                           stride % 5))
                .shared[SIM_LOAD]
                .pieces,
            stride ? MIN(stride & -stride, 32) : 1);
}

static void a_column_conflicts_as_worked(void **headless) {
    const struct {
        const char *kernel;
        int tile, ways;
    } rows[] = {{"tiled", 32, 32}, {"padded", 32, 1}, {"tiled", 16, 8}, {"padded", 16, 2}};
    for (int i = 0; i < COUNT_OF(rows); i++) {
        Traffic read = work_of(*headless, text_format("transpose --kernel %s --block %d",
                                                      rows[i].kernel, rows[i].tile))
                           .shared[SIM_LOAD];
        assert_int_equal(read.pieces, (uint64_t)rows[i].ways * read.requests);
    }
}

static void a_tree_diverges_as_worked(void **headless) {
    assert_says(*headless, "reduce --size 1024 --block 1024 --kernel interleaved",
                "191 times in this block's 10 steps, and 1 time elsewhere");
    assert_says(*headless, "reduce --size 1024 --block 1024 --kernel sequential",
                "5 times in this block's 10 steps");
    for (int is_contiguous = 0; is_contiguous < 2; is_contiguous++) {
        Check check = check_of(*headless, text_format("reduce --size 1024 --block 1024 --kernel %s",
                                                      reduce_scene.kernels[is_contiguous]));
        int line = source_find(text_format("kernels/%s.cu", check.launch.kernel.name).s,
                               is_contiguous ? "if (t < s)" : "if (t % (2 * s)", 0);
        const LineWork *at = check.inspection.counts.lines.items;
        while (at->line != line)
            at++;
        assert_int_equal(at->work.branches.divergent, is_contiguous ? 5 : 191);
        assert_string_equal(check.follower.kernel.name, "isamin_finish");
        check_free(&check);
    }
}

static int percent(int profile, int registers, int threads) {
    GpuInfo card = occupancy_profile(profile);
    Occupancy occupancy = occupancy_of(&card, (KernelUsage){.registers = registers}, threads, 0);
    return 100 * occupancy.warps / occupancy.most_warps;
}

static void occupancy_is_as_worked(void **headless) {
    enum { T4, RTX30, RTX40, A100, H100 };
    assert_int_equal(percent(H100, 34, 256), 75);
    assert_int_equal(percent(A100, 32, 256), 100);
    assert_int_equal(percent(H100, 32, 1024), 100);
    assert_int_equal(percent(RTX30, 32, 1024), 66);
    assert_int_equal(percent(T4, 32, 32), 50);
    assert_int_equal(percent(RTX40, 32, 32), 50);
    assert_says(*headless, "gpu --profile rtx30 --block 32",
                "1 block: 66.7% occupancy, limited by its threads");
    assert_says(*headless, "gpu --profile h100 --kernel vector-plain --block 32",
                "limited by its block slots");
    assert_says(*headless, "gpu --profile h100 --kernel vector-plain --block 256 --size 1057",
                "1 full wave and a tail of 1 block");
    assert_says(*headless, "gpu", "a model");
}

static void the_gpu_scene_has_every_kernel(void **headless) {
    (void)headless;
    int kernels = 0;
    int seen[MOST_SCENES] = {0};
    for (int id = 0; id < scene_index(&app_scenes, &gpu_scene); id++)
        kernels += values_count(app_scenes.scenes[id]->kernels);
    assert_int_equal(values_count(gpu_scene.kernels), kernels);
    Settings settings = settings_default(&gpu_scene);
    for (int i = 0; i < kernels; i++) {
        settings_choose_kernel(&settings, i);
        Settings for_block = settings_for_block(&settings);
        assert_true(settings_check(&settings, &(Error){0}));
        assert_false(seen[scene_index(&app_scenes, for_block.scene)] >> for_block.kernel & 1);
        seen[scene_index(&app_scenes, for_block.scene)] |= 1 << for_block.kernel;
    }
}

static void only_the_racy_histogram_has_a_finding(void **headless) {
    const char *const sizes[] = {"", " --size 7", " --size 131 --block 32"};
    for (int id = 0; id < scene_index(&app_scenes, &gpu_scene); id++)
        for (const char *const *kernel = app_scenes.scenes[id]->kernels; *kernel; kernel++)
            for (int i = 0; i < COUNT_OF(sizes); i++) {
                Text typed = text_format("%s --kernel %s", app_scenes.scenes[id]->name, *kernel);
                State plain = state_of(typed.s);
                bool has_block = settings_have_own_block(&state_scene(&plain)->settings);
                text_append(&typed, "%s", has_block && i == 2 ? " --size 67" : sizes[i]);
                Check check = check_of(*headless, typed);
                bool is_racy = strcmp(*kernel, "racy") == 0;
                if (!is_racy || i != 1)
                    assert_int_equal(check.inspection.findings.count +
                                         check.follower_inspection.findings.count,
                                     is_racy);
                assert_true(check.inspection.used_debug_form);
                check_free(&check);
            }
}

static void each_scene_makes_its_point(void **headless) {
    assert_says(*headless, "vector", "192 threads add 150 pairs: the guard keeps 42 of them");
    assert_says(*headless, "vector --kernel grid-stride", "64 threads add 150 pairs");
    assert_says(*headless, "vector --keys=h_right_right", "cudaMemcpy copies the inputs");
    assert_says(*headless, "vector --view host --step 3", "3 blocks of 64 threads");
    assert_says(*headless, "matvec", "544 sectors; with a warp for each row, 128");
    assert_says(*headless, "stride --keys=r_U", "moves 5 sectors");
    assert_says(*headless, "transpose --kernel direct",
                "4 sectors, and writes a column of out, 32 sectors");
    assert_says(*headless, "transpose", "32-way bank conflict");
    assert_says(*headless, "transpose --kernel padded --block 16", "still a 2-way");
    assert_says(*headless, "reduce --size 1", "at index 0 counting from 0; BLAS says 1");
    assert_says(*headless, "reduce --kernel shuffle",
                "0 times in this block's 5 steps of shuffles");
    assert_says(*headless, "reduce --kernel texture --view warp", "Global memory: the read of x");
    assert_says(*headless, "histogram --kernel private", "127 of 127 k-mers");
    assert_says(*headless, "histogram --kernel racy --size 33", "add up to 12 of 32 k-mers");
    assert_says(*headless, "histogram --kernel racy --keys=n", "global-race, an error");
}

static void the_picker_opens_a_scene(void **headless) {
    State state = state_of("index --keys=0_down_right");
    Frame *frame = headless_draw(*headless, &state);
    assert_int_equal(state.scene, scene_index(&app_scenes, &stride_scene));
    assert_true(frame->paintings.list.count > app_scenes.named_count);
    assert_true(mouse_click(&state, frame,
                            box_center(frame->thumbnails[scene_index(&app_scenes, &gpu_scene)])));
    assert_true(state.scene == scene_index(&app_scenes, &gpu_scene) && !state.shows_picker);
}

static void a_click_focuses_a_block_and_a_thread(void **headless) {
    State state = state_of("vector --view step");
    for (int i = 0; i < 2; i++) {
        Frame *frame = headless_draw(*headless, &state);
        const CellArea *area = frame->areas.items;
        while (area->shows != (i ? CELLS_THREADS : CELLS_BLOCKS))
            area++;
        assert_true(mouse_click(&state, frame,
                                (Point){area->x.start + 1.5F * (float)area->x.cell,
                                        area->y.start + area->y.length - 2}));
    }
    assert_true(frame_says(headless_draw(*headless, &state), "a[97] = "));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stride_touches_the_worked_sectors),
        cmocka_unit_test(a_stride_conflicts_by_its_twos),
        cmocka_unit_test(a_column_conflicts_as_worked),
        cmocka_unit_test(a_tree_diverges_as_worked),
        cmocka_unit_test(occupancy_is_as_worked),
        cmocka_unit_test(the_gpu_scene_has_every_kernel),
        cmocka_unit_test(only_the_racy_histogram_has_a_finding),
        cmocka_unit_test(each_scene_makes_its_point),
        cmocka_unit_test(the_picker_opens_a_scene),
        cmocka_unit_test(a_click_focuses_a_block_and_a_thread),
    };
    return cmocka_run_group_tests(tests, headless_set_up, headless_tear_down);
}
