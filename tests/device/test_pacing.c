// How long launches are cut up, on a GPU that only keeps time.
#include "support/support.h"

#include "ui/settings/scene.h"

typedef struct {
    Device device;
    double seconds_per_iteration, longest;
    int launches, cancel_after;
    int64_t rows_left; // M, as the last band saw it
    Cancel cancel;
} Model;

static bool keep_time(Device *device, const Launch *launch, SimBlocks blocks, DeviceWatch watch,
                      double *seconds, Error *error) {
    (void)blocks, (void)watch, (void)error;
    Model *model = (Model *)device;
    *seconds = 1e-5 + model->seconds_per_iteration * (double)dim3_volume(launch->grid) *
                          dim3_warps(launch->block) * WARP_SIZE * launch->loop_iterations;
    model->longest = MAX(model->longest, *seconds);
    model->rows_left = launch->args[3].whole - (int64_t)launch->grid.y * launch->block.y;
    model->cancel.is_requested = ++model->launches == model->cancel_after;
    return true;
}

static bool run(Model *model, int kernel, Dim3 block, int side, Error *error) {
    static const DeviceOps ops = {.launch = keep_time};
    model->device.ops = &ops;
    model->device.is_gpu = true;
    model->seconds_per_iteration = 1e-11;
    Plan plan = settings_plan(&(Settings){
        .scene = &matmul_scene, .kernel = kernel, .block = block, .size = {side, side, side}});
    return device_run(&model->device, plan_main_launch(&plan),
                      (DeviceWatch){.cancel = &model->cancel}, error);
}

TEST(a_small_launch_is_one_launch) {
    Model model = {.device.has_watchdog = true};
    Error error;
    assert_true(run(&model, 1, (Dim3){16, 16, 1}, 256, &error));
    assert_int_equal(model.launches, 1);
}

TEST(seconds_of_work_go_in_short_bands) {
    Model model = {.device.has_watchdog = true};
    Error error;
    assert_true(run(&model, 1, (Dim3){2, 2, 1}, 4096, &error));
    assert_true(model.launches > 100 && model.longest < 0.05);
    assert_int_equal(model.rows_left, 0);
}

TEST(a_band_too_long_for_the_watchdog_is_never_launched) {
    Model model = {.device.has_watchdog = true};
    Error error;
    assert_false(run(&model, 0, (Dim3){1, 1024, 1}, 16384, &error));
    assert_int_equal(error.code, ERROR_TOO_SLOW);
    assert_true(model.longest < 1);
    model = (Model){0};
    assert_true(run(&model, 0, (Dim3){1, 1024, 1}, 16384, &error));
    assert_true(model.longest > 1);
}

TEST(cancelling_stops_before_the_next_band) {
    Model model = {.cancel_after = 3};
    Error error;
    assert_false(run(&model, 1, (Dim3){2, 2, 1}, 4096, &error));
    assert_int_equal(error.code, ERROR_CANCELLED);
    assert_int_equal(model.launches, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_launch_is_one_launch),
        cmocka_unit_test(seconds_of_work_go_in_short_bands),
        cmocka_unit_test(a_band_too_long_for_the_watchdog_is_never_launched),
        cmocka_unit_test(cancelling_stops_before_the_next_band),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
