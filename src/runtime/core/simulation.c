// The launch is handed as a LongWork to the *host*, which is whatever runs the program's host code,
// so that the host can run it in the background or in slices, and ask for progress meanwhile. Until
// it ends, the two sides share only the count of finished blocks. A checked launch is run by
// `inspect`, and a plain one here.
#include "runtime/core/simulation.h"

#include "analysis/hazards/definedness.h"
#include "base/clock.h"

#include <stdlib.h>

typedef struct {
    const Runtime *runtime;
    const SimulationPlan *plan;
    LaunchRecord *record;
    double start_seconds;
    atomic_llong blocks_done;
    Error error;
} Simulation;

// What one core finds in a plain run. Each has its own list, so that they need no lock.
typedef struct {
    Simulation *simulation;
    Findings bad_accesses;
} PlainWatcher;

static void *open_watcher(void *self, const SimBlock *block) {
    (void)block;
    PlainWatcher *watcher = memory_alloc(1, sizeof *watcher);
    watcher->simulation = self;
    return watcher;
}

// The simulator closes one watcher at a time.
static void close_watcher(void *self, void *context) {
    Simulation *simulation = self;
    PlainWatcher *watcher = context;
    findings_add_all(&simulation->record->inspection.findings, &watcher->bad_accesses);
    free(watcher->bad_accesses.items);
    free(watcher);
}

static void count_block(void *context, const SimBlock *block) {
    (void)block;
    PlainWatcher *watcher = context;
    atomic_fetch_add_explicit(&watcher->simulation->blocks_done, 1, memory_order_relaxed);
}

static void note_bad_access(void *context, const SimFault *fault) {
    PlainWatcher *watcher = context;
    Finding finding = finding_of_fault(fault, watcher->simulation->plan->launch.linked);
    findings_add(&watcher->bad_accesses, &finding);
}

// Turns the fault that ended a plain run into a finding, or into an error if the simulator gave up.
static void explain_fault(Simulation *simulation) {
    Inspection *result = &simulation->record->inspection;
    const SimKernel *linked = simulation->plan->launch.linked;
    SimFaultKind kind = result->fault.kind;
    if (kind == SIM_FAULT_NONE)
        return;

    // The kinds are in order: bad accesses end with SIM_FAULT_MISALIGNED, the kernel's other
    // mistakes end with SIM_FAULT_ASSERT, and after that the simulator has given up.
    if (kind > SIM_FAULT_ASSERT) {
        sim_fault_error(&result->fault, linked, &simulation->error);
        return;
    }

    bool is_noted_already = kind <= SIM_FAULT_MISALIGNED && result->findings.count > 0;
    if (!is_noted_already) {
        Finding finding = finding_of_fault(&result->fault, linked);
        findings_add(&result->findings, &finding);
    }
}

// Runs the launch with bounds checks, but with no counts and no search for races.
static void run_plainly(Simulation *simulation, const SimLaunch *launch) {
    SimObserver watching = {
        .self = simulation,
        .open = open_watcher,
        .close = close_watcher,
        .block_end = count_block,
        .bad_access = note_bad_access,
    };

    // A run that records its *footprint*, the memory that it uses, also tracks which bytes have
    // values.
    SimObserver marking_set_bytes =
        simulation->plan->footprint ? definedness_marker() : (SimObserver){0};
    const SimObserver observers[] = {watching, marking_set_bytes};

    Inspection *result = &simulation->record->inspection;
    Sample sample = sample_choose(launch->grid, simulation->runtime->config.sample);
    result->fault = observers_run(launch, sample_blocks(&sample), observers, COUNT_OF(observers));
    result->counts = (Counts){.blocks_run = sample.count, .blocks = sample.all};
    sample_free(&sample);
    explain_fault(simulation);
}

static void run_checked(Simulation *simulation, const SimLaunch *launch) {
    InspectJob job = {
        .launch = *launch,
        .debug = simulation->plan->debug,
        .sample = simulation->runtime->config.sample,
        .checks = true,
        .blocks_done = &simulation->blocks_done,
        .samples_debug_form = true,
    };
    inspect(&job, &simulation->record->inspection, &simulation->error);
}

// A *forecast* is the launch's modelled time on a GPU. A launch that can't be modelled has none. If
// it faults, the run itself will say why.
static void make_forecast(const Simulation *simulation, const SimLaunch *launch) {
    Forecast *forecast = &simulation->record->forecast;
    Error ignored = {0};
    if (!forecast_make(launch, simulation->runtime->config.profile, simulation->plan->usage,
                       forecast, &ignored))
        *forecast = (Forecast){0};
}

static void run(void *data, Cancel *cancel) {
    Simulation *simulation = data;
    const SimulationPlan *plan = simulation->plan;
    SimLaunch launch = plan->launch;
    launch.cancel = cancel;
    if (plan->forecasts)
        make_forecast(simulation, &launch);

    // A check may run the launch several times. These watch every run, as the launch's own
    // observer.
    Observers observers = {0};
    if (plan->capturing)
        capturing_watch(plan->capturing, &observers);
    SimObserver recording_footprint = footprint_observer(plan->footprint);
    observers_add(&observers, &recording_footprint);
    observers_add(&observers, plan->pitch_watcher);
    SimObserver joined = observers_join(&observers);
    launch.observer = observers.count ? &joined : NULL;

    if (plan->checks)
        run_checked(simulation, &launch);
    else
        run_plainly(simulation, &launch);
}

// Tells warpglass how far the launch has come. Returns false once the run's time is up.
static bool report_progress(void *data) {
    Simulation *simulation = data;
    const RuntimeConfig *config = &simulation->runtime->config;
    int64_t blocks = dim3_volume(simulation->record->grid);
    if (config->sample)
        blocks = MIN(blocks, config->sample);

    ProgressRecord progress = {
        .number = simulation->record->number,
        .kernel = text_format("%s", simulation->record->kernel),
        .done = (double)atomic_load(&simulation->blocks_done) / (double)blocks,
        .seconds = clock_seconds() - simulation->start_seconds,
    };
    Packet packet = {.kind = RECORD_PROGRESS};
    PACKET_PUT(&packet, progress);
    runtime_send(simulation->runtime, packet);

    return config->deadline <= 0 || clock_seconds() <= config->deadline;
}

SimulationResult simulation_run(const Runtime *runtime, const SimulationPlan *plan,
                                LaunchRecord *record) {
    Simulation simulation = {
        .runtime = runtime,
        .plan = plan,
        .record = record,
        .start_seconds = clock_seconds(),
    };
    if (runtime->host.run) {
        LongWork work = {.run = run, .report_progress = report_progress, .data = &simulation};
        runtime->host.run(runtime->host.self, &work);
    } else {
        run(&simulation, NULL);
    }
    return (SimulationResult){.error = simulation.error, .blocks_done = simulation.blocks_done};
}
