#include "ui/queries/speed.h"

#include "base/clock.h"
#include "device/gpu.h"
#include "kernels/arithmetic.h"
#include "ui/settings/fill.h"
#include "ui/settings/scene.h"

#define RUN_SECONDS 0.002 // short work is repeated until a run takes this long
#define WATCHDOG_SECONDS 0.5
enum { MOST_REPEATS = 100, QUERY_RUNS = 3, THREADS = 256, BLOCKS_AN_SM = 16, TURNS = 1024 };

static double plan_kernel(const Device *gpu, const Settings *settings, Plan *plan) {
    (void)gpu;
    *plan = settings_plan(settings);
    return settings->scene->flops ? settings->scene->flops(settings) : (double)plan_bytes(plan);
}

static double plan_copy(const Device *gpu, const Settings *settings, Plan *plan) {
    (void)gpu;
    Plan kernel = settings_plan(settings);
    int length = (int)DIVIDE_UP(plan_bytes(&kernel), 2 * sizeof(float));
    *plan = (Plan){
        .buffers = {plan_vector("from", length, WARP_SIZE, PTX_REAL, 0),
                    plan_vector("to", length, WARP_SIZE, PTX_REAL, 1)},
        .buffer_count = 2,
        .launches = {fill_numbers(0, length, 0, 1 << 20, true)},
        .launch_count = 2,
    };
    return 2.0 * sizeof(float) * length;
}

static bool start_copy(const WorkloadJob *job, Error *error) {
    const Run *run = job->run;
    return gpu_start_copy(run->device, run->buffers[1], run->buffers[0], run->sizes[0], error);
}

Plan speed_arithmetic_plan(int blocks, int turns) {
    return (Plan){
        .buffers = {plan_vector("out", blocks * THREADS, THREADS, PTX_REAL, 0)},
        .buffer_count = 1,
        .launches = {{
            .kernel = {.name = "arithmetic"},
            .grid = {blocks, 1, 1},
            .block = {THREADS, 1, 1},
            .args = {arg_buffer(0), arg_float(1), arg_float(0.5F), arg_int(turns)},
            .loop_iterations = turns,
            .is_apart = true,
        }},
        .launch_count = 1,
    };
}

static double plan_arithmetic(const Device *gpu, const Settings *settings, Plan *plan) {
    (void)settings;
    int blocks = BLOCKS_AN_SM * gpu_info_of(gpu)->multiprocessors;
    *plan = speed_arithmetic_plan(blocks, TURNS);
    return 2.0 * ARITHMETIC_CHAINS * TURNS * THREADS * blocks;
}

const Workload kernel_workload = {.plan = plan_kernel, .fills_outputs = true};
const Workload copy_workload = {.name = "copying", .plan = plan_copy, .start = start_copy};
const Workload arithmetic_workload = {.plan = plan_arithmetic};

typedef struct {
    const Workload *workload;
    WorkloadJob job;
    Launch launches[PLAN_MOST_LAUNCHES]; // ready to start, if the workload has no `start`
    int launch_count;
} Timed;

static bool prepare_launches(Timed *timed, Error *error) {
    const Run *run = timed->job.run;
    bool fine = true;
    for (int i = plan_main_index(&run->plan); fine && i < run->plan.launch_count; i++) {
        Launch *launch = &timed->launches[timed->launch_count++];
        *launch = run_launch(run, i);
        fine = gpu_prepare_launch(run->device, launch, error);
    }
    return fine;
}

static bool start(Device *gpu, const void *data, Error *error) {
    const Timed *timed = data;
    bool fine = !timed->workload->start || timed->workload->start(&timed->job, error);
    for (int i = 0; fine && i < timed->launch_count; i++)
        fine = gpu_start_launch(gpu, &timed->launches[i], error);
    return fine;
}

static bool poison_outputs(const Run *run, Error *error) {
    bool fine = true;
    for (int i = 0; fine && i < run->plan.buffer_count; i++)
        if (run->plan.buffers[i].writer >= plan_main_index(&run->plan))
            fine = gpu_fill(run->device, run->buffers[i], 0xff, run->sizes[i], error);
    return fine;
}

// On a GPU with a watchdog, a kernel may be timed as one launch only after a run in pieces has
// shown that it is short.
static bool is_safe(Stopwatch *watch, Error *error) {
    double begun = clock_seconds();
    return !watch->gpu->has_watchdog ||
           (run_main_launch(&watch->run, watch->cancel, error) &&
            (clock_seconds() - begun < WATCHDOG_SECONDS ||
             error_set(error, ERROR_TOO_SLOW, "%s takes too long for this GPU's watchdog",
                       plan_main_launch(&watch->run.plan)->kernel.name)));
}

// The first run is checked, the second finds how many repeats a run needs, and the third warms up.
static bool time_runs(Stopwatch *watch, const Timed *timed, Speed *speed, Error *error) {
    const Workload *workload = timed->workload;
    const char *name =
        workload->name ? workload->name : plan_main_launch(&watch->run.plan)->kernel.name;
    bool checks = watch->check && workload->fills_outputs;
    double once;
    double seconds[SPEED_MOST_RUNS + 1];
    if ((checks && !poison_outputs(&watch->run, error)) ||
        !gpu_time(watch->gpu, name, start, timed, 1, &once, error) ||
        (checks && !watch->check(&watch->run, timed->job.settings, error)) ||
        !gpu_time(watch->gpu, name, start, timed, 1, &once, error))
        return false;
    int repeats = (int)CLAMP(RUN_SECONDS / once, 1, MOST_REPEATS);
    for (int i = 0; i <= watch->runs; i++) {
        if (cancel_poll(watch->cancel))
            return error_set(error, ERROR_CANCELLED, "cancelled");
        if (!gpu_time(watch->gpu, name, start, timed, repeats, &seconds[i], error))
            return false;
    }
    speed->median = clock_median(seconds + 1, watch->runs);
    speed->least = seconds[1];
    speed->most = seconds[watch->runs];
    return true;
}

bool speed_measure(Stopwatch *watch, const Workload *workload, const Settings *settings,
                   Speed *speed, Error *error) {
    Plan plan;
    *speed = (Speed){.work = workload->plan(watch->gpu, settings, &plan)};
    run_reset(&watch->run, watch->gpu, &plan);
    Timed timed = {.workload = workload, .job = {.run = &watch->run, .settings = settings}};
    // Fill the inputs first. That makes the GPU's context current on this thread, which a library
    // such as cuBLAS may need when it is opened.
    bool fine = run_inputs(&watch->run, watch->cancel, error) &&
                (!workload->open || (timed.job.own = workload->open(error))) &&
                (workload->start || (is_safe(watch, error) && prepare_launches(&timed, error))) &&
                time_runs(watch, &timed, speed, error);
    for (int i = 0; i < timed.launch_count; i++)
        gpu_release_launch(watch->gpu, &timed.launches[i]);
    if (timed.job.own)
        workload->close(timed.job.own);
    return fine;
}

static bool find_speed(const Query *query, void *answer, Error *error) {
    Stopwatch watch = {.gpu = query->devices->gpu, .runs = QUERY_RUNS, .cancel = query->cancel};
    bool fine = speed_measure(&watch, query->key.detail, &query->key.settings, answer, error);
    run_free(&watch.run);
    return fine;
}

const Speed *speed_ask(Scheduler *queries, const Workload *workload, const Settings *settings,
                       const Error **failure) {
    static const QueryKind kind = {.size = sizeof(Speed), .find = find_speed, .pace = QUERY_SLOW};
    return query_ask_key(queries, &kind, &(QueryKey){.settings = *settings, .detail = workload},
                         failure);
}
