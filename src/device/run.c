// A *run* carries out a *plan* on a device: it allocates the buffers, runs the launches that fill
// the inputs, and then the *main* launch and any that follow it. The window makes a new run for
// almost every key, and often for every frame. So a run keeps the allocations that still fit the
// next plan. It counts the finished blocks of each launch as they go by, which lets a frame show a
// slow launch while it fills its output.
#include "device/run.h"

bool plan_fits(const Plan *plan, const Device *device, Error *error) {
    if (plan_bytes(plan) <= device->memory_bytes)
        return true;
    return error_set(error, ERROR_NO_MEMORY,
                     "this size needs %s of memory, and the %s has %s: choose a smaller one",
                     text_bytes(plan_bytes(plan)).s, device->name,
                     text_bytes(device->memory_bytes).s);
}

static void free_buffer(Run *run, int buffer) {
    device_free(run->device, run->buffers[buffer]);
    run->buffers[buffer] = 0;
    run->sizes[buffer] = 0;
}

void run_free(Run *run) {
    for (int i = 0; i < PLAN_MOST_BUFFERS; i++)
        free_buffer(run, i);
}

void run_reset(Run *run, Device *device, const Plan *plan) {
    if (device != run->device)
        run_free(run);
    run->device = device;
    run->plan = *plan;
    for (int i = 0; i < PLAN_MOST_LAUNCHES; i++)
        atomic_store(&run->blocks_done[i], 0);
}

bool run_allocate(Run *run, Error *error) {
    const Plan *plan = &run->plan;
    if (!plan_fits(plan, run->device, error))
        return false;

    // All the old buffers go first, so that the new ones have their room.
    for (int i = 0; i < PLAN_MOST_BUFFERS; i++)
        if (i >= plan->buffer_count || run->sizes[i] != plan_buffer_bytes(&plan->buffers[i]))
            free_buffer(run, i);

    for (int i = 0; i < plan->buffer_count; i++) {
        size_t size = plan_buffer_bytes(&plan->buffers[i]);
        if (!run->buffers[i])
            run->buffers[i] = device_alloc(run->device, size, plan->buffers[i].name, error);
        if (!run->buffers[i])
            return false;
        run->sizes[i] = size;
    }
    return true;
}

// Returns one of the plan's launches, with the addresses of its buffers filled in, and does not
// start it. An argument's `buffer` counts from 1, so that 0 can mean none.
Launch run_launch(const Run *run, int index) {
    Launch launch = run->plan.launches[index];
    for (int i = 0; i < LAUNCH_MOST_ARGS; i++)
        if (launch.args[i].buffer)
            launch.args[i].pointer = run->buffers[launch.args[i].buffer - 1];
    return launch;
}

// Runs the plan's launches from `first` up to, but not including, `end`.
static bool run_launches(Run *run, int first, int end, Cancel *cancel, Error *error) {
    for (int i = first; i < end; i++) {
        Launch launch = run_launch(run, i);
        DeviceWatch watch = {.cancel = cancel, .blocks_done = &run->blocks_done[i]};
        if (!device_run(run->device, &launch, watch, error))
            return false;
    }
    return true;
}

bool run_inputs(Run *run, Cancel *cancel, Error *error) {
    return run_allocate(run, error) &&
           run_launches(run, 0, plan_main_index(&run->plan), cancel, error);
}

bool run_main_launch(Run *run, Cancel *cancel, Error *error) {
    return run_launches(run, plan_main_index(&run->plan), run->plan.launch_count, cancel, error);
}

// A launch that has run already is not run again. Its buffers' values are copied to the device.
static bool upload_known_buffers(Run *run, bool inputs_only, Error *error) {
    const Plan *plan = &run->plan;
    if (!run_allocate(run, error))
        return false;

    for (int i = 0; i < plan->buffer_count; i++) {
        BufferContents contents = plan_buffer_contents(&plan->buffers[i], inputs_only);
        if (!device_upload(run->device, run->buffers[i], contents.bytes, run->sizes[i], error))
            return false;
    }
    for (int i = 0; i < plan->launch_count; i++)
        atomic_store(&run->blocks_done[i], dim3_volume(plan->launches[i].grid));
    return true;
}

// Gives the buffers their values. A plan has an `image` if it was captured from a user's program.
bool run_fill(Run *run, bool inputs_only, Cancel *cancel, Error *error) {
    if (run->plan.image)
        return upload_known_buffers(run, inputs_only, error);
    if (!run_inputs(run, cancel, error))
        return false;
    return inputs_only || run_main_launch(run, cancel, error);
}

// Returns the launch that fills a buffer, and gives how many of its blocks are done. A buffer with
// no writer is uploaded with the outputs, so it is ready when the main launch is.
const Launch *run_writer(const Run *run, int buffer, int64_t *blocks_done) {
    int writer = run->plan.buffers[buffer].writer;
    if (writer == PLAN_NO_WRITER)
        writer = plan_main_index(&run->plan);
    *blocks_done = atomic_load(&run->blocks_done[writer]);
    return &run->plan.launches[writer];
}

double run_progress(const Run *run) {
    double done = 0;
    double all = 0;
    for (int i = 0; i < run->plan.launch_count; i++) {
        const Launch *launch = &run->plan.launches[i];
        double block_work = (double)dim3_warps(launch->block) * MAX(launch->loop_iterations, 1);
        done += block_work * (double)atomic_load(&run->blocks_done[i]);
        all += block_work * (double)dim3_volume(launch->grid);
    }
    return all > 0 ? done / all : 0;
}
