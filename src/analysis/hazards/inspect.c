// A kernel has two *forms*. The optimised one gives the counts and the results. The -G one keeps
// every access and variable of the source, so it describes mistakes better, but it is far slower.
// So the optimised form is checked first, under a backup of memory. If that was cheap enough, the
// -G form is then checked on the *rewound* memory, and all that it wrote is undone.
#include "analysis/hazards/inspect.h"

#include "analysis/backup.h"
#include "analysis/hazards/folding.h"
#include "analysis/hazards/hazards.h"
#include "analysis/hazards/rows.h"
#include "analysis/observers.h"

#include <stdlib.h>

// The -G form needs a step limit of its own. It may loop for ever even if the optimised form ended,
// because the optimiser assumes that no index overflows.
enum { MOST_DEBUG_STEPS = 25 * INSPECT_DEBUG_BUDGET };

// A launch that is over the budget spends only this fraction of it on a sample of -G blocks.
enum { SAMPLE_BUDGET_DIVISOR = 8 };

// The check of one form of the kernel.
typedef struct {
    const InspectJob *job;
    const SimKernel *linked; // the form
    const Sample *sample;    // the blocks to run
    Inspection *result;      // the optimised form puts its counts and its fault here
    Backup *start;           // memory as this form found it, in case it must run again
    Backup *rewound;         // for the -G form: memory as the optimised form found it
} FormCheck;

// Empties the counts and the progress, and returns the counters for a new run.
static Counters restart_counts(const InspectJob *job, const Sample *sample, Counts *counts) {
    counts_free(counts);
    if (job->blocks_done)
        atomic_store(job->blocks_done, 0);
    return (Counters){.counts = counts, .sample = sample, .blocks_done = job->blocks_done};
}

static void forget_output(SimOutput *output) {
    if (!output)
        return;
    output->text.count = 0;
    output->errors.count = 0;
}

// Runs a launch for its counts alone. Any fault is then an error.
static bool count_only(const InspectJob *job, const Sample *sample, Counts *counts, Error *error) {
    Counters counters = restart_counts(job, sample, counts);
    SimObserver counting = counters_observer(&counters);
    forget_output(job->launch.output);

    SimFault fault = observers_run(&job->launch, sample_blocks(sample), &counting, 1);
    if (fault.kind)
        return sim_fault_error(&fault, job->launch.linked, error);
    return true;
}

static bool is_optimised(const FormCheck *check) {
    return check->linked == check->job->launch.linked;
}

// Returns the job's launch, changed to run the form that is being checked.
static SimLaunch launch_of(const FormCheck *check) {
    SimLaunch launch = check->job->launch;
    if (is_optimised(check))
        return launch;

    launch.linked = check->linked;
    launch.output = NULL;
    launch.step_budget = MIN(launch.step_budget, MOST_DEBUG_STEPS); // 0 stays 0, for no limit.
    return launch;
}

// Runs a form once, under all the checks. Only the optimised form is counted.
static SimFault run_once(const FormCheck *check, Hazards *hazards) {
    const InspectJob *job = check->job;
    SimLaunch launch = launch_of(check);
    forget_output(launch.output);

    Counters counters;
    SimObserver counting = {0};
    if (is_optimised(check)) {
        counters = restart_counts(job, check->sample, &check->result->counts);
        counting = counters_observer(&counters);
    }

    // The rewinder must be told of each access first, so it takes the place of the job's observer.
    SimObserver rewinder = backup_rewinder(check->rewound);
    launch.observer = &rewinder;
    const SimObserver others[] = {
        job->launch.observer ? *job->launch.observer : (SimObserver){0},
        backup_observer(check->start),
        hazards_watch(hazards, &launch),
        counting,
    };
    return observers_run(&launch, sample_blocks(check->sample), others, COUNT_OF(others));
}

