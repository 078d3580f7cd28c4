#include "runtime/execution.h"

#include "analysis/hazards/definedness.h"
#include "analysis/hazards/roles.h"
#include "analysis/observers.h"
#include "base/clock.h"
#include "base/path.h"
#include "runtime/capturing.h"
#include "runtime/guard.h"
#include "runtime/modules.h"
#include "runtime/order.h"
#include "runtime/pointers.h"
#include "runtime/repeats.h"
#include "runtime/unwritten.h"

#include <stdlib.h>

#define PROGRESS_SECONDS 0.2

// A kernel's launches are checked in the -G form until they have run this many warp instructions.
// Setting up a launch has a cost too, so even the smallest counts as LEAST_DEBUG_WORK.
enum { DEBUG_ALLOWANCE = 5 * INSPECT_DEBUG_BUDGET, LEAST_DEBUG_WORK = 20000 };

typedef struct {
    InspectJob job;
    Capturing *capturing; // may be NULL
    Footprint *footprint; // may be NULL
    Inspection *result;
    const UserKernel *modelled; // the kernel, if a forecast is wanted
    int profile;
    Forecast *forecast;
    Error error;
    pthread_mutex_t lock;
    atomic_llong blocks_done;
} Execution;

static void count_block(void *self, const SimBlock *block) {
    (void)block;
    atomic_fetch_add_explicit(&((Execution *)self)->blocks_done, 1, memory_order_relaxed);
}

static void note_bad_access(void *self, const SimFault *fault) {
    Execution *execution = self;
    Finding finding = finding_of_fault(fault, execution->job.launch.linked);
    pthread_mutex_lock(&execution->lock);
    findings_add(&execution->result->findings, &finding);
    pthread_mutex_unlock(&execution->lock);
}

// Runs the launch with bounds checks, but with no counts and no search for races.
static void run_plainly(Execution *execution) {
    SimLaunch launch = execution->job.launch;
    Inspection *result = execution->result;
    SimObserver own = {.self = execution, .block_end = count_block, .bad_access = note_bad_access};
    Observers observers = {0};
    observers_add(&observers, &own);
    SimObserver marker = execution->footprint ? definedness_marker() : (SimObserver){0};
    observers_add(&observers, launch.observer);
    observers_add(&observers, &marker);
    SimObserver all = observers_join(&observers);
    launch.observer = launch.observer ? &all : &own;
    Sample sample = sample_choose(launch.grid, execution->job.sample);
    result->fault = sim_launch_blocks(&launch, sample_blocks(&sample));
    result->counts = (Counts){.blocks_run = sample.count, .blocks = sample.all};
    sample_free(&sample);
    SimFaultKind kind = result->fault.kind;
    if (kind > SIM_FAULT_ASSERT) {
        sim_fault_error(&result->fault, launch.linked, &execution->error);
    } else if (kind > SIM_FAULT_MISALIGNED || (kind && !result->findings.count)) {
        note_bad_access(execution, &result->fault);
    }
}

static void work(void *data, Cancel *cancel) {
    Execution *execution = data;
    Observers observers = {0};
    if (execution->capturing)
        capturing_watch(execution->capturing, &observers);
    SimObserver recorder = footprint_observer(execution->footprint);
    observers_add(&observers, &recorder);
    SimObserver all = observers_join(&observers);
    execution->job.launch.cancel = cancel;
    // A launch that can't be modelled has no forecast. If it faults, the run below says why.
    if (execution->modelled &&
        !forecast_make(&execution->job.launch, execution->profile, execution->modelled->usage,
                       execution->forecast, &(Error){0}))
        *execution->forecast = (Forecast){0};
    execution->job.launch.observer = observers.count ? &all : NULL;
    if (execution->job.checks)
        inspect(&execution->job, execution->result, &execution->error);
    else
        run_plainly(execution);
    execution->job.launch.observer = NULL;
}

static void run_with_progress(Runtime *runtime, Execution *execution, const LaunchRecord *record) {
    int64_t all = dim3_volume(record->grid);
    int64_t sample = execution->job.sample;
    double start = clock_seconds();
    double deadline = runtime->config.deadline;
    runtime->worker = runtime->worker ? runtime->worker : worker_open(WORKER_THREAD);
    for (worker_start(runtime->worker, work, execution);
         !worker_wait(runtime->worker, PROGRESS_SECONDS);) {
        ProgressRecord progress = {
            .number = record->number,
            .kernel = text_format("%s", record->kernel),
            .done = (double)atomic_load(&execution->blocks_done) /
                    (double)(sample ? MIN(sample, all) : all),
            .seconds = clock_seconds() - start,
        };
        Packet packet = {.kind = RECORD_PROGRESS};
        PACKET_PUT(&packet, progress);
        runtime_send(runtime, packet);
        if (deadline > 0 && clock_seconds() > deadline)
            worker_cancel(runtime->worker);
    }
}

