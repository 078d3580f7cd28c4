// A launch that would only repeat the kernel's last one is answered from what that one found. Any
// other goes through four steps: it is simulated, it joins its stream as pending work, it is
// reported to warpglass, and it is remembered for the calls that follow.
//
// A launch's *footprint* is the memory that it reads and writes. It is recorded only if the runtime
// *follows the host*, that is, tracks the order of work and which bytes have values. `capturing`
// saves the launch's memory, if warpglass wants to show it.
#include "runtime/core/execution.h"

#include "analysis/hazards/folding.h"
#include "analysis/hazards/roles.h"
#include "base/clock.h"
#include "runtime/core/culprits.h"
#include "runtime/core/endings.h"
#include "runtime/core/grids.h"
#include "runtime/core/infinities.h"
#include "runtime/core/library_kernels.h"
#include "runtime/core/misprints.h"
#include "runtime/core/order.h"
#include "runtime/core/pitches.h"
#include "runtime/core/pointers.h"
#include "runtime/core/residency.h"
#include "runtime/core/simulation.h"
#include "runtime/core/slips.h"
#include "runtime/core/suspicions.h"
#include "runtime/core/untouched.h"
#include "runtime/core/unwritten.h"

// A kernel's launches are checked in the -G form until they have run this many warp instructions.
// Setting up a launch has a cost too, so even the smallest counts as LEAST_DEBUG_WORK.
enum { DEBUG_ALLOWANCE = 5 * INSPECT_DEBUG_BUDGET, LEAST_DEBUG_WORK = 20000 };

typedef struct {
    Runtime *runtime;
    UserKernel *kernel;
    Stream *stream;
    LaunchRecord *record;
    SimLaunch launch;
    SimOutput output;
    RepeatTest repeat;
    Capturing *capturing; // may be NULL
    Footprint *footprint; // may be NULL
    ShortGrid short_grid;
    bool starts_early;    // see StreamWork
    double seconds;       // that the simulation took
    Error reason_to_stop; // its code is 0 if the program can go on
} Execution;

static SimLaunch launch_of(const Runtime *runtime, ValidLaunch valid, SimOutput *output) {
    Dim3 block = valid.record->block;
    return (SimLaunch){
        .linked = valid.kernel->forms[FORM_OPTIMISED],
        .memory = runtime->memory,
        .grid = valid.record->grid,
        .block = block,
        .params = valid.params,
        .dynamic_shared_bytes = valid.shared_bytes,
        .step_budget = runtime->config.step_budget,
        .output = output,
        .has_wild_faults = true,
        .may_defer_writes = true,
        .most_resident = residency_on_device(runtime, valid.kernel, block, valid.shared_bytes),
    };
}

// A kernel with fences may hand data to other work while both run.
static bool has_fence(const SimKernel *linked) {
    for (int i = 0; i < linked->ops.count; i++) {
        const SimOp *op = &linked->ops.items[i];
        if (roles_is_fence(op) && op->source->scope != PTX_SCOPE_BLOCK)
            return true;
    }
    return false;
}

// A flag is read by an operation that *polls*, or by an atomic whose operand is 0.
static bool may_wait(const SimKernel *linked) {
    for (int i = 0; i < linked->ops.count; i++) {
        const SimOp *op = &linked->ops.items[i];
        if (op->polls)
            return true;
        if (op->access != SIM_ATOMIC)
            continue;

        const PtxOperand *last = &op->source->operands[op->source->operand_count - 1];
        if (last->kind == PTX_OPERAND_INTEGER && last->value == 0)
            return true;
    }
    return false;
}

// Whether a kernel has a form of griddepcontrol, by which dependent launches overlap.
static bool controls_dependency(const SimKernel *linked, const char *form) {
    for (int i = 0; i < linked->ops.count; i++) {
        const PtxInstruction *source = linked->ops.items[i].source;
        if (source->opcode == PTX_GRIDDEPCONTROL && strstr(source->mnemonic, form))
            return true;
    }
    return false;
}

// Whether a launch has made atomic or volatile writes to memory that the host can reach.
static bool writes_strongly_to_host(const Footprint *footprint) {
    for (int i = 0; i < footprint->uses.count; i++) {
        const RegionUse *use = &footprint->uses.items[i];
        if (sim_is_host_address(use->address) && use->kinds & 1U << USE_STRONG_WRITE)
            return true;
    }
    return false;
}

