#include "scenes/studies/speed.h"

#include "base/clock.h"
#include "device/cublas.h"
#include "device/gpu.h"
#include "kernels/arithmetic.h"
#include "scenes/fill.h"
#include "scenes/matmul.h"

#define RUN_SECONDS 0.002 // short work is repeated until a run takes this long
#define WATCHDOG_SECONDS 0.5
enum { MOST_REPEATS = 100, QUERY_RUNS = 3, THREADS = 256, BLOCKS_AN_SM = 16, TURNS = 1024 };

typedef struct {
    Run run;
    const Settings *settings;
    Cublas *cublas;
} Job;

static bool start_kernels(Device *gpu, const void *data, Error *error) {
    const Run *run = &((const Job *)data)->run;
    bool fine = true;
    for (int i = plan_main_index(&run->plan); fine && i < run->plan.launch_count; i++) {
        Launch launch = run_launch(run, i);
        fine = gpu_start_launch(gpu, &launch, error);
    }
    return fine;
}

static bool start_cublas(Device *gpu, const void *data, Error *error) {
    (void)gpu;
    const Job *job = data;
    const DevicePtr *buffers = job->run.buffers;
    return cublas_start_product(job->cublas, buffers[MATMUL_C], buffers[MATMUL_A],
                                buffers[MATMUL_B], job->settings->size,
                                job->settings->kernel == MATMUL_TENSOR, error);
}

static bool start_copy(Device *gpu, const void *data, Error *error) {
    const Run *run = &((const Job *)data)->run;
    return gpu_start_copy(gpu, run->buffers[1], run->buffers[0], run->sizes[0], error);
}

Plan speed_arithmetic_plan(int blocks, int turns) {
    return (Plan){{plan_vector("out", blocks * THREADS, THREADS, PTX_REAL, 0)},
                  1,
                  {{{"arithmetic"},
                    {blocks, 1, 1},
                    {THREADS, 1, 1},
                    {arg_buffer(0), arg_float(1), arg_float(0.5F), arg_int(turns)},
                    turns,
                    .is_apart = true}},
                  1};
}

static Plan plan_for(Device *gpu, SpeedOf what, const Settings *settings, double *work) {
    Plan plan = settings_plan(settings);
    Dim3 size = settings->size;
    *work = settings->scene == SCENE_MATMUL ? 2.0 * size.x * size.y * size.z
                                            : (double)plan_bytes(&plan);
    if (what == SPEED_OF_ARITHMETIC) {
        int blocks = BLOCKS_AN_SM * gpu_info_of(gpu)->multiprocessors;
        *work = 2.0 * ARITHMETIC_CHAINS * TURNS * THREADS * blocks;
        return speed_arithmetic_plan(blocks, TURNS);
    }
    if (what != SPEED_OF_COPY)
        return plan;
    int length = (int)DIVIDE_UP(plan_bytes(&plan), 2 * sizeof(float));
    *work = 2.0 * sizeof(float) * length;
    return (Plan){{plan_vector("from", length, WARP_SIZE, PTX_REAL, 0),
                   plan_vector("to", length, WARP_SIZE, PTX_REAL, 1)},
                  2,
                  {fill_numbers(0, length, 0, 1 << 20, true)},
                  2};
}

static bool poison_outputs(const Run *run, Error *error) {
    bool fine = true;
    for (int i = 0; fine && i < run->plan.buffer_count; i++)
        if (run->plan.buffers[i].writer >= plan_main_index(&run->plan))
            fine = gpu_fill(run->device, run->buffers[i], 0xff, run->sizes[i], error);
    return fine;
}

// A watchdog allows a kernel to run whole only once it has been seen to be short, in pieces.
static bool is_safe(const Stopwatch *watch, SpeedOf what, Run *run, Error *error) {
    if (!watch->gpu->has_watchdog || what != SPEED_OF_KERNEL)
        return true;
    double start = clock_seconds();
    return run_main_launch(run, watch->cancel, error) &&
           (clock_seconds() - start < WATCHDOG_SECONDS ||
            error_set(error, ERROR_TOO_SLOW, "%s takes too long for this GPU's watchdog",
                      plan_main_launch(&run->plan)->kernel.name));
}

// The first run is checked, the second finds how many repeats it takes, and the third warms up.
static bool time_job(const Stopwatch *watch, SpeedOf what, Job *job, Speed *speed, Error *error) {
    GpuWork work = what == SPEED_OF_CUBLAS ? start_cublas
                   : what == SPEED_OF_COPY ? start_copy
                                           : start_kernels;
    const char *name = what == SPEED_OF_CUBLAS ? "cuBLAS"
                       : what == SPEED_OF_COPY ? "copying"
                                               : plan_main_launch(&job->run.plan)->kernel.name;
    double once, seconds[SPEED_MOST_RUNS + 1];
    if (!run_inputs(&job->run, watch->cancel, error) || !is_safe(watch, what, &job->run, error) ||
        !poison_outputs(&job->run, error) ||
        !gpu_time(watch->gpu, name, work, job, 1, &once, error) ||
        (watch->check && what <= SPEED_OF_CUBLAS &&
         !watch->check(&job->run, job->settings, error)) ||
        !gpu_time(watch->gpu, name, work, job, 1, &once, error))
        return false;
    int repeats = (int)CLAMP(RUN_SECONDS / once, 1, MOST_REPEATS);
    for (int i = 0; i <= watch->runs; i++) {
        if (cancel_poll(watch->cancel))
            return error_set(error, ERROR_CANCELLED, "cancelled");
        if (!gpu_time(watch->gpu, name, work, job, repeats, &seconds[i], error))
            return false;
    }
    speed->median = clock_median(seconds + 1, watch->runs);
    speed->least = seconds[1];
    speed->most = seconds[watch->runs];
    return true;
}

bool speed_measure(const Stopwatch *watch, SpeedOf what, const Settings *settings, Speed *speed,
                   Error *error) {
    *speed = (Speed){0};
    Plan plan = plan_for(watch->gpu, what, settings, &speed->work);
    Job job = {.settings = settings};
    run_reset(&job.run, watch->gpu, &plan);
    // Allocating makes the GPU this thread's, which cuBLAS needs.
    bool fine = run_allocate(&job.run, error) &&
                (what != SPEED_OF_CUBLAS || (job.cublas = cublas_open(error))) &&
                time_job(watch, what, &job, speed, error);
    cublas_close(job.cublas);
    run_free(&job.run);
    return fine;
}

static bool find_speed(const Query *query, void *answer, Error *error) {
    return speed_measure(&(Stopwatch){query->devices->gpu, QUERY_RUNS, query->cancel},
                         (SpeedOf)query->about.thread, &query->settings, answer, error);
}

const Speed *speed_ask(Scheduler *queries, SpeedOf what, const Settings *settings,
                       const Error **failure) {
    static const QueryKind kind = {sizeof(Speed), find_speed, .pace = QUERY_SLOW};
    return query_ask_about(queries, &kind, settings, (LaunchThread){.thread = (int)what}, failure);
}