static cudaError_t error_of(const SimFault *fault) {
    switch (fault->kind) {
    case SIM_FAULT_OUT_OF_BOUNDS: return cudaErrorIllegalAddress;
    case SIM_FAULT_MISALIGNED: return cudaErrorMisalignedAddress;
    case SIM_FAULT_ASSERT: return cudaErrorAssert;
    case SIM_FAULT_TRAP: return cudaErrorLaunchFailure;
    default: return cudaSuccess;
    }
}

// Why the program can't go on, if it can't.
static Error ending_of(const LaunchRecord *record, const SimKernel *linked, Error error) {
    const SimFault *fault = &record->inspection.fault;
    Text place = {0};
    if (fault->op) {
        const char *path = ptx_file_path(linked->module, fault->op->place.file);
        place = text_format(" at %s:%d", path_name(path), fault->op->place.line);
    }
    if (error.code == ERROR_UNSUPPORTED)
        return error;
    if (error.code == ERROR_CANCELLED)
        error_set(&error, ERROR_TOO_SLOW, "the time of --timeout ran out in %s%s", record->kernel,
                  place.s);
    else if (fault->kind == SIM_FAULT_BUDGET)
        error_set(&error, ERROR_TOO_SLOW,
                  "%s seems never to end: thread %s of block %s is still running%s. If it is only "
                  "long, raise --max-steps",
                  record->kernel, finding_index(fault->thread, record->block).s,
                  finding_index(fault->block, record->grid).s, place.s);
    else if (fault->kind == SIM_FAULT_DEADLOCK)
        error_set(&error, ERROR_FAULT, "%s would never end: it waits%s", record->kernel, place.s);
    return error;
}

// Records whether the counts cover the whole launch. A fault or the time limit may have ended it.
static void note_coverage(LaunchRecord *record, int64_t blocks_done) {
    Counts *counts = &record->inspection.counts;
    record->is_sampled = counts->blocks_run < counts->blocks;
    counts->is_cut_short =
        blocks_done < counts->blocks_run || record->inspection.fault.kind > SIM_FAULT_MISALIGNED;
    counts->blocks_run = MIN(counts->blocks_run, blocks_done);
}

// A launch with fences may hand data to other work while both run. One with fences for the whole
// system, or with volatile accesses, may do so with the host.
static void add_to_stream(Runtime *runtime, Handle *stream, const SimKernel *linked,
                          const LaunchRecord *record, Footprint *footprint) {
    StreamWork work = {
        .activity = {.amount = record->number,
                     .has_error = findings_have_error(&record->inspection.findings)},
        .kernel = record->kernel,
        .footprint = footprint_share(footprint),
        .is_guarded = true,
    };
    for (const SimOp *op = linked->ops.items;
         footprint && op < linked->ops.items + linked->ops.count; op++) {
        bool is_volatile =
            roles_is_strong(op) && op->access != SIM_ATOMIC && op->space != PTX_SPACE_SHARED;
        work.has_fence |= roles_is_fence(op) || op->source->order == PTX_ACQUIRE;
        work.is_guarded &= !is_volatile && op->source->scope != PTX_SCOPE_SYSTEM;
    }
    order_add(runtime, stream, work, record->site);
}

// Nothing else runs during a launch here, so a kernel that waits for the host or for another stream
// would wait for ever. That is so if it polls pinned memory, or if it has no way to set its flag.
static bool waits_for_outside(const Runtime *runtime, const SimKernel *linked,
                              const SimFault *fault) {
    if ((fault->kind != SIM_FAULT_DEADLOCK && fault->kind != SIM_FAULT_BUDGET) ||
        fault->op->control == SIM_COLLECTIVE || fault->region.space != PTX_SPACE_GLOBAL)
        return false;
    AllocKind kind = alloc_kind_of(&fault->region);
    bool may_set_flag = false;
    for (const SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++)
        may_set_flag |= roles_is_strong(op) && op->access != SIM_LOAD;
    return kind == ALLOC_PINNED || kind == ALLOC_REGISTERED ||
           (!may_set_flag &&
            (sim_is_host_address(fault->region.address) || order_has_streams(runtime)));
}