// A kernel with volatile accesses, or with operations for the whole system, may exchange data with
// the host while it runs. Its *flags* are then the bytes of those accesses. If it has only a fence
// for the whole system, any plain store may be the flag.
static FlagBytes flags_of(const SimKernel *linked, const Footprint *footprint) {
    FlagBytes flags = FLAGS_NONE;
    for (int i = 0; i < linked->ops.count; i++) {
        const SimOp *op = &linked->ops.items[i];
        bool is_for_system = op->source->scope == PTX_SCOPE_SYSTEM;
        if (is_for_system && !roles_is_strong(op))
            return writes_strongly_to_host(footprint) ? FLAGS_STRONG_BYTES : FLAGS_ALL_BYTES;

        bool is_volatile =
            roles_is_strong(op) && op->access != SIM_ATOMIC && op->space != PTX_SPACE_SHARED;
        if (is_volatile || is_for_system)
            flags = FLAGS_STRONG_BYTES;
    }
    return flags;
}

// Makes the launch pending work of its stream. It is *guarded*: it is a mistake for the host to use
// its memory before waiting for it.
static void add_to_stream(const Execution *execution, Footprint *footprint) {
    if (!runtime_follows_host(execution->runtime))
        return;

    const LaunchRecord *record = execution->record;
    Activity activity = {
        .kind = ACTIVITY_LAUNCH,
        .amount = record->number,
        .has_error = findings_have_error(&record->inspection.findings),
    };
    StreamWork work = {
        .activity = activity,
        .kernel = record->kernel,
        .footprint = footprint_share(footprint),
        .has_fence = has_fence(execution->launch.linked),
        .may_wait = may_wait(execution->launch.linked),
        .is_guarded = true,
        .starts_early = execution->starts_early,
        .flags = flags_of(execution->launch.linked, footprint),
    };
    order_add(execution->runtime, execution->stream, work, &record->site);
}

// Reports a launch without running it, by lending its record what the kernel's last launch found.
static void repeat_last_launch(const Execution *execution) {
    const UserKernel *kernel = execution->kernel;
    LaunchRecord *record = execution->record;
    record->inspection = kernel->repeat.inspection;
    record->forecast = kernel->forecast;
    record->is_sampled = !counts_are_exact(&record->inspection.counts);

    add_to_stream(execution, kernel->repeat.footprint);
    if (kernel->repeat.footprint)
        slips_note_work(execution->runtime, kernel->repeat.footprint);
    runtime_send(execution->runtime, records_pack_launch(record));
}

// Runs the launch as the configuration says.
static SimulationResult simulate_in_full(const Execution *execution) {
    const RuntimeConfig *config = &execution->runtime->config;
    UserKernel *kernel = execution->kernel;
    SimObserver pitch_watcher = pitches_watch_launch(execution->runtime);
    SimulationPlan plan = {
        .launch = execution->launch,
        .checks = config->checks,
        .debug = kernel->debug_work < DEBUG_ALLOWANCE ? kernel->forms[FORM_DEBUG] : NULL,
        .forecasts = config->forecasts,
        .usage = kernel->usage,
        .capturing = execution->capturing,
        .footprint = execution->footprint,
        .pitch_watcher = &pitch_watcher,
    };
    SimulationResult result = simulation_run(execution->runtime, &plan, execution->record);
    misprints_report(&execution->output, plan.launch.linked,
                     &execution->record->inspection.findings);
    pitches_judge_launch(execution->runtime, execution->record);

    uint64_t instructions = execution->record->inspection.counts.work.instructions;
    kernel->debug_work += CLAMP(instructions, LEAST_DEBUG_WORK, INSPECT_DEBUG_BUDGET);
    kernel->forecast = execution->record->forecast;
    return result;
}

// Runs the launch only for its results. It reads what the kernel's last launch did, so it takes
// that one's counts and forecast.
static SimulationResult simulate_unchecked(const Execution *execution) {
    UserKernel *kernel = execution->kernel;
    LaunchRecord *record = execution->record;
    SimulationPlan plan = {.launch = execution->launch, .footprint = execution->footprint};
    SimulationResult result = simulation_run(execution->runtime, &plan, record);
    pitches_forget_layouts(execution->runtime);

    record->forecast = kernel->forecast;
    if (!result.error.code)
        memory_swap(&record->inspection, &kernel->repeat.inspection, sizeof(Inspection));
    return result;
}

// Records whether the counts cover the whole launch. A fault or the time limit may have ended it.
static void note_coverage(LaunchRecord *record, int64_t blocks_done) {
    Counts *counts = &record->inspection.counts;
    record->is_sampled = counts->blocks_run < counts->blocks;

    // The faults after SIM_FAULT_MISALIGNED are those that are no bad access, such as a deadlock.
    counts->is_cut_short =
        blocks_done < counts->blocks_run || record->inspection.fault.kind > SIM_FAULT_MISALIGNED;
    counts->blocks_run = MIN(counts->blocks_run, blocks_done);
}

