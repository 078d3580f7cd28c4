// Runs the host's part of a launch one step at a time, and records both memories after each. A
// *plan* lists a launch's buffers, and a *run* has them on a device. The work is done in the
// background, as one of the two *queries* at the end.
//
// This does what a student's host program does, with real allocations and copies, so the values and
// the times that are shown are real too. The inputs are made by kernels, so they are first made on
// the device and copied back. The steps then start from arrays on the host.
#include "ui/scenes/vector/host_steps.h"

#include "base/clock.h"
#include "ui/settings/scene.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Run run;                       // the plan, and its buffers on the device
    void *host[PLAN_MOST_BUFFERS]; // the host's copy of each buffer
    Cancel *cancel;
} HostRun;

typedef enum { INPUT_BUFFERS, OUTPUT_BUFFERS } BufferGroup;

static BufferGroup group_of(const Run *run, int buffer) {
    return plan_is_input(&run->plan, buffer) ? INPUT_BUFFERS : OUTPUT_BUFFERS;
}

static bool copy_to_device(HostRun *job, BufferGroup group, Error *error) {
    Run *run = &job->run;
    for (int i = 0; i < run->plan.buffer_count; i++)
        if (group_of(run, i) == group &&
            !device_upload(run->device, run->buffers[i], job->host[i], run->sizes[i], error))
            return false;
    return true;
}

static bool copy_to_host(HostRun *job, BufferGroup group, Error *error) {
    Run *run = &job->run;
    for (int i = 0; i < run->plan.buffer_count; i++)
        if (group_of(run, i) == group &&
            !device_download(run->device, job->host[i], run->buffers[i], run->sizes[i], error))
            return false;
    return true;
}

// Allocates the host's arrays, and gives the inputs their values.
static bool make_host_arrays(HostRun *job, Error *error) {
    const Plan *plan = &job->run.plan;
    for (int i = 0; i < plan->buffer_count; i++) {
        job->host[i] = calloc(plan_buffer_bytes(&plan->buffers[i]), 1);
        if (!job->host[i])
            return error_set(error, ERROR_NO_MEMORY, "there is no memory for the host's arrays");
    }
    return run_inputs(&job->run, job->cancel, error) && copy_to_host(job, INPUT_BUFFERS, error);
}

static bool do_step(HostRun *job, int step, Error *error) {
    switch (step) {
    case HOST_ALLOCATE: return run_allocate(&job->run, error);
    case HOST_COPY_IN: return copy_to_device(job, INPUT_BUFFERS, error);
    case HOST_LAUNCH: return run_main_launch(&job->run, job->cancel, error);
    case HOST_COPY_OUT: return copy_to_host(job, OUTPUT_BUFFERS, error);
    default: // The device holds nothing at HOST_BEFORE or after HOST_FREE.
        run_free(&job->run);
        return true;
    }
}

// These two say whether a buffer exists on one side after a step, and whether it has its values.
static PreviewState state_on_host(const Run *run, int buffer, int step) {
    int setting_step = plan_is_input(&run->plan, buffer) ? HOST_BEFORE : HOST_COPY_OUT;
    return step >= setting_step ? ARRAY_SET : ARRAY_UNSET;
}

static PreviewState state_on_device(const Run *run, int buffer, int step) {
    if (!run->buffers[buffer])
        return ARRAY_ABSENT;
    int setting_step = plan_is_input(&run->plan, buffer) ? HOST_COPY_IN : HOST_LAUNCH;
    return step >= setting_step ? ARRAY_SET : ARRAY_UNSET;
}

// Records the first values of every array, on both sides, as they are after a step.
static bool preview_arrays(const HostRun *job, int step, HostStep *record, Error *error) {
    const Run *run = &job->run;
    for (int i = 0; i < run->plan.buffer_count; i++) {
        ArrayPreview *host = &record->host[i];
        ArrayPreview *device = &record->device[i];
        size_t bytes = MIN(plan_buffer_bytes(&run->plan.buffers[i]), sizeof host->values);

        host->state = state_on_host(run, i, step);
        memcpy(host->values, job->host[i], bytes);

        device->state = state_on_device(run, i, step);
        if (device->state == ARRAY_SET &&
            !device_download(run->device, device->values, run->buffers[i], bytes, error))
            return false;
    }
    return true;
}

// Does all the steps once, and records each.
static bool record_steps(HostRun *job, HostSteps *records, Error *error) {
    for (int step = 0; step < HOST_STEP_COUNT; step++) {
        HostStep *record = &records->steps[step];
        double start = clock_seconds();
        if (!do_step(job, step, error))
            return false;
        record->seconds = clock_seconds() - start;

        if (!preview_arrays(job, step, record, error))
            return false;
    }
    return true;
}

// Goes through the steps `rounds` times. Each round overwrites the records of the one before.
static bool run_rounds(const Query *query, int rounds, HostSteps *records, Error *error) {
    Plan plan = settings_plan(&query->key.settings);
    HostRun job = {.cancel = query->cancel};
    run_reset(&job.run, devices_best(query->devices), &plan);

    bool is_fine = make_host_arrays(&job, error);
    for (int round = 0; is_fine && round < rounds; round++)
        is_fine = record_steps(&job, records, error);

    run_free(&job.run);
    for (int i = 0; i < plan.buffer_count; i++)
        free(job.host[i]);
    return is_fine;
}

static bool run_once(const Query *query, void *answer, Error *error) {
    return run_rounds(query, 1, answer, error);
}

static bool run_after_warm_up(const Query *query, void *answer, Error *error) {
    return run_rounds(query, 2, answer, error);
}

const QueryKind host_steps_query = {
    .size = sizeof(HostSteps),
    .find = run_once,
    .pace = QUERY_URGENT,
};

const QueryKind timed_host_steps_query = {
    .size = sizeof(HostSteps),
    .find = run_after_warm_up,
    .pace = QUERY_SLOW,
};
