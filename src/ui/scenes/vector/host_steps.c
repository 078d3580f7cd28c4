#include "ui/scenes/vector/host_steps.h"

#include "base/clock.h"
#include "ui/settings/scene.h"

#include <stdlib.h>

typedef struct {
    Run run;
    void *host[PLAN_MOST_BUFFERS];
    Cancel *cancel;
    Error *error;
} HostRun;

static bool is_input(const Run *run, int buffer) {
    return run->plan.buffers[buffer].writer < plan_main_index(&run->plan);
}

static bool copy(HostRun *host_run, bool inputs, bool to_host) {
    Run *run = &host_run->run;
    for (int i = 0; i < run->plan.buffer_count; i++)
        if (is_input(run, i) == inputs &&
            !(to_host ? device_download(run->device, host_run->host[i], run->buffers[i],
                                        run->sizes[i], host_run->error)
                      : device_upload(run->device, run->buffers[i], host_run->host[i],
                                      run->sizes[i], host_run->error)))
            return false;
    return true;
}

static bool do_stage(HostRun *host_run, int stage) {
    switch (stage) {
    case HOST_ALLOCATE: return run_allocate(&host_run->run, host_run->error);
    case HOST_COPY_IN: return copy(host_run, true, false);
    case HOST_LAUNCH: return run_main_launch(&host_run->run, host_run->cancel, host_run->error);
    case HOST_COPY_OUT: return copy(host_run, false, true);
    default: run_free(&host_run->run); return true;
    }
}

static bool preview_arrays(HostRun *host_run, int stage, HostStep *seen) {
    const Run *run = &host_run->run;
    for (int i = 0; i < run->plan.buffer_count; i++) {
        size_t bytes = MIN(plan_buffer_bytes(&run->plan.buffers[i]), sizeof(float[PREVIEW_VALUES]));
        seen->host[i].state = is_input(run, i) || stage >= HOST_COPY_OUT ? ARRAY_SET : ARRAY_UNSET;
        memcpy(seen->host[i].values, host_run->host[i], bytes);
        seen->device[i].state = !run->buffers[i] ? ARRAY_ABSENT
                                : stage >= (is_input(run, i) ? HOST_COPY_IN : HOST_LAUNCH)
                                    ? ARRAY_SET
                                    : ARRAY_UNSET;
        if (seen->device[i].state == ARRAY_SET &&
            !device_download(run->device, seen->device[i].values, run->buffers[i], bytes,
                             host_run->error))
            return false;
    }
    return true;
}

static bool run_host_steps(const Query *query, int rounds, HostSteps *host_steps, Error *error) {
    Plan plan = settings_plan(&query->key.settings);
    HostRun host_run = {.cancel = query->cancel, .error = error};
    run_reset(&host_run.run, devices_best(query->devices), &plan);
    bool fine = true;
    for (int i = 0; fine && i < plan.buffer_count; i++)
        fine = (host_run.host[i] = calloc(plan_buffer_bytes(&plan.buffers[i]), 1)) ||
               error_set(error, ERROR_NO_MEMORY, "there is no memory for the host's arrays");
    // The host's inputs are made beforehand, by running the scene's fill kernels and copying back.
    fine = fine && run_inputs(&host_run.run, query->cancel, error) && copy(&host_run, true, true);
    for (int turn = 0; fine && turn < rounds * HOST_STAGES; turn++) {
        int stage = turn % HOST_STAGES;
        double start = clock_seconds();
        fine = do_stage(&host_run, stage);
        host_steps->stages[stage].seconds = clock_seconds() - start;
        fine = fine && preview_arrays(&host_run, stage, &host_steps->stages[stage]);
    }
    run_free(&host_run.run);
    for (int i = 0; i < plan.buffer_count; i++)
        free(host_run.host[i]);
    return fine;
}

static bool find_host_steps(const Query *query, void *answer, Error *error) {
    return run_host_steps(query, 1, answer, error);
}

static bool time_host_steps(const Query *query, void *answer, Error *error) {
    return run_host_steps(query, 2, answer, error);
}

const QueryKind host_steps_query = {
    .size = sizeof(HostSteps), .find = find_host_steps, .pace = QUERY_URGENT};
const QueryKind timed_host_steps_query = {
    .size = sizeof(HostSteps), .find = time_host_steps, .pace = QUERY_SLOW};