static void refuse_outside_wait(const SimKernel *linked, LaunchRecord *record, Error *error) {
    Findings *findings = &record->inspection.findings;
    int kept = 0;
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].kind != FINDING_DEADLOCK)
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
    PtxPlace place = record->inspection.fault.op->place;
    error_set(
        error, ERROR_UNSUPPORTED,
        "%s:%d: the simulator does not support a kernel that waits for the host or for another "
        "stream, as %s does here",
        path_name(ptx_file_path(linked->module, place.file)), place.line, record->kernel);
}

void execution_run(Runtime *runtime, UserKernel *kernel, Handle *stream, LaunchRecord *record,
                   const uint8_t *params, uint32_t shared_bytes) {
    const RuntimeConfig *config = &runtime->config;
    const SimKernel *linked = kernel->forms[FORM_OPTIMISED];
    const SimKernel *debug = kernel->forms[FORM_DEBUG];
    pointers_name_buffers(runtime, debug, params);
    guard_lift(runtime);
    SimOutput output = {0};
    Execution execution = {
        .job =
            {
                .launch =
                    {
                        .linked = linked,
                        .memory = runtime->memory,
                        .grid = record->grid,
                        .block = record->block,
                        .params = params,
                        .dynamic_shared_bytes = shared_bytes,
                        .step_budget = config->step_budget,
                        .output = &output,
                        .has_wild_faults = true,
                        .may_defer_writes = true,
                        .most_resident =
                            modules_most_resident(runtime, kernel, record->block, shared_bytes),
                    },
                .debug = kernel->debug_work < DEBUG_ALLOWANCE ? debug : NULL,
                .sample = config->sample,
                .checks = config->checks,
                .blocks_done = &execution.blocks_done,
                .samples_debug_form = true,
            },
        .result = &record->inspection,
        .modelled = config->forecasts ? kernel : NULL,
        .profile = config->profile,
        .forecast = &record->forecast,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    const SimLaunch *launch = &execution.job.launch;
    RepeatTest test = repeats_test(&kernel->repeat, launch, runtime);
    execution.capturing = capturing_open(runtime, kernel, record->number, test.is_known);
    if (test.is_known && !execution.capturing) {
        record->inspection = kernel->repeat.inspection;
        record->forecast = kernel->forecast;
        record->is_sampled = !counts_are_exact(&record->inspection.counts);
        add_to_stream(runtime, stream, linked, record, kernel->repeat.footprint);
        runtime_send(runtime, records_pack_launch(record));
        return;
    }
    double start = clock_seconds();
    execution.footprint = runtime->order ? footprint_open(order_has_streams(runtime)) : NULL;
    bool reuses_check = test.is_checked && !execution.capturing;
    execution.job.checks &= !reuses_check;
    if (reuses_check) { // it reads what the last launch did, so it takes as long
        record->forecast = kernel->forecast;
        execution.modelled = NULL;
    }
    run_with_progress(runtime, &execution, record);
    kernel->forecast = record->forecast;
    if (reuses_check && !execution.error.code)
        memory_swap(&record->inspection, &kernel->repeat.inspection, sizeof(Inspection));
    double seconds = clock_seconds() - start;
    if (waits_for_outside(runtime, linked, &record->inspection.fault))
        refuse_outside_wait(linked, record, &execution.error);
    pointers_explain(runtime, &record->inspection.findings);
    if (execution.footprint)
        footprint_finish(execution.footprint);
    add_to_stream(runtime, stream, linked, record, execution.footprint);
    kernel->debug_work += reuses_check ? 0
                                       : CLAMP(record->inspection.counts.work.instructions,
                                               LEAST_DEBUG_WORK, INSPECT_DEBUG_BUDGET);
    runtime_buffer_output(runtime, &output);
    runtime->pending = error_of(&record->inspection.fault);
    note_coverage(record, atomic_load(&execution.blocks_done));
    runtime_send(runtime, records_pack_launch(record));
    if (record->is_sampled && !runtime->has_told_of_sample) {
        runtime_note(runtime,
                     "with --sample only some blocks run, so the program's outputs are incomplete");
        runtime->has_told_of_sample = true;
    }
    if (execution.capturing)
        capturing_send(execution.capturing, kernel, launch, record);
    Error ending = ending_of(record, linked, execution.error);
    if (ending.code)
        runtime_stop(runtime, &ending);
    if (execution.footprint)
        unwritten_note_launch(runtime, launch, execution.footprint, record);
    repeats_learn(&kernel->repeat, test, launch, runtime, seconds, &record->inspection);
    kernel->repeat.footprint = execution.footprint;
}