// The very bytes that a launch uses on the device matter only if streams or dependent launches can
// race for them, or if a warning depends on them.
static bool needs_device_bytes(const Execution *execution) {
    const Runtime *runtime = execution->runtime;
    const SimKernel *linked = execution->launch.linked;
    bool lets_next_start =
        controls_dependency(linked, ".launch_dependents") && !library_kernels_include(linked);
    return runtime->host.may_make_streams || order_has_streams(runtime) || lets_next_start ||
           execution->starts_early || suspicions_need_bytes(runtime) ||
           execution->short_grid.witness_count > 0;
}

// Runs the launch, and completes its record and its footprint.
static void simulate(Execution *execution) {
    Runtime *runtime = execution->runtime;
    LaunchRecord *record = execution->record;
    double start = clock_seconds();
    bool is_new_launch =
        execution->repeat.digests.launch != execution->kernel->repeat.before.launch;
    if (runtime->config.checks && is_new_launch)
        execution->short_grid = grids_probe(runtime, execution->kernel, &execution->launch);
    if (runtime_follows_host(runtime))
        execution->footprint = footprint_open(needs_device_bytes(execution));

    bool skips_checks = execution->repeat.can_skip_checks && !execution->capturing;
    SimulationResult result =
        skips_checks ? simulate_unchecked(execution) : simulate_in_full(execution);
    execution->seconds = clock_seconds() - start;
    if (execution->footprint)
        footprint_finish(execution->footprint);

    execution->reason_to_stop =
        endings_reason_to_stop(runtime, execution->launch.linked, record, result.error);
    pointers_explain(runtime, &record->inspection.findings);
    if (runtime_follows_host(runtime)) {
        culprits_name(runtime, &execution->launch, &record->inspection.findings);
        infinities_note_launch(runtime, execution->footprint, &record->inspection);
    }
    folding_fold(&record->inspection.findings);
    library_kernels_reword(execution->launch.linked, &record->inspection.findings);
    note_coverage(record, result.blocks_done);
}

// Tells warpglass of the launch, and keeps its output and its error for the program's next wait.
static void report(Execution *execution) {
    Runtime *runtime = execution->runtime;
    LaunchRecord *record = execution->record;
    runtime_hold_output(runtime, &execution->output);
    runtime->pending_error = endings_gpu_error(&record->inspection.fault);

    runtime_send(runtime, records_pack_launch(record));
    if (record->is_sampled && !runtime->has_told_of_sample) {
        runtime_note(runtime,
                     "with --sample only some blocks run, so the program's outputs are incomplete");
        runtime->has_told_of_sample = true;
    }
    if (execution->capturing)
        capturing_finish(execution->capturing, execution->kernel, &execution->launch, record);
}

// Notes which buffers the launch wrote, and keeps it as its kernel's last.
static void remember(const Execution *execution) {
    Runtime *runtime = execution->runtime;
    const Footprint *footprint = execution->footprint;
    if (footprint) {
        unwritten_note_launch(runtime, &execution->launch, footprint, execution->record);
        slips_note_work(runtime, footprint);
        grids_judge(runtime, &execution->short_grid, execution->kernel, execution->record,
                    footprint);
    }

    Repeat latest = {
        .before = execution->repeat.digests,
        .seconds = execution->seconds,
        .inspection = execution->record->inspection,
        .footprint = execution->footprint,
    };
    repeats_learn(&execution->kernel->repeat, latest, &execution->launch);
}

void execution_run(Runtime *runtime, ValidLaunch valid) {
    UserKernel *kernel = valid.kernel;
    pointers_name_buffers(runtime, kernel->forms[FORM_DEBUG], valid.params);
    runtime_lift_guard(runtime);

    Execution execution = {
        .runtime = runtime,
        .kernel = kernel,
        .stream = valid.stream,
        .record = valid.record,
    };
    execution.launch = launch_of(runtime, valid, &execution.output);
    execution.starts_early =
        valid.may_start_early && !controls_dependency(execution.launch.linked, ".wait");
    untouched_begin_launch(runtime, &execution.launch);
    execution.repeat = repeats_test(&kernel->repeat, &execution.launch, runtime->config.checks);
    execution.capturing =
        capturing_open(runtime, kernel, valid.record->number, execution.repeat.can_skip_run);
    if (execution.repeat.can_skip_run && !execution.capturing) {
        repeat_last_launch(&execution);
        untouched_end_launch(runtime, &execution.launch);
        return;
    }

    simulate(&execution);
    add_to_stream(&execution, execution.footprint);
    report(&execution);
    if (execution.reason_to_stop.code)
        runtime_stop(runtime, &execution.reason_to_stop);
    untouched_end_launch(runtime, &execution.launch);
    remember(&execution);
}
