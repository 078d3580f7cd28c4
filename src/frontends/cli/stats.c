// `warpglass stats` counts and checks a scene's launch in the simulator. A large launch takes
// minutes, so the work is done on another thread while this one shows its progress.
//
// A *scene* is a built-in subject, such as matmul. A *sample* is the number of blocks to run, or 0
// for all. A *forecast* is what the timing model says of the launch.
#include "base/worker.h"
#include "frontends/cli/invocation.h"
#include "frontends/cli/progress.h"
#include "programs/report/json.h"
#include "ui/queries/check_report.h"
#include "ui/queries/forecasts.h"
#include "ui/settings/scene.h"

#define SECONDS_BETWEEN_LOOKS 0.1

// What the other thread is given, and what it leaves.
typedef struct {
    CheckJob job;
    bool wants_model;
    int profile; // the GPU to model

    Check check;
    Forecast forecast;
    Error error;
} StatsWork;

static void do_work(void *data, Cancel *cancel) {
    StatsWork *work = data;
    work->job.cancel = cancel;
    if (check_launch(&work->job, &work->check, &work->error) && work->wants_model)
        forecast_of_scene(work->job.simulator, &work->job.settings, work->profile, cancel,
                          &work->forecast, &work->error);
}

static int64_t count_blocks_to_run(const CheckJob *job) {
    Plan plan = settings_plan(&job->settings);
    int64_t all = dim3_volume(plan_main_launch(&plan)->grid);
    return job->sample ? MIN(job->sample, all) : all;
}

static void work_with_progress(StatsWork *work) {
    double blocks = (double)count_blocks_to_run(&work->job);
    const char *doing = work->job.sample ? "counting in the simulator"
                                         : "counting every block (--sample is quicker)";

    Progress progress = progress_start();
    Worker *worker = worker_open(WORKER_THREAD);
    worker_start(worker, do_work, work);
    while (!worker_wait(worker, SECONDS_BETWEEN_LOOKS))
        progress_show(&progress, doing, (double)atomic_load(work->job.blocks_done) / blocks);
    progress_end(&progress);
    worker_close(worker);
}

// Prints the report, and fails if the work did or if it found an error in the kernel.
static bool report_work(const StatsWork *work, bool as_json, Error *error) {
    if (work->error.code) {
        *error = work->error;
        return false;
    }

    const Check *check = &work->check;
    CheckReport made;
    report_of_check(&made, check, &work->job.settings);
    made.launches[0].forecast = work->wants_model ? &work->forecast : NULL;
    if (as_json)
        report_print_json(stdout, report_json(&made.report));
    else
        report_print(stdout, &made.report);

    if (findings_have_error(&check->inspection.findings) ||
        findings_have_error(&check->follower_inspection.findings))
        return command_fail_silently(error, ERROR_FAULT);
    return true;
}

bool command_stats(const Invocation *invocation, Error *error) {
    const Request *request = &invocation->request;
    const RunOptions *run = &request->run;

    // Counts always come from the simulator, but a GPU that was asked for has to be there.
    DeviceChoice choice = request->device.choice;
    if (choice.kind != DEVICE_GPU)
        choice.kind = DEVICE_SIM;
    Devices devices;
    const int no_preferred_gpu = -1;
    if (!devices_open(&devices, choice, no_preferred_gpu, error))
        return false;

    const Settings *settings = &state_shown(&request->state)->settings;
    atomic_llong blocks_done = 0;
    CheckJob job = {
        .simulator = devices.simulator,
        .settings = *settings,
        .sample = run->sample == SAMPLE_QUICK ? check_quick_sample(settings) : run->sample,
        .blocks_done = &blocks_done,
    };
    StatsWork work = {.job = job, .wants_model = run->wants_model, .profile = run->program.profile};
    work_with_progress(&work);

    bool fine = report_work(&work, request->result.json, error);
    check_free(&work.check);
    devices_close(&devices);
    return fine;
}
