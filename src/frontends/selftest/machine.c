// Checks what warpglass uses to measure a GPU: the kernel that times arithmetic, and the one that
// records where and when each block runs. On a real GPU it also checks our calculation of occupancy
// (how many blocks fit on an SM) against the driver's own, for the kernels of every scene.
//
// Each test case is one launch. selftest_begin gives each of its buffers a copy in `test->host`,
// and selftest_launch uploads those, runs the kernel and downloads them again.
#include "analysis/timing/occupancy.h"
#include "frontends/selftest/checks.h"
#include "kernels/arithmetic.h"
#include "ui/app/scenes.h"
#include "ui/queries/speed.h"
#include "ui/settings/scene_table.h"

// These are the gpu scene's buffers. For each block they have its SM, and its first and last
// moments.
enum { SMS, STARTS, ENDS };

// Nobody can say where or when a block should run, so its record need only be within these limits.
enum { HIGHEST_SM = 4095 };
#define LONGEST_BLOCK_NANOSECONDS 2500000000U

enum { ARITHMETIC_BLOCKS = 2 };

static void compare_block_times(Selftest *test, int blocks) {
    const unsigned *sms = test->host[SMS];
    const unsigned *starts = test->host[STARTS];
    const unsigned *ends = test->host[ENDS];
    for (int i = 0; i < blocks; i++)
        if (sms[i] > HIGHEST_SM || ends[i] - starts[i] > LONGEST_BLOCK_NANOSECONDS)
            selftest_fail(test, "block %d was on SM %u from %u to %u", i, sms[i], starts[i],
                          ends[i]);
}

static void check_block_times(Selftest *test, int blocks, Dim3 block) {
    Settings settings = settings_default(&gpu_scene);
    settings.size.x = blocks;
    settings.block = block;
    Plan plan = settings_plan(&settings);

    selftest_begin(test, &plan, selftest_name(&settings));
    if (selftest_launch(test))
        compare_block_times(test, blocks);
    selftest_end(test);
}

// Each thread has several chains of multiply-adds, and writes their sum. Chain c begins at the
// thread's index plus c, and gains 0.5 in each iteration.
static void compare_arithmetic(Selftest *test, const Plan *plan, int iterations) {
    const float *sums = test->host[0];
    for (int i = 0; i < plan->buffers[0].length; i++) {
        int thread = i % plan->launches[0].block.x;
        double mean_of_chains = thread + (ARITHMETIC_CHAINS - 1) / 2.0 + 0.5 * iterations;
        if (sums[i] != ARITHMETIC_CHAINS * mean_of_chains)
            selftest_fail(test, "element %d is %g", i, sums[i]);
    }
}

static void check_arithmetic(Selftest *test, int iterations) {
    Plan plan = speed_arithmetic_plan(ARITHMETIC_BLOCKS, iterations);
    selftest_begin(test, &plan, text_plural((uint64_t)iterations, "turn"));
    if (selftest_launch(test))
        compare_arithmetic(test, &plan, iterations);
    selftest_end(test);
}

// Compares a kernel's registers, its shared memory and its blocks on an SM with what the driver
// says.
static void compare_occupancy(Selftest *test, const Launch *launch) {
    KernelUsage driver_usage;
    int driver_blocks;
    Error error;
    if (!gpu_occupancy(test->device, launch, &driver_usage, &driver_blocks, &error)) {
        selftest_fail(test, "%s", error.message);
        return;
    }

    // With no embedded machine code for this GPU, the driver compiled the PTX, and only it can say.
    const GpuInfo *gpu = gpu_info_of(test->device);
    KernelUsage usage;
    if (!kernel_usage(launch->kernel, gpu, &usage))
        usage = driver_usage;
    int threads = (int)dim3_volume(launch->block);
    int blocks = occupancy_of(gpu, usage, threads, launch->shared_bytes).blocks;

    bool agrees = blocks == driver_blocks && usage.registers == driver_usage.registers &&
                  usage.shared_bytes == driver_usage.shared_bytes;
    if (!agrees)
        selftest_fail(test,
                      "%s with %d threads: %d blocks at %d registers and %d bytes; the driver "
                      "says %d at %d and %d",
                      launch->kernel.name, threads, blocks, usage.registers, usage.shared_bytes,
                      driver_blocks, driver_usage.registers, driver_usage.shared_bytes);
}

// Checks every launch in the plan of one kernel, at every width of tile or whole number of warps.
static void check_occupancy(Selftest *test, const Scene *scene, int kernel) {
    selftest_add_case(test, "occupancy",
                      text_format("%s, %s", scene->name, scene->kernels[kernel]));

    Settings settings = settings_default(scene);
    settings.kernel = kernel;
    for (int i = 1; i <= SIM_MOST_BLOCK_THREADS / WARP_SIZE; i++) {
        settings.block =
            settings_are_tiled(&settings) ? (Dim3){i, i, 1} : (Dim3){i * WARP_SIZE, 1, 1};
        if (!settings_check(&settings, &(Error){0}))
            continue;

        Plan plan = settings_plan(&settings);
        for (int launch = 0; launch < plan.launch_count; launch++)
            compare_occupancy(test, &plan.launches[launch]);
    }
}

static void check_scene_occupancy(Selftest *test, const Scene *scene) {
    // A scene that has an `underlying` one only borrows the kernels of others, which are checked
    // there. One case will do.
    if (scene->underlying) {
        check_occupancy(test, scene, 0);
        return;
    }
    for (int kernel = 0; scene->kernels[kernel]; kernel++)
        check_occupancy(test, scene, kernel);
}

void check_machine(Selftest *test) {
    check_arithmetic(test, 1);
    check_arithmetic(test, 37);

    check_block_times(test, 1, (Dim3){1, 1, 1});
    check_block_times(test, 300, (Dim3){32, 32, 1});

    if (test->device->is_gpu)
        for (int i = 0; i < app_scenes.named_count; i++)
            check_scene_occupancy(test, app_scenes.scenes[i]);
}
