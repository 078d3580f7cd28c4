#include "analysis/hazards/inspect.h"

#include "analysis/backup.h"
#include "analysis/hazards/hazards.h"
#include "analysis/observers.h"

#include <stdlib.h>

// The step limit for the -G form, which may loop for ever even if the optimised form ended: the
// optimiser assumes that no index overflows.
enum { MOST_DEBUG_STEPS = 25 * INSPECT_DEBUG_BUDGET };

typedef struct {
    const InspectJob *job;
    Sample sample;
    Inspection *result;
    Error *error;
    Backup *rewound; // for the -G form: the memory that the optimised form found
} Inspector;

static SimFault run_watched(Inspector *inspector, SimLaunch launch, Observers observers) {
    Counters counters = {.counts = &inspector->result->counts,
                         .sample = &inspector->sample,
                         .blocks_done = inspector->job->blocks_done};
    if (launch.linked == inspector->job->launch.linked) {
        counts_free(counters.counts);
        if (counters.blocks_done)
            atomic_store(counters.blocks_done, 0);
        SimObserver counting = counters_observer(&counters);
        observers_add(&observers, &counting);
    }
    SimObserver all = observers_join(&observers);
    launch.observer = &all;
    if (launch.output)
        launch.output->text.count = launch.output->errors.count = 0;
    return sim_launch_blocks(&launch, sample_blocks(&inspector->sample));
}

// Runs one form of the kernel and collects its hazards. `start` backs up the initial memory, in
// case the launch must run again.
static bool check(Inspector *inspector, const SimKernel *linked, Backup *start,
                  Findings *findings) {
    SimLaunch launch = inspector->job->launch;
    bool is_optimised = linked == launch.linked;
    launch.linked = linked;
    launch.output = is_optimised ? launch.output : NULL;
    if (!is_optimised && launch.step_budget)
        launch.step_budget = MIN(launch.step_budget, MOST_DEBUG_STEPS);
    Hazards *hazards =
        hazards_open(&launch, inspector->job->launch.linked, !inspector->sample.list);
    SimFault fault;
    for (bool again = true; again;) {
        Observers observers = {0};
        SimObserver copying = backup_observer(start);
        SimObserver rewinding = backup_rewinder(inspector->rewound);
        observers_add(&observers, &rewinding);
        observers_add(&observers, launch.observer);
        observers_add(&observers, &copying);
        hazards_watch(hazards, &launch, &observers);
        fault = run_watched(inspector, launch, observers);
        again = hazards_need_rerun(hazards, &fault) && backup_is_whole(start) &&
                !sim_is_cancelled(&inspector->job->launch);
        if (again)
            backup_restore(start);
    }
    if (is_optimised)
        inspector->result->fault = fault;
    bool fine = backup_is_whole(start)
                    ? hazards_collect(hazards, &fault, findings, inspector->error)
                    : error_set(inspector->error, ERROR_NO_MEMORY,
                                "there is not enough memory to copy the launch's outputs");
    hazards_close(hazards);
    return fine;
}

// The optimised form knows a shared array's name, but not its shape.
static void borrow_shapes(Findings *findings, const SimKernel *debug) {
    for (int i = 0; i < findings->count; i++)
        for (int j = 0; j < debug->variables.count; j++) {
            Element *element = &findings->items[i].element;
            const SimRegion *variable = &debug->variables.items[j];
            if (element->space == variable->space && element->array && variable->shape.bytes &&
                strcmp(element->array, variable->name) == 0)
                element->shape = variable->shape;
        }
}

