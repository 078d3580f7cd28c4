// warpglass stats: counts and checks a scene's launch in the simulator.
#include "base/worker.h"
#include "frontends/cli/commands.h"
#include "frontends/cli/progress.h"
#include "programs/report/json.h"
#include "ui/queries/check_report.h"
#include "ui/queries/forecasts.h"
#include "ui/settings/scene.h"

typedef struct {
    CheckJob job;
    Check check;
    int profile; // of the card to model, or -1
    Forecast forecast;
    Error error;
} Task;

static void run_task(void *data, Cancel *cancel) {
    Task *task = data;
    task->job.cancel = cancel;
    if (check_launch(&task->job, &task->check, &task->error) && task->profile >= 0)
        forecast_of_scene(task->job.simulator, &task->job.settings, task->profile, cancel,
                          &task->forecast, &task->error);
}

static void run_with_progress(Task *task) {
    Plan plan = settings_plan(&task->job.settings);
    int64_t all = dim3_volume(plan_main_launch(&plan)->grid);
    double blocks = (double)(task->job.sample ? MIN(task->job.sample, all) : all);
    Worker *worker = worker_open(WORKER_THREAD);
    Progress progress = progress_start();
    for (worker_start(worker, run_task, task); !worker_wait(worker, 0.1);)
        progress_show(&progress,
                      task->job.sample ? "counting in the simulator"
                                       : "counting every block (--sample is quicker)",
                      (double)atomic_load(task->job.blocks_done) / blocks);
    progress_end(&progress);
    worker_close(worker);
}

bool command_stats(const Request *request, Error *error) {
    // Counts always come from the simulator, but a GPU that was asked for has to be there.
    DeviceChoice choice =
        request->device.kind == DEVICE_GPU ? request->device : (DeviceChoice){.kind = DEVICE_SIM};
    Devices devices;
    if (!devices_open(&devices, choice, -1, error))
        return false;
    const Settings *settings = &request->state.scenes[request->state.scene].settings;
    atomic_llong blocks_done = 0;
    Task task = {
        .job =
            {
                .simulator = devices.simulator,
                .settings = *settings,
                .sample = request->sample < 0 ? check_quick_sample(settings) : request->sample,
                .blocks_done = &blocks_done,
            },
        .profile = request->wants_model ? request->program.profile : -1,
    };
    run_with_progress(&task);

    CheckReport made;
    report_of_check(&made, &task.check, settings);
    made.launches[0].forecast = request->wants_model ? &task.forecast : NULL;
    *error = task.error;
    if (!error->code && request->json)
        report_print_json(stdout, report_json(&made.report));
    else if (!error->code)
        report_print(stdout, &made.report);
    if (!error->code && (findings_have_error(&task.check.inspection.findings) ||
                         findings_have_error(&task.check.follower_inspection.findings)))
        *error = (Error){.code = ERROR_FAULT};
    check_free(&task.check);
    devices_close(&devices);
    return !error->code;
}
