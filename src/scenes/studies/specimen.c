#include "scenes/studies/specimen.h"

#include "device/simulator.h"
#include "scenes/scene.h"

#include <stdlib.h>

enum { PIECE_BYTES = 128, MOST_BYTES_FILLED_AT_ONCE = 1 << 21 };

int specimen_buffer_of(const Specimen *specimen, const SimRegion *region) {
    for (int i = 0; i < specimen->run.plan.buffer_count; i++)
        if (specimen->regions[i] == region)
            return i;
    return -1;
}

// Runs the blocks of the buffer's writer that cover one piece of it.
static void fill_piece(Specimen *specimen, int buffer, size_t piece) {
    const PlanBuffer *planned = &specimen->run.plan.buffers[buffer];
    Launch writer = run_launch(&specimen->run, planned->writer);
    size_t end = MIN((piece + 1) * PIECE_BYTES, plan_buffer_bytes(planned));
    Device *device = specimen->run.device;
    pthread_mutex_lock(&specimen->lock);
    for (size_t byte = piece * PIECE_BYTES; byte < end; byte += (size_t)planned->cell_bytes) {
        int64_t cell = (int64_t)byte / planned->cell_bytes;
        int64_t block = planned->length
                            ? cell / writer.block.x
                            : launch_thread_at(&writer, dim3_at(cell, planned->size)).block;
        double seconds;
        if (!specimen->filled[buffer][block])
            device->ops->launch(device, &writer, (SimBlocks){block, 1}, (DeviceWatch){0}, &seconds,
                                &(Error){0});
        specimen->filled[buffer][block] = true;
    }
    atomic_store(&specimen->ready[buffer][piece], true);
    pthread_mutex_unlock(&specimen->lock);
}

static void supply(void *self, const SimAccess *access) {
    Specimen *specimen = self;
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_GLOBAL)) {
        int buffer = specimen_buffer_of(specimen, sim_access_region(access, lane));
        size_t piece = access->offsets[lane] / PIECE_BYTES;
        if (buffer >= 0 && specimen->ready[buffer] && !atomic_load(&specimen->ready[buffer][piece]))
            fill_piece(specimen, buffer, piece);
    }
}

static void prepare_supply(Specimen *specimen) {
    const Plan *plan = &specimen->run.plan;
    for (int i = 0; i < plan->buffer_count; i++) {
        const PlanBuffer *buffer = &plan->buffers[i];
        if (buffer->writer >= plan_subject_index(plan))
            continue;
        specimen->ready[i] =
            memory_alloc(plan_buffer_bytes(buffer) / PIECE_BYTES + 1, sizeof(atomic_bool));
        specimen->filled[i] =
            memory_alloc((size_t)dim3_volume(plan->launches[buffer->writer].grid), sizeof(bool));
    }
    specimen->supplier = (SimObserver){specimen, .access = supply};
    specimen->launch.observer = &specimen->supplier;
}

static PtxShape shape_of(const PlanBuffer *buffer) {
    Dim3 size = buffer->size;
    if (buffer->length)
        return (PtxShape){buffer->kind, buffer->cell_bytes, {buffer->length}, 1};
    return size.z > 1 ? (PtxShape){buffer->kind, buffer->cell_bytes, {size.z, size.y, size.x}, 3}
                      : (PtxShape){buffer->kind, buffer->cell_bytes, {size.y, size.x}, 2};
}

bool specimen_aim(Specimen *specimen, int index, KernelForm form, Error *error) {
    specimen->subject = run_launch(&specimen->run, index);
    specimen->params = launch_params(&specimen->subject);
    SimLaunch *launch = &specimen->launch;
    launch->grid = specimen->subject.grid;
    launch->block = specimen->subject.block;
    launch->dynamic_shared_bytes = specimen->subject.shared_bytes;
    launch->program =
        simulator_program(specimen->run.device, specimen->subject.kernel, form, error);
    return launch->program;
}

static bool take_capture(Specimen *specimen, const Capture *capture, KernelForm form,
                         const atomic_bool *cancel, Error *error) {
    if (!capture_open_memory(capture, &specimen->captured, error))
        return false;
    specimen->subject = *plan_subject(&specimen->run.plan);
    specimen->launch = capture_launch(capture, form == KERNEL_DEBUG ? FORM_DEBUG : FORM_OPTIMISED,
                                      &specimen->captured);
    specimen->launch.cancel = cancel;
    for (int i = 0; i < capture->buffer_count; i++)
        specimen->regions[i] =
            sim_memory_region(specimen->captured.memory, capture->buffers[i].held->region.address);
    return true;
}

static bool make_inputs(Specimen *specimen, KernelForm form, bool is_partial,
                        const atomic_bool *cancel, Error *error) {
    Run *run = &specimen->run;
    const Plan *plan = &run->plan;
    SimMemory *memory = simulator_memory(run->device);
    bool is_lazy = is_partial && plan_bytes(plan) > MOST_BYTES_FILLED_AT_ONCE;
    specimen->launch =
        (SimLaunch){.memory = memory, .params = specimen->params.bytes, .cancel = cancel};
    if (!(is_lazy ? run_allocate(run, error) : run_inputs(run, cancel, error)) ||
        !specimen_aim(specimen, plan_subject_index(plan), form, error))
        return false;
    for (int i = 0; i < plan->buffer_count; i++) {
        sim_memory_describe(memory, run->buffers[i], shape_of(&plan->buffers[i]));
        specimen->regions[i] = sim_memory_region(memory, run->buffers[i]);
    }
    if (is_lazy)
        prepare_supply(specimen);
    return true;
}

Specimen *specimen_open(Device *simulator, const Settings *settings, KernelForm form,
                        bool is_partial, const atomic_bool *cancel, Error *error) {
    Specimen *specimen = memory_alloc(1, sizeof *specimen);
    pthread_mutex_init(&specimen->lock, NULL);
    Plan plan = settings_plan(settings);
    run_reset(&specimen->run, simulator, &plan);
    if (settings->capture ? take_capture(specimen, settings->capture, form, cancel, error)
                          : make_inputs(specimen, form, is_partial, cancel, error))
        return specimen;
    specimen_close(specimen);
    return NULL;
}

void specimen_close(Specimen *specimen) {
    if (!specimen)
        return;
    for (int i = 0; i < PLAN_MOST_BUFFERS; i++) {
        free(specimen->ready[i]);
        free(specimen->filled[i]);
    }
    run_free(&specimen->run);
    capture_close_memory(&specimen->captured);
    pthread_mutex_destroy(&specimen->lock);
    free(specimen);
}
