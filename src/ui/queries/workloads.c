// A *workload* is work that can be timed, and this file has the three that every benchmark can use.
// A scene's kernel means little alone, so it is set beside two ceilings: a plain copy, for the
// memory's bandwidth, and a kernel that does nothing but multiply and add, for the arithmetic's.
//
// Each plan_ function lists a workload's buffers and launches, and returns its amount of work: FLOP
// for arithmetic, and otherwise bytes read and written. The last argument of plan_vector is the
// index of the launch that writes the buffer.
#include "ui/queries/speed.h"

#include "device/gpu.h"
#include "kernels/arithmetic.h"
#include "ui/settings/fill.h"
#include "ui/settings/scene.h"

// The arithmetic kernel's launch is large enough to fill any GPU.
enum { ARITHMETIC_THREADS = 256, ARITHMETIC_BLOCKS_PER_SM = 16, ARITHMETIC_ITERATIONS = 1024 };
#define FLOP_PER_MULTIPLY_ADD 2.0

// The copy's buffers, and the largest of the arbitrary numbers that it copies.
enum { COPY_FROM, COPY_TO };
enum { LARGEST_COPIED = 1 << 20 };

static double plan_kernel(const Device *gpu, const Settings *settings, Plan *plan) {
    (void)gpu;
    *plan = settings_plan(settings);
    return settings->scene->flops ? settings->scene->flops(settings) : (double)plan_bytes(plan);
}

// Each float is read once and written once, so the copy's two buffers together are as large as the
// kernel's. The plan's main launch is left empty, since start_copy takes its place.
static double plan_copy(const Device *gpu, const Settings *settings, Plan *plan) {
    (void)gpu;
    Plan kernel_plan = settings_plan(settings);
    int length = (int)DIVIDE_UP(plan_bytes(&kernel_plan), 2 * sizeof(float));
    const bool has_signs = true;
    *plan = (Plan){
        .buffers =
            {
                [COPY_FROM] = plan_vector("from", length, WARP_SIZE, PTX_REAL, 0),
                [COPY_TO] = plan_vector("to", length, WARP_SIZE, PTX_REAL, 1),
            },
        .buffer_count = 2,
        .launches = {fill_numbers(COPY_FROM, length, 0, LARGEST_COPIED, has_signs)},
        .launch_count = 2,
    };
    return 2.0 * sizeof(float) * length;
}

static bool start_copy(const WorkloadJob *job, Error *error) {
    const Run *run = job->run;
    return gpu_start_copy(run->device, run->buffers[COPY_TO], run->buffers[COPY_FROM],
                          run->sizes[COPY_FROM], error);
}

Plan speed_arithmetic_plan(int blocks, int iterations) {
    PlanBuffer out =
        plan_vector("out", blocks * ARITHMETIC_THREADS, ARITHMETIC_THREADS, PTX_REAL, 0);
    Launch launch = {
        .kernel = {.name = "arithmetic"},
        .grid = {blocks, 1, 1},
        .block = {ARITHMETIC_THREADS, 1, 1},
        .args = {arg_buffer(0), arg_float(1), arg_float(0.5F), arg_int(iterations)},
        .loop_iterations = iterations,
        .is_apart = true,
    };
    return (Plan){.buffers = {out}, .buffer_count = 1, .launches = {launch}, .launch_count = 1};
}

static double plan_arithmetic(const Device *gpu, const Settings *settings, Plan *plan) {
    (void)settings;
    int blocks = ARITHMETIC_BLOCKS_PER_SM * gpu_info_of(gpu)->multiprocessors;
    *plan = speed_arithmetic_plan(blocks, ARITHMETIC_ITERATIONS);
    return FLOP_PER_MULTIPLY_ADD * ARITHMETIC_CHAINS * ARITHMETIC_ITERATIONS * ARITHMETIC_THREADS *
           blocks;
}

const Workload kernel_workload = {.plan = plan_kernel, .fills_outputs = true};
const Workload copy_workload = {.name = "copying", .plan = plan_copy, .start = start_copy};
const Workload arithmetic_workload = {.plan = plan_arithmetic};