// Runs a form as many times as the checks need, and returns the fault that ended the last run.
static SimFault run_until_settled(const FormCheck *check, Hazards *hazards) {
    for (;;) {
        SimFault fault = run_once(check, hazards);
        if (!hazards_need_rerun(hazards, &fault))
            return fault;
        if (!backup_is_whole(check->start) || sim_is_cancelled(&check->job->launch))
            return fault;
        backup_restore(check->start);
    }
}

// Checks one form, and adds its hazards to `findings`.
static bool check_form(const FormCheck *check, Findings *findings, Error *error) {
    SimLaunch launch = launch_of(check);
    // A sample with no list is the whole grid.
    bool is_whole = !check->sample->list;
    Hazards *hazards = hazards_open(&launch, check->job->launch.linked, is_whole);
    hazards_suspect_arithmetic(hazards, &check->result->findings);
    SimFault fault = run_until_settled(check, hazards);
    if (is_optimised(check))
        check->result->fault = fault;

    bool succeeded = false;
    if (backup_is_whole(check->start))
        succeeded = hazards_collect(hazards, &fault, findings, error);
    else
        error_set(error, ERROR_NO_MEMORY,
                  "there is not enough memory to copy the launch's outputs");
    hazards_close(hazards);
    return succeeded;
}

// The optimised form knows a shared array's name, but only the -G form knows its shape.
static void borrow_shape(Element *element, const SimKernel *debug) {
    for (int i = 0; element->array && i < debug->variables.count; i++) {
        const SimRegion *variable = &debug->variables.items[i];
        if (variable->space == element->space && variable->shape.bytes &&
            strcmp(variable->name, element->array) == 0)
            element->shape = variable->shape;
    }
}

// Returns one of the first `count` findings that has the kind and the line of `finding`, or NULL.
static Finding *find_similar(const Findings *findings, int count, const Finding *finding) {
    for (int i = 0; i < count; i++)
        if (findings->items[i].kind == finding->kind &&
            findings->items[i].location.line == finding->location.line)
            return &findings->items[i];
    return NULL;
}

// The -G form has other alignments and masks, and is not held to a GPU's stack. Its traps are all
// in one function, where their causes do not show.
static bool may_hide_in_debug_form(const Finding *finding) {
    return finding->kind == FINDING_MISALIGNED || finding->kind == FINDING_INVALID_MASK ||
           finding->kind == FINDING_STACK_OVERFLOW || finding->cause == CAUSE_UNCOOPERATIVE;
}

// Returns the -G form's finding for the same mistake, whose line may be inside a function; or NULL.
static const Finding *find_twin(const Findings *of_debug, const Finding *finding) {
    const Finding *twin = find_similar(of_debug, of_debug->count, finding);
    for (int i = 0; !twin && i < of_debug->count; i++)
        if (of_debug->items[i].kind == finding->kind &&
            of_debug->items[i].element.offset == finding->element.offset)
            twin = &of_debug->items[i];
    return twin;
}

// Keeps only the findings that the -G form can hide. One that it has too moves to that form's line.
static void keep_optimised_only_kinds(Findings *findings, const Findings *of_debug) {
    Findings kept = {0};
    for (int i = 0; i < findings->count; i++) {
        Finding finding = findings->items[i];
        if (!may_hide_in_debug_form(&finding))
            continue;

        const Finding *twin = find_twin(of_debug, &finding);
        if (twin) {
            finding.location.path = twin->location.path;
            finding.location.line = twin->location.line;
        }
        findings_add(&kept, &finding);
    }
    free(findings->items);
    *findings = kept;
}

// A block may deadlock or fail an assert only because another block was left out.
static bool is_doubtful_in_sample(const Finding *finding) {
    return finding->kind >= FINDING_DEADLOCK;
}

// Whether a sample of the -G form has a better word on a finding of the optimised form. It knows
// types, and the lines inside functions. But if blocks communicate, it may compute other values.
static bool is_superseded(const Finding *finding, const Findings *of_debug, bool is_ordered) {
    if (finding_is_arithmetic(finding))
        return !is_ordered;
    if (is_doubtful_in_sample(finding) || find_similar(of_debug, of_debug->count, finding))
        return false;

    for (int i = 0; i < of_debug->count; i++)
        if (folding_is_same_in_other_form(finding, &of_debug->items[i]))
            return true;
    return false;
}

