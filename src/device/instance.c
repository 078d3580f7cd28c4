// A *plan* is a launch with its buffers, and with any earlier launches that fill them. An
// *instance* is that launch made ready to run in the simulator, with memory of its own.
//
// It gets that memory in one of three ways. A plan from a user's program has a *memory image*, a
// snapshot from before the launch, and that is restored. Any other plan has its inputs filled by
// its earlier launches: at once, or lazily if they are large and only a few blocks will read them.
// After that, nothing tells the three apart.
#include "device/instance.h"

#include "device/lazy_inputs.h"
#include "device/simulator.h"

#include <stdlib.h>

enum { MOST_BYTES_FILLED_AT_ONCE = 2 << 20 };

// Tells the simulator a buffer's type, so that it can name the elements, and notes where it is.
static void describe_buffer(SimInstance *instance, int buffer, DevicePtr address) {
    SimMemory *memory = instance->launch.memory;
    sim_memory_describe(memory, address, plan_buffer_shape(&instance->run.plan.buffers[buffer]));
    instance->regions[buffer] = sim_memory_region(memory, address);
}

static bool restore_memory(SimInstance *instance, Error *error) {
    const Plan *plan = &instance->run.plan;
    if (!memory_image_restore(plan->image, &instance->restored, error))
        return false;

    instance->launch = memory_image_launch(plan->image, &instance->restored);
    for (int i = 0; i < plan->buffer_count; i++)
        describe_buffer(instance, i, plan->buffers[i].known.address);
    return true;
}

static bool fill_memory(SimInstance *instance, InstanceJob job, Error *error) {
    Run *run = &instance->run;
    bool is_lazy = job.is_partial && plan_bytes(&run->plan) > MOST_BYTES_FILLED_AT_ONCE;
    bool is_ready = is_lazy ? run_allocate(run, error) : run_inputs(run, job.cancel, error);
    if (!is_ready)
        return false;

    instance->launch = (SimLaunch){
        .memory = simulator_memory(run->device),
        .params = instance->params.bytes,
    };
    for (int i = 0; i < run->plan.buffer_count; i++)
        describe_buffer(instance, i, run->buffers[i]);
    if (is_lazy) {
        instance->lazy = lazy_inputs_open(run, instance->regions);
        instance->launch.observer = lazy_inputs_observer(instance->lazy);
    }
    return true;
}

SimInstance *instance_open(const Plan *plan, InstanceJob job, Error *error) {
    SimInstance *instance = memory_alloc(1, sizeof *instance);
    run_reset(&instance->run, job.simulator, plan);

    bool has_memory =
        plan->image ? restore_memory(instance, error) : fill_memory(instance, job, error);
    if (!has_memory || !instance_select_launch(instance, plan_main_index(plan), job.form, error)) {
        instance_close(instance);
        return NULL;
    }
    instance->launch.cancel = job.cancel;
    return instance;
}

void instance_close(SimInstance *instance) {
    if (!instance)
        return;
    lazy_inputs_close(instance->lazy);
    restored_memory_close(&instance->restored);
    run_free(&instance->run);
    free(instance);
}

// Makes sure that a byte of a lazy input has been filled, before the host reads it.
void instance_supply(SimInstance *instance, int buffer, size_t offset) {
    if (instance->lazy && buffer >= 0)
        lazy_inputs_fill(instance->lazy, buffer, offset);
}

bool instance_select_launch(SimInstance *instance, int index, KernelForm form, Error *error) {
    instance->main_launch = run_launch(&instance->run, index);
    const Launch *selected = &instance->main_launch;
    instance->params = launch_params(selected);

    SimLaunch *launch = &instance->launch;
    launch->grid = selected->grid;
    launch->block = selected->block;
    launch->dynamic_shared_bytes = selected->shared_bytes;
    launch->linked = simulator_kernel(instance->run.device, selected->kernel, form, error);
    return launch->linked;
}

const SimKernel *instance_debug_form(const SimInstance *instance, Error *error) {
    return simulator_kernel(instance->run.device, instance->main_launch.kernel, KERNEL_DEBUG,
                            error);
}

static void replace_findings(Findings *findings, const Findings *known) {
    findings->count = 0;
    for (int i = 0; i < known->count; i++)
        *ARRAY_PUSH(findings) = known->items[i];
}

// Counts what the launch does, and checks it for hazards if the job asks for that. A plan may bring
// findings that are `known` from its program's run, which then stand in for the check.
bool instance_inspect(const SimInstance *instance, InspectJob job, Inspection *result,
                      Error *error) {
    const PlanChecks *checks = &instance->run.plan.checks;
    job.launch = instance->launch;
    if (job.checks && !checks->known) {
        job.debug = instance_debug_form(instance, error);
        if (!job.debug)
            return false;
        // The optimiser can hide a mistake in a program's kernel, so some of its -G blocks are
        // checked however long the launch is.
        job.samples_debug_form = instance->main_launch.kernel.compiled;
    }

    bool has_run = inspect(&job, result, error);
    // Known findings cover the whole launch, whereas this run may have been of a sample.
    if (checks->known)
        replace_findings(&result->findings, checks->known);
    if (checks->review)
        checks->review(checks->reviewer, &result->findings);
    return has_run;
}

int instance_buffer_of(const SimInstance *instance, const SimRegion *region) {
    for (int i = 0; i < instance->run.plan.buffer_count; i++)
        if (instance->regions[i] == region)
            return i;
    return -1;
}
