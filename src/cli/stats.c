// warpglass stats: counts a scene's launch in the simulator.
#include "base/worker.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "report/launches.h"
#include "scenes/scene.h"

typedef struct {
    Run run;
    Counts counts;
    Error error;
} Job;

static void count(void *data, const atomic_bool *cancel) {
    Job *job = data;
    SimObserver observer = counters_observer(&job->counts);
    if (run_inputs(&job->run, cancel, &job->error))
        run_subject(&job->run, cancel, &observer, &job->error);
}

bool command_stats(const Request *request, Error *error) {
    // Counts always come from the simulator, but a GPU that was asked for has to be there.
    DeviceChoice choice =
        request->device.kind == DEVICE_GPU ? request->device : (DeviceChoice){DEVICE_SIM};
    Devices devices;
    if (!devices_open(&devices, choice, -1, error))
        return false;
    Plan plan = settings_plan(&request->state.scenes[request->state.scene].settings);
    Job job = {0};
    run_reset(&job.run, devices.simulator, &plan);
    Worker *worker = worker_open();
    Progress progress = progress_start();
    for (worker_start(worker, count, &job); !worker_wait(worker, 0.1);)
        progress_show(&progress, "counting in the simulator", run_progress(&job.run));
    progress_end(&progress);
    worker_close(worker);

    const Launch *launch = plan_subject(&plan);
    Report report = {&(LaunchReport){launch->kernel.name, launch->grid, launch->block, &job.counts},
                     1};
    *error = job.error;
    if (!error->code && request->json)
        report_print_json(stdout, report_json(&report));
    else if (!error->code)
        report_print(stdout, &report);
    run_free(&job.run);
    devices_close(&devices);
    return !error->code;
}