// Where a sample of the -G form may describe the same mistake on another line, this keeps only one
// of the two findings.
static void drop_duplicates(Findings *findings, Findings *of_debug, bool is_ordered) {
    int kept = 0;
    for (int i = 0; i < findings->count; i++)
        if (!is_superseded(&findings->items[i], of_debug, is_ordered))
            findings->items[kept++] = findings->items[i];
    findings->count = kept;

    kept = 0;
    for (int i = 0; i < of_debug->count; i++) {
        const Finding *finding = &of_debug->items[i];
        if (!finding_is_arithmetic(finding) || !findings_have_kind(findings, finding->kind))
            of_debug->items[kept++] = *finding;
    }
    of_debug->count = kept;
}

// Chooses about `blocks` blocks for the -G form, with those whose arithmetic went wrong.
static Sample choose_debug_sample(const FormCheck *optimised, int64_t blocks) {
    Sample sample = sample_choose(optimised->job->launch.grid, blocks);
    const Findings *findings = &optimised->result->findings;
    for (int i = 0; i < findings->count; i++)
        if (finding_is_arithmetic(&findings->items[i]))
            sample_include(&sample, findings->items[i].location.block);
    return sample;
}

// Whether a finding of the -G form is graver than a similar one, or names what that one cannot.
static bool says_more(const Finding *finding, const Finding *similar) {
    if (finding_is_error(finding) != finding_is_error(similar))
        return finding_is_error(finding);
    return finding->cause == CAUSE_PAST_ROW || element_is_in_frame(&similar->element);
}

// Merges the -G form's findings into those of the optimised form. If it ran all the same blocks,
// its findings replace most of the others. If it ran fewer, it only adds new ones, and puts its
// errors in place of similar warnings.
static void merge_debug_findings(Findings *findings, const Findings *of_debug, bool ran_all) {
    if (ran_all)
        keep_optimised_only_kinds(findings, of_debug);

    int kept = findings->count;
    for (int i = 0; i < of_debug->count; i++) {
        const Finding *finding = &of_debug->items[i];
        if (!ran_all && is_doubtful_in_sample(finding))
            continue;

        Finding *similar = find_similar(findings, kept, finding);
        if (!similar)
            findings_add(findings, finding);
        else if (says_more(finding, similar))
            *similar = *finding;
    }
    rows_drop_effects(findings);
    findings_sort(findings);
}

// Checks about `blocks` blocks of the -G form, after the optimised form. The -G form may need what
// the simulator lacks, such as deeper calls, and then the optimised form's findings are kept.
// Returns false only if the job was cancelled.
static bool check_debug_form(const FormCheck *optimised, int64_t blocks, Error *error) {
    const InspectJob *job = optimised->job;
    Inspection *result = optimised->result;
    bool runs_all = blocks >= optimised->sample->count;
    Sample fewer = choose_debug_sample(optimised, runs_all ? 0 : blocks); // 0 makes no list.
    FormCheck debug = {
        .job = job,
        .linked = job->debug,
        .sample = runs_all ? optimised->sample : &fewer,
        .result = result,
        .start = backup_open(),
        .rewound = optimised->start,
    };

    // The access check reads the headers of the heap's blocks before the rewinder hears of it.
    backup_rewind_region(debug.rewound, sim_memory_heap(job->launch.memory));

    Findings findings = {0};
    Error failure = {0};
    if (check_form(&debug, &findings, &failure) && backup_is_whole(debug.rewound)) {
        if (!runs_all)
            drop_duplicates(&result->findings, &findings, job->launch.linked->is_ordered);
        merge_debug_findings(&result->findings, &findings, runs_all);
        result->used_debug_form = runs_all;
    }

    backup_restore(debug.start);
    backup_undo_rewinding(debug.rewound);
    backup_close(debug.start);
    free(findings.items);
    sample_free(&fewer);

    if (failure.code == ERROR_CANCELLED)
        return error_set(error, failure.code, "%s", failure.message);
    return true;
}

