// Checks the kernels that time blocks and arithmetic, and on a GPU the occupancy of every scene's
// kernels against the driver's own answer.
#include "analysis/timing/occupancy.h"
#include "frontends/selftest/trial.h"
#include "kernels/arithmetic.h"
#include "ui/app/scenes.h"
#include "ui/queries/speed.h"

enum { SMS, STARTS, ENDS };
enum { SECOND = 1000000000, MOST_SM_NUMBER = 4095 };

static void check_times(Selftest *test, int blocks, Dim3 block) {
    Settings settings = settings_default(&gpu_scene);
    settings.size.x = blocks;
    settings.block = block;
    Plan plan = settings_plan(&settings);
    selftest_begin(test, &plan, selftest_name(&settings));
    const unsigned *sms = test->host[SMS];
    const unsigned *starts = test->host[STARTS];
    const unsigned *ends = test->host[ENDS];
    bool launched = selftest_launch(test);
    for (int i = 0; launched && i < blocks; i++)
        if (sms[i] > MOST_SM_NUMBER || ends[i] - starts[i] > 10U * SECOND / 4)
            selftest_fail(test, "block %d was on SM %u from %u to %u", i, sms[i], starts[i],
                          ends[i]);
    selftest_end(test);
}

// Checks the arithmetic kernel, in which each loop iteration adds 0.5 to each chain of
// multiply-adds.
static void check_arithmetic(Selftest *test, int turns) {
    Plan plan = speed_arithmetic_plan(2, turns);
    selftest_begin(test, &plan, text_plural((uint64_t)turns, "turn"));
    bool launched = selftest_launch(test);
    for (int i = 0; launched && i < plan.buffers[0].length; i++) {
        float got = ((const float *)test->host[0])[i];
        if (!selftest_near(got,
                           ARITHMETIC_CHAINS * (i % plan.launches[0].block.x +
                                                (ARITHMETIC_CHAINS - 1 + turns) / 2.0),
                           0))
            selftest_fail(test, "element %d is %g", i, got);
    }
    selftest_end(test);
}

static void compare_occupancy(Selftest *test, const Launch *launch) {
    const GpuInfo *card = gpu_info_of(test->device);
    KernelUsage told;
    KernelUsage usage;
    int blocks;
    int threads = (int)dim3_volume(launch->block);
    Error error;
    if (!gpu_occupancy(test->device, launch, &told, &blocks, &error)) {
        selftest_fail(test, "%s", error.message);
        return;
    }
    // With no embedded machine code for this GPU, the driver compiled the PTX itself.
    if (!kernel_usage(launch->kernel, card, &usage))
        usage = told;
    int found = occupancy_of(card, usage, threads, launch->shared_bytes).blocks;
    if (found != blocks || usage.registers != told.registers ||
        usage.shared_bytes != told.shared_bytes)
        selftest_fail(
            test,
            "%s with %d threads: %d blocks at %d registers and %d bytes; the driver says %d "
            "at %d and %d",
            launch->kernel.name, threads, found, usage.registers, usage.shared_bytes, blocks,
            told.registers, told.shared_bytes);
}

// Checks the occupancy of every launch of the plan, at every tile width or whole number of warps.
static void check_occupancy(Selftest *test, Settings settings) {
    const Scene *scene = settings.scene;
    test->test_case = ARRAY_PUSH(&test->suite->list);
    *test->test_case =
        (TestCase){.group = "occupancy",
                   .name = text_format("%s, %s", scene->name, scene->kernels[settings.kernel])};
    for (int i = 1; i <= WARP_SIZE; i++) {
        settings.block =
            settings_are_tiled(&settings) ? (Dim3){i, i, 1} : (Dim3){i * WARP_SIZE, 1, 1};
        Plan plan = settings_check(&settings, &(Error){0}) ? settings_plan(&settings) : (Plan){0};
        for (int j = 0; j < plan.launch_count; j++)
            compare_occupancy(test, &plan.launches[j]);
    }
}

void check_machine(Selftest *test) {
    check_arithmetic(test, 1);
    check_arithmetic(test, 37);
    check_times(test, 1, (Dim3){1, 1, 1});
    check_times(test, 300, (Dim3){32, 32, 1});
    for (int id = 0; test->device->is_gpu && id < app_scenes.named_count; id++) {
        Settings settings = settings_default(app_scenes.scenes[id]);
        for (settings.kernel = 0; settings.scene->kernels[settings.kernel] &&
                                  (!settings.scene->underlying || !settings.kernel);
             settings.kernel++)
            check_occupancy(test, settings);
    }
}
