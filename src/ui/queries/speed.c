// A measurement fills the inputs, and prepares the launches so that starting them costs little. It
// runs the work once to check its result, and once to see how long it takes. Then it makes the
// timed *runs*, each of which repeats the work until the cost of a launch no longer matters. The
// median is reported, since a single run may be disturbed by anything else that uses the GPU.
//
// A *workload* is work that can be timed, such as a kernel or a copy; they are in workloads.c. Its
// *plan* lists buffers and launches, and a Run holds those buffers on the GPU. A Stopwatch has the
// GPU, that Run and the number of timed runs.
#include "ui/queries/speed.h"

#include "base/clock.h"
#include "device/gpu.h"

// Short work is repeated until a run takes this long, but at most MOST_REPEATS times.
#define RUN_SECONDS 0.002
enum { MOST_REPEATS = 100 };

// A display's watchdog is taken to spare any kernel that is shorter than this.
#define WATCHDOG_SECONDS 0.5

// The window asks for only this many runs.
enum { QUERY_RUNS = 3 };

// A float that is made of this byte is NaN, which no correct result is.
enum { POISON_BYTE = 0xff };

// A workload that is ready to be started.
typedef struct {
    const Workload *workload;
    WorkloadJob job;
    Launch launches[PLAN_MOST_LAUNCHES]; // there are none if the workload has its own `start`
    int launch_count;
} ReadyWork;

// Prepares the main launch and those that follow it.
static bool prepare_launches(ReadyWork *work, Error *error) {
    const Run *run = work->job.run;
    for (int i = plan_main_index(&run->plan); i < run->plan.launch_count; i++) {
        Launch *launch = &work->launches[work->launch_count++];
        *launch = run_launch(run, i);
        if (!gpu_prepare_launch(run->device, launch, error))
            return false;
    }
    return true;
}

// On a GPU with a watchdog, a kernel may be timed as one launch only after a run in pieces has
// shown that it is short.
static bool check_watchdog(Stopwatch *watch, Error *error) {
    if (!watch->gpu->has_watchdog)
        return true;

    double begun = clock_seconds();
    if (!run_main_launch(&watch->run, watch->cancel, error))
        return false;
    if (clock_seconds() - begun >= WATCHDOG_SECONDS)
        return error_set(error, ERROR_TOO_SLOW, "%s takes too long for this GPU's watchdog",
                         plan_main_launch(&watch->run.plan)->kernel.name);
    return true;
}

// Gets the work ready to start. The caller releases it, after a failure too.
static bool prepare_work(Stopwatch *watch, ReadyWork *work, Error *error) {
    // Filling the inputs comes first, because it makes the GPU's context current on this thread. A
    // library such as cuBLAS may need that when it is opened.
    if (!run_inputs(&watch->run, watch->cancel, error))
        return false;

    if (work->workload->open) {
        work->job.own = work->workload->open(error);
        if (!work->job.own)
            return false;
    }

    if (work->workload->start)
        return true;
    return check_watchdog(watch, error) && prepare_launches(work, error);
}

static void release_work(Device *gpu, ReadyWork *work) {
    for (int i = 0; i < work->launch_count; i++)
        gpu_release_launch(gpu, &work->launches[i]);
    if (work->job.own)
        work->workload->close(work->job.own);
}

// Starts a ReadyWork once, and does not wait for it.
static bool start_work(Device *gpu, const void *data, Error *error) {
    const ReadyWork *work = data;
    if (work->workload->start)
        return work->workload->start(&work->job, error);

    for (int i = 0; i < work->launch_count; i++)
        if (!gpu_start_launch(gpu, &work->launches[i], error))
            return false;
    return true;
}

// Does the work `repeats` times in a row, and finds how many seconds each time took.
static bool time_work(Stopwatch *watch, const ReadyWork *work, int repeats, double *seconds,
                      Error *error) {
    const char *name = work->workload->name;
    if (!name)
        name = plan_main_launch(&watch->run.plan)->kernel.name;
    return gpu_time(watch->gpu, name, start_work, work, repeats, seconds, error);
}

// Fills the outputs with NaN, so that what an earlier kernel left there cannot pass for a result.
static bool poison_outputs(const Run *run, Error *error) {
    for (int i = 0; i < run->plan.buffer_count; i++) {
        if (plan_is_input(&run->plan, i))
            continue;
        if (!gpu_fill(run->device, run->buffers[i], POISON_BYTE, run->sizes[i], error))
            return false;
    }
    return true;
}

// Does the work for the first time, and checks its result if that is possible.
static bool try_work(Stopwatch *watch, const ReadyWork *work, Error *error) {
    bool is_checked = watch->check && work->workload->fills_outputs;
    if (is_checked && !poison_outputs(&watch->run, error))
        return false;

    double ignored_seconds;
    if (!time_work(watch, work, 1, &ignored_seconds, error))
        return false;
    return !is_checked || watch->check(&watch->run, work->job.settings, error);
}

static bool time_runs(Stopwatch *watch, const ReadyWork *work, Speed *speed, Error *error) {
    double once;
    if (!time_work(watch, work, 1, &once, error))
        return false;
    int repeats = (int)CLAMP(RUN_SECONDS / once, 1, MOST_REPEATS);

    // An extra run comes first, to warm the GPU up.
    double seconds[1 + SPEED_MOST_RUNS];
    for (int i = 0; i < 1 + watch->runs; i++) {
        if (cancel_poll(watch->cancel))
            return error_set(error, ERROR_CANCELLED, "cancelled");
        if (!time_work(watch, work, repeats, &seconds[i], error))
            return false;
    }

    // clock_median leaves the times sorted.
    double *counted = seconds + 1;
    speed->median = clock_median(counted, watch->runs);
    speed->least = counted[0];
    speed->most = counted[watch->runs - 1];
    return true;
}

// Times a workload. Fails with ERROR_TOO_SLOW if a display's watchdog might kill its kernel.
bool speed_measure(Stopwatch *watch, const Workload *workload, const Settings *settings,
                   Speed *speed, Error *error) {
    Plan plan;
    *speed = (Speed){.work = workload->plan(watch->gpu, settings, &plan)};
    run_reset(&watch->run, watch->gpu, &plan);

    ReadyWork work = {.workload = workload, .job = {.run = &watch->run, .settings = settings}};
    bool fine = prepare_work(watch, &work, error) && try_work(watch, &work, error) &&
                time_runs(watch, &work, speed, error);
    release_work(watch->gpu, &work);
    return fine;
}

static bool find_speed(const Query *query, void *answer, Error *error) {
    Stopwatch watch = {.gpu = query->devices->gpu, .runs = QUERY_RUNS, .cancel = query->cancel};
    bool fine = speed_measure(&watch, query->key.workload, &query->key.settings, answer, error);
    run_free(&watch.run);
    return fine;
}

static const QueryKind speed_query = {
    .size = sizeof(Speed),
    .find = find_speed,
    .pace = QUERY_SLOW,
};

// Asks for a workload's speed in the background. Returns NULL until it is known.
const Speed *speed_ask(Scheduler *queries, const Workload *workload, const Settings *settings,
                       const Error **failure) {
    QueryKey key = {.settings = *settings, .workload = workload};
    return query_ask_key(queries, &speed_query, &key, failure);
}
