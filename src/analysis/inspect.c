#include "analysis/inspect.h"

#include "analysis/backup.h"
#include "analysis/hazards.h"
#include "analysis/observers.h"

#include <stdlib.h>

typedef struct {
    const InspectJob *job;
    Sample sample;
    Inspection *result;
    Error *error;
} Inspector;

static SimFault run_watched(Inspector *inspector, SimLaunch launch, Observers observers) {
    Counters counters = {&inspector->result->counts, &inspector->sample,
                         inspector->job->blocks_done};
    if (launch.program == inspector->job->launch.program) {
        counts_free(counters.counts);
        if (counters.blocks_done)
            atomic_store(counters.blocks_done, 0);
        SimObserver counting = counters_observer(&counters);
        observers_add(&observers, &counting);
    }
    SimObserver all = observers_join(&observers);
    launch.observer = &all;
    return sim_launch_blocks(&launch, sample_blocks(&inspector->sample));
}

// `start` has the memory from which to run again, if need be.
static bool check(Inspector *inspector, const SimProgram *program, Backup *start) {
    SimLaunch launch = inspector->job->launch;
    launch.program = program;
    Hazards *hazards = hazards_open(&launch);
    SimFault fault;
    for (bool again = true; again;) {
        Observers observers = {0};
        SimObserver copying = backup_observer(start), checking = hazards_watch(hazards, &launch);
        observers_add(&observers, launch.observer);
        observers_add(&observers, &copying);
        observers_add(&observers, &checking);
        fault = run_watched(inspector, launch, observers);
        again = hazards_need_rerun(hazards) && backup_is_whole(start) &&
                !sim_is_cancelled(&inspector->job->launch);
        if (again)
            backup_restore(start);
    }
    // The -G form tells the rest better, but it splits the wide accesses that can be misaligned.
    Findings *findings = &inspector->result->findings;
    int kept = 0;
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].kind == FINDING_MISALIGNED)
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
    bool fine = backup_is_whole(start)
                    ? hazards_collect(hazards, &fault, findings, inspector->error)
                    : error_set(inspector->error, ERROR_NO_MEMORY,
                                "there is not enough memory to copy the launch's outputs");
    hazards_close(hazards);
    return fine;
}

// The optimised form knows a shared array's name, but not its shape.
static void borrow_shapes(Findings *findings, const SimProgram *debug) {
    for (int i = 0; i < findings->count; i++)
        for (int j = 0; j < debug->variables.count; j++) {
            Element *element = &findings->items[i].element;
            const SimRegion *variable = &debug->variables.items[j];
            if (element->space == variable->space && element->array && variable->shape.bytes &&
                strcmp(element->array, variable->name) == 0)
                element->shape = variable->shape;
        }
}

static bool check_both_forms(Inspector *inspector) {
    const InspectJob *job = inspector->job;
    Inspection *result = inspector->result;
    Backup *kept = backup_open(), *start = backup_open();
    bool fine = check(inspector, job->launch.program, kept);
    double run = (double)result->counts.work.instructions * (double)inspector->sample.count /
                 (double)inspector->sample.all;
    result->used_debug_form = fine && job->debug && run <= INSPECT_DEBUG_BUDGET;
    if (result->used_debug_form) {
        backup_swap(kept);
        fine = check(inspector, job->debug, start);
        backup_restore(start);
        backup_restore(kept);
    } else if (job->debug) {
        borrow_shapes(&result->findings, job->debug);
    }
    backup_close(start);
    backup_close(kept);
    return fine;
}

bool inspect(const InspectJob *job, Inspection *result, Error *error) {
    const SimLaunch *launch = &job->launch;
    uint64_t shared_bytes = (uint64_t)launch->program->shared_bytes + launch->dynamic_shared_bytes;
    *result = (Inspection){0};
    if (!sim_check_launch(launch->grid, launch->block, shared_bytes, &(Error){0})) {
        findings_add(&result->findings, &(Finding){FINDING_INVALID_LAUNCH, .party = job->caller,
                                                   .got = shared_bytes, .count = 1});
        return true;
    }
    Inspector inspector = {job, sample_choose(launch->grid, job->sample), result, error};
    bool fine;
    if (job->checks) {
        fine = check_both_forms(&inspector);
    } else {
        Observers observers = {0};
        observers_add(&observers, launch->observer);
        SimFault fault = run_watched(&inspector, *launch, observers);
        fine = !fault.kind || sim_fault_error(&fault, launch->program, error);
    }
    sample_free(&inspector.sample);
    return fine;
}

void inspection_free(Inspection *inspection) {
    counts_free(&inspection->counts);
    free(inspection->findings.items);
    *inspection = (Inspection){0};
}