// Merges the -G form's findings into those of the optimised form. The -G form describes bugs
// better, so after a whole run its findings replace the others, except the kinds that it can hide:
// misaligned accesses and invalid masks. A run of only some blocks just adds new findings.
static void merge(Findings *findings, const Findings *of_debug, bool is_whole) {
    int kept = 0;
    for (int i = 0; i < findings->count; i++)
        if (!is_whole || findings->items[i].kind == FINDING_MISALIGNED ||
            findings->items[i].kind == FINDING_INVALID_MASK)
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
    for (const Finding *finding = of_debug->items; finding < of_debug->items + of_debug->count;
         finding++) {
        // In a partial run, a block may be waiting for one that was left out.
        bool is_wanted = is_whole || finding->kind < FINDING_DEADLOCK;
        for (int i = 0; i < kept; i++)
            is_wanted &= findings->items[i].kind != finding->kind ||
                         findings->items[i].location.line != finding->location.line;
        if (is_wanted)
            findings_add(findings, finding);
    }
    findings_sort(findings);
}

// Checks `blocks` blocks of the -G form. That form may need what the simulator lacks, such as
// deeper calls, and then the optimised form's findings are kept. False only if cancelled.
static bool check_debug_form(Inspector inspector, Backup *kept, int64_t blocks) {
    Inspection *result = inspector.result;
    bool is_whole = blocks >= inspector.sample.count;
    Sample some = sample_choose(inspector.job->launch.grid, is_whole ? 0 : blocks);
    Error *error = inspector.error;
    Error own = {0};
    inspector.sample = is_whole ? inspector.sample : some;
    inspector.error = &own;
    Findings findings = {0};
    Backup *start = backup_open();
    inspector.rewound = kept;
    if (check(&inspector, inspector.job->debug, start, &findings) && backup_is_whole(kept)) {
        merge(&result->findings, &findings, is_whole);
        result->used_debug_form = is_whole;
    }
    backup_restore(start);
    backup_undo_rewinding(kept);
    backup_close(start);
    free(findings.items);
    sample_free(&some);
    return own.code != ERROR_CANCELLED || error_set(error, own.code, "%s", own.message);
}

static bool check_both_forms(Inspector *inspector) {
    const InspectJob *job = inspector->job;
    Inspection *result = inspector->result;
    Backup *kept = backup_open();
    bool fine = check(inspector, job->launch.linked, kept, &result->findings);
    if (job->debug)
        borrow_shapes(&result->findings, job->debug);
    uint64_t each = result->counts.work.instructions / (uint64_t)inspector->sample.all;
    int64_t blocks = (int64_t)(INSPECT_DEBUG_BUDGET / MAX(each, 1));
    if (blocks < inspector->sample.count)
        blocks = job->samples_debug_form ? MAX(blocks / 8, blocks > 0) : 0;
    bool has_ended =
        result->fault.kind == SIM_FAULT_DEADLOCK || result->fault.kind == SIM_FAULT_BUDGET;
    if (fine && job->debug && blocks > 0 && !has_ended)
        fine = check_debug_form(*inspector, kept, blocks);
    backup_close(kept);
    return fine;
}

bool inspect(const InspectJob *job, Inspection *result, Error *error) {
    const SimLaunch *launch = &job->launch;
    uint64_t shared_bytes = (uint64_t)launch->linked->shared_bytes + launch->dynamic_shared_bytes;
    *result = (Inspection){0};
    if (!sim_check_launch(launch->grid, launch->block, shared_bytes, &(Error){0})) {
        findings_add(&result->findings, &(Finding){.kind = FINDING_INVALID_LAUNCH,
                                                   .location = job->caller,
                                                   .got = shared_bytes,
                                                   .count = 1});
        return true;
    }
    Inspector inspector = {.job = job,
                           .sample = sample_choose(launch->grid, job->sample),
                           .result = result,
                           .error = error};
    bool fine;
    if (job->checks) {
        fine = check_both_forms(&inspector);
    } else {
        Observers observers = {0};
        observers_add(&observers, launch->observer);
        SimFault fault = run_watched(&inspector, *launch, observers);
        fine = !fault.kind || sim_fault_error(&fault, launch->linked, error);
    }
    sample_free(&inspector.sample);
    return fine;
}

void inspection_free(Inspection *inspection) {
    counts_free(&inspection->counts);
    free(inspection->findings.items);
    *inspection = (Inspection){0};
}
