#include "ui/queries/instance.h"

#include "device/simulator.h"

#include <stdlib.h>

enum { PIECE_BYTES = 128, MOST_BYTES_FILLED_AT_ONCE = 1 << 21 };

int instance_buffer_of(const SimInstance *instance, const SimRegion *region) {
    for (int i = 0; i < instance->run.plan.buffer_count; i++)
        if (instance->regions[i] == region)
            return i;
    return -1;
}

// Fills one piece of an input buffer, by running the blocks of its writer that cover the piece.
static void fill_piece(SimInstance *instance, int buffer, size_t piece) {
    const PlanBuffer *planned = &instance->run.plan.buffers[buffer];
    Launch writer = run_launch(&instance->run, planned->writer);
    size_t end = MIN((piece + 1) * PIECE_BYTES, plan_buffer_bytes(planned));
    Device *device = instance->run.device;
    pthread_mutex_lock(&instance->lock);
    for (size_t byte = piece * PIECE_BYTES; byte < end; byte += (size_t)planned->cell_bytes) {
        int64_t cell = (int64_t)byte / planned->cell_bytes;
        int64_t block = planned->length
                            ? cell / writer.block.x
                            : launch_thread_at(&writer, dim3_at(cell, planned->size)).block;
        double seconds;
        if (!instance->filled[buffer][block])
            device->ops->launch(device, &writer, (SimBlocks){.first = block, .count = 1},
                                (DeviceWatch){0}, &seconds, &(Error){0});
        instance->filled[buffer][block] = true;
    }
    atomic_store(&instance->ready[buffer][piece], true);
    pthread_mutex_unlock(&instance->lock);
}

void instance_supply(SimInstance *instance, int buffer, size_t offset) {
    size_t piece = offset / PIECE_BYTES;
    if (buffer >= 0 && instance->ready[buffer] && !atomic_load(&instance->ready[buffer][piece]))
        fill_piece(instance, buffer, piece);
}

static void supply(void *self, const SimAccess *access) {
    SimInstance *instance = self;
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_GLOBAL))
        instance_supply(instance, instance_buffer_of(instance, sim_access_region(access, lane)),
                        access->offsets[lane]);
}

static void prepare_supply(SimInstance *instance) {
    const Plan *plan = &instance->run.plan;
    for (int i = 0; i < plan->buffer_count; i++) {
        const PlanBuffer *buffer = &plan->buffers[i];
        if (buffer->writer >= plan_main_index(plan))
            continue;
        instance->ready[i] =
            memory_alloc(plan_buffer_bytes(buffer) / PIECE_BYTES + 1, sizeof(atomic_bool));
        instance->filled[i] =
            memory_alloc((size_t)dim3_volume(plan->launches[buffer->writer].grid), sizeof(bool));
    }
    instance->supplier = (SimObserver){.self = instance, .access = supply};
    instance->launch.observer = &instance->supplier;
}

bool instance_select_launch(SimInstance *instance, int index, KernelForm form, Error *error) {
    instance->main_launch = run_launch(&instance->run, index);
    instance->params = launch_params(&instance->main_launch);
    SimLaunch *launch = &instance->launch;
    launch->grid = instance->main_launch.grid;
    launch->block = instance->main_launch.block;
    launch->dynamic_shared_bytes = instance->main_launch.shared_bytes;
    launch->linked =
        simulator_program(instance->run.device, instance->main_launch.kernel, form, error);
    return launch->linked;
}

static bool make_inputs(SimInstance *instance, KernelForm form, bool is_partial, Cancel *cancel,
                        Error *error) {
    Run *run = &instance->run;
    const Plan *plan = &run->plan;
    SimMemory *memory = simulator_memory(run->device);
    bool is_lazy = is_partial && plan_bytes(plan) > MOST_BYTES_FILLED_AT_ONCE;
    instance->launch = (SimLaunch){.memory = memory, .params = instance->params.bytes};
    if (!(is_lazy ? run_allocate(run, error) : run_inputs(run, cancel, error)) ||
        !instance_select_launch(instance, plan_main_index(plan), form, error))
        return false;
    for (int i = 0; i < plan->buffer_count; i++) {
        sim_memory_describe(memory, run->buffers[i], plan_buffer_shape(&plan->buffers[i]));
        instance->regions[i] = sim_memory_region(memory, run->buffers[i]);
    }
    if (is_lazy)
        prepare_supply(instance);
    return true;
}

SimInstance *instance_open(Device *simulator, const Settings *settings, KernelForm form,
                           bool is_partial, Cancel *cancel, Error *error) {
    SimInstance *instance = memory_alloc(1, sizeof *instance);
    pthread_mutex_init(&instance->lock, NULL);
    Plan plan = settings_plan(settings);
    run_reset(&instance->run, simulator, &plan);
    const Recording *recording = settings->scene->recording;
    instance->scene = settings->scene;
    if (recording ? recording->load(instance, settings, form, error)
                  : make_inputs(instance, form, is_partial, cancel, error)) {
        instance->launch.cancel = cancel;
        return instance;
    }
    instance_close(instance);
    return NULL;
}

void instance_close(SimInstance *instance) {
    if (!instance)
        return;
    for (int i = 0; i < PLAN_MOST_BUFFERS; i++) {
        free(instance->ready[i]);
        free(instance->filled[i]);
    }
    run_free(&instance->run);
    if (instance->scene->recording)
        instance->scene->recording->unload(instance);
    pthread_mutex_destroy(&instance->lock);
    free(instance);
}