// Returns how many blocks of the -G form to check, judging by the run of the optimised form.
static int64_t affordable_debug_blocks(const FormCheck *optimised) {
    const Inspection *result = optimised->result;
    if (sim_fault_is_stuck(&result->fault))
        return 0;

    uint64_t per_block = result->counts.work.instructions / (uint64_t)optimised->sample->all;
    int64_t blocks = (int64_t)(INSPECT_DEBUG_BUDGET / MAX(per_block, 1));
    if (blocks >= optimised->sample->count)
        return blocks;
    if (blocks == 0 || !optimised->job->samples_debug_form)
        return 0;
    return MAX(blocks / SAMPLE_BUDGET_DIVISOR, 1);
}

static bool check_both_forms(const InspectJob *job, const Sample *sample, Inspection *result,
                             Error *error) {
    FormCheck optimised = {
        .job = job,
        .linked = job->launch.linked,
        .sample = sample,
        .result = result,
        .start = backup_open(),
    };
    bool succeeded = check_form(&optimised, &result->findings, error);

    if (job->debug) {
        for (int i = 0; i < result->findings.count; i++)
            borrow_shape(&result->findings.items[i].element, job->debug);
        int64_t blocks = affordable_debug_blocks(&optimised);
        if (succeeded && blocks > 0)
            succeeded = check_debug_form(&optimised, blocks, error);
    }
    backup_close(optimised.start);
    return succeeded;
}

// Adds a finding if a launch breaks one of CUDA's limits, and returns whether it did.
static bool report_invalid_launch(const InspectJob *job, Findings *findings) {
    const SimLaunch *launch = &job->launch;
    uint64_t shared_bytes = (uint64_t)launch->linked->shared_bytes + launch->dynamic_shared_bytes;
    if (sim_check_launch(launch->grid, launch->block, shared_bytes, &(Error){0}))
        return false;

    Finding finding = {
        .kind = FINDING_INVALID_LAUNCH,
        .location = job->caller,
        .shared_bytes = shared_bytes,
        .count = 1,
    };
    findings_add(findings, &finding);
    return true;
}

// Where only samples are run, a launch's inputs may be incomplete, and its zeros mean nothing.
static void drop_arithmetic(Findings *findings) {
    int kept = 0;
    for (int i = 0; i < findings->count; i++)
        if (!finding_is_arithmetic(&findings->items[i]) ||
            findings->items[i].kind == FINDING_INTEGER_OVERFLOW)
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
}

// Takes the halves of a mistake that spans launches out of the findings.
static void set_infinities_aside(Inspection *result) {
    Findings *findings = &result->findings;
    int kept = 0;
    for (int i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        if (finding->cause == CAUSE_STORED_INFINITY)
            result->overflow = finding->location;
        else if (finding->cause == CAUSE_GIVEN_INFINITY)
            result->nan = finding->location;
        else
            findings->items[kept++] = *finding;
    }
    findings->count = kept;
}

// Runs a launch for its counts and, if the job asks, for its hazards. An invalid launch is a
// finding, and not a failure.
bool inspect(const InspectJob *job, Inspection *result, Error *error) {
    *result = (Inspection){0};
    if (report_invalid_launch(job, &result->findings))
        return true;

    Sample sample = sample_choose(job->launch.grid, job->sample);
    bool succeeded = job->checks ? check_both_forms(job, &sample, result, error)
                                 : count_only(job, &sample, &result->counts, error);
    if (job->sample)
        drop_arithmetic(&result->findings);
    set_infinities_aside(result);
    sample_free(&sample);
    return succeeded;
}

void inspection_free(Inspection *inspection) {
    counts_free(&inspection->counts);
    free(inspection->findings.items);
    *inspection = (Inspection){0};
}
