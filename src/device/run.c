#include "device/run.h"

PlanBuffer plan_vector(const char *name, int length, int cols, PtxValueKind kind, int writer) {
    while (length / cols > cols / 2)
        cols *= 2;
    cols = MIN(cols, length);
    return (PlanBuffer){.name = name,
                        .size = {cols, DIVIDE_UP(length, cols), 1},
                        .cell_bytes = 4,
                        .writer = writer,
                        .kind = kind,
                        .length = length};
}

uint64_t plan_bytes(const Plan *plan) {
    uint64_t bytes = 0;
    for (int i = 0; i < plan->buffer_count; i++)
        bytes += plan_buffer_bytes(&plan->buffers[i]);
    return bytes;
}

bool plan_fits(const Plan *plan, const Device *device, Error *error) {
    return plan_bytes(plan) <= device->memory_bytes ||
           error_set(error, ERROR_NO_MEMORY,
                     "this size needs %s of memory, and the %s has %s: choose a smaller one",
                     text_bytes(plan_bytes(plan)).s, device->name,
                     text_bytes(device->memory_bytes).s);
}

void run_free(Run *run) {
    for (int i = 0; i < PLAN_MOST_BUFFERS; i++) {
        device_free(run->device, run->buffers[i]);
        run->buffers[i] = run->sizes[i] = 0;
    }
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
    for (int i = 0; i < PLAN_MOST_BUFFERS; i++)
        if (i >= plan->buffer_count || run->sizes[i] != plan_buffer_bytes(&plan->buffers[i])) {
            device_free(run->device, run->buffers[i]);
            run->buffers[i] = run->sizes[i] = 0;
        }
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

Launch run_launch(const Run *run, int index) {
    Launch launch = run->plan.launches[index];
    for (int i = 0; i < LAUNCH_MOST_ARGS; i++)
        if (launch.args[i].buffer)
            launch.args[i].pointer = run->buffers[launch.args[i].buffer - 1];
    return launch;
}

static bool run_one(Run *run, int index, DeviceWatch watch, Error *error) {
    Launch launch = run_launch(run, index);
    watch.blocks_done = &run->blocks_done[index];
    return device_run(run->device, &launch, watch, error);
}

bool run_inputs(Run *run, Cancel *cancel, Error *error) {
    bool fine = run_allocate(run, error);
    for (int i = 0; fine && i < plan_main_index(&run->plan); i++)
        fine = run_one(run, i, (DeviceWatch){.cancel = cancel}, error);
    return fine;
}

bool run_main_launch(Run *run, Cancel *cancel, Error *error) {
    bool fine = true;
    for (int i = plan_main_index(&run->plan); fine && i < run->plan.launch_count; i++)
        fine = run_one(run, i, (DeviceWatch){.cancel = cancel}, error);
    return fine;
}

double run_progress(const Run *run) {
    double done = 0;
    double all = 0;
    for (int i = 0; i < run->plan.launch_count; i++) {
        const Launch *launch = &run->plan.launches[i];
        double block = (double)dim3_warps(launch->block) * MAX(launch->loop_iterations, 1);
        done += block * (double)atomic_load(&run->blocks_done[i]);
        all += block * (double)dim3_volume(launch->grid);
    }
    return all > 0 ? done / all : 0;
}

PtxShape plan_buffer_shape(const PlanBuffer *buffer) {
    Dim3 size = buffer->size;
    PtxValueKind kind = buffer->kind;
    if (buffer->length)
        return (PtxShape){
            .kind = kind, .bytes = buffer->cell_bytes, .dims = {buffer->length}, .dim_count = 1};
    if (buffer->channels)
        return (PtxShape){.kind = kind,
                          .bytes = buffer->cell_bytes,
                          .dims = {size.y, size.x, buffer->channels},
                          .dim_count = 3,
                          .is_picture = true};
    return size.z > 1 ? (PtxShape){.kind = kind,
                                   .bytes = buffer->cell_bytes,
                                   .dims = {size.z, size.y, size.x},
                                   .dim_count = 3}
                      : (PtxShape){.kind = kind,
                                   .bytes = buffer->cell_bytes,
                                   .dims = {size.y, size.x},
                                   .dim_count = 2};
}

int plan_find_buffer(const Plan *plan, const char *name) {
    int buffer = plan->buffer_count - 1;
    while (buffer >= 0 && strcmp(plan->buffers[buffer].name, name) != 0)
        buffer--;
    return buffer;
}
