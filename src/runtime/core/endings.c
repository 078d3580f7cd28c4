// A program goes on after a bad access or a failed assert, as it would on a GPU. It is stopped only
// if its launch would never end, or takes too long, or needs what the simulator lacks.
#include "runtime/core/endings.h"

#include "analysis/hazards/roles.h"
#include "base/path.h"
#include "runtime/core/order.h"

// Returns the error that a GPU would give for a fault, or cudaSuccess if it has none for that.
cudaError_t endings_gpu_error(const SimFault *fault) {
    switch (fault->kind) {
    case SIM_FAULT_STACK_OVERFLOW:
    case SIM_FAULT_OUT_OF_BOUNDS: return cudaErrorIllegalAddress;
    case SIM_FAULT_MISALIGNED: return cudaErrorMisalignedAddress;
    case SIM_FAULT_ASSERT: return cudaErrorAssert;
    case SIM_FAULT_TRAP: return cudaErrorLaunchFailure;
    default: return cudaSuccess;
    }
}

// Returns the file and line of an operation, as in "scan.cu:12".
static Text line_of(const SimKernel *linked, const SimOp *op) {
    const char *path = ptx_file_path(linked->module, op->place.file);
    return text_format("%s:%d", path_name(path), op->place.line);
}

// Whether the launch got stuck in a loop that polls global memory, and not at a collective
// operation such as a shuffle. The fault's region is the memory that the loop reads.
static bool is_stuck_polling(const SimFault *fault) {
    bool is_stuck = fault->kind == SIM_FAULT_DEADLOCK || fault->kind == SIM_FAULT_BUDGET;
    return is_stuck && fault->op->control != SIM_COLLECTIVE &&
           fault->region.space == PTX_SPACE_GLOBAL;
}

// Whether the kernel has an atomic or volatile write, with which it might set a flag for itself.
static bool may_set_flag(const SimKernel *linked) {
    for (int i = 0; i < linked->ops.count; i++)
        if (roles_is_strong(&linked->ops.items[i]) && linked->ops.items[i].access != SIM_LOAD)
            return true;
    return false;
}

// Nothing else runs during a launch here, so a kernel that waits for the host or for another stream
// waits for ever. It seems to do so if it polls pinned memory, or polls a flag that only something
// else could set.
static bool waits_for_outside(const Runtime *runtime, const SimKernel *linked,
                              const SimFault *fault) {
    if (!is_stuck_polling(fault))
        return false;
    BufferKind kind = buffer_kind(&fault->region);
    if (kind == BUFFER_PINNED || kind == BUFFER_REGISTERED)
        return true;

    bool others_may_set_flag = !buffer_is_on_device(&fault->region) || order_has_streams(runtime);
    return others_may_set_flag && !may_set_flag(linked);
}

static void remove_deadlocks(Findings *findings) {
    int kept = 0;
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].kind != FINDING_DEADLOCK)
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
}

// Returns why the program must be stopped after a launch, with a code of 0 if it can go on. `error`
// is the simulation's own. A SIM_FAULT_BUDGET means that a block ran more steps than --max-steps
// allows.
Error endings_reason_to_stop(const Runtime *runtime, const SimKernel *linked, LaunchRecord *record,
                             Error error) {
    const SimFault *fault = &record->inspection.fault;
    if (waits_for_outside(runtime, linked, fault)) {
        remove_deadlocks(&record->inspection.findings);
        error_set(&error, ERROR_UNSUPPORTED,
                  "%s: the simulator does not support a kernel that waits for the host or for "
                  "another stream, as %s does here",
                  line_of(linked, fault->op).s, record->kernel);
    }
    if (error.code == ERROR_UNSUPPORTED)
        return error;

    Text place = fault->op ? text_format(" at %s", line_of(linked, fault->op).s) : (Text){0};
    const char *advice =
        runtime->config.is_budget_fixed ? "" : ". If it is only long, raise --max-steps";
    if (error.code == ERROR_CANCELLED)
        error_set(&error, ERROR_TOO_SLOW, "the time of --timeout ran out in %s%s", record->kernel,
                  place.s);
    else if (fault->kind == SIM_FAULT_BUDGET)
        error_set(&error, ERROR_TOO_SLOW,
                  "%s seems never to end: thread %s of block %s is still running%s%s",
                  record->kernel, finding_index(fault->thread, record->block).s,
                  finding_index(fault->block, record->grid).s, place.s, advice);
    else if (fault->kind == SIM_FAULT_DEADLOCK)
        error_set(&error, ERROR_FAULT, "%s would never end: it waits%s", record->kernel, place.s);
    return error;
}
