// A program may make millions of launches, so the runtime's *record* of each is folded in as it
// arrives. Its counts go to the group of its kernel and call site, and a *finding*, a mistake such
// as a race, that has been seen before only raises the count of the first. The record itself is
// kept only if it is early, or has a new finding.
//
// A record's strings point into a packet that is about to be freed, so they are copied here.
#include "programs/toolchain/summary.h"

#include "analysis/hazards/folding.h"
#include "base/input.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { MOST_RECORDS = 2 * SUMMARY_MOST_LAUNCHES };

// Returns the summary's one copy of a string. NULL stays NULL.
static const char *intern(RunSummary *summary, const char *name) {
    if (!name)
        return NULL;
    for (int i = 0; i < summary->names.count; i++)
        if (strcmp(summary->names.items[i], name) == 0)
            return summary->names.items[i];

    const char *copy = arena_string(&summary->locator.arena, name, strlen(name));
    WORDS_ADD(&summary->names, copy);
    return copy;
}

static void raise_worst(WorstFigure *worst, double figure, const LaunchRecord *record,
                        const LineWork *line) {
    if (figure <= worst->figure)
        return;
    *worst = (WorstFigure){
        .figure = figure,
        .launch = record->number,
        .kernel = record->kernel,
        .line = {.path = line->path, .line = line->line},
    };
}

static void raise_worst_sectors(RunSummary *summary, const LaunchRecord *record) {
    const Counts *counts = &record->inspection.counts;
    for (int i = 0; i < counts->lines.count; i++) {
        const LineWork *line = &counts->lines.items[i];
        for (int kind = 0; kind < ACCESS_KINDS; kind++) {
            const Traffic *traffic = &line->work.global[kind];
            double per_request = (double)traffic->pieces / (double)MAX(traffic->requests, 1);
            raise_worst(&summary->sectors, per_request, record, line);
        }
    }
}

static uint64_t bank_conflicts(const Work *work) {
    return traffic_excess(traffic_sum(work->shared));
}

// The figure is the whole launch's bank conflicts, and is blamed on the line that has most.
static void raise_worst_conflicts(RunSummary *summary, const LaunchRecord *record) {
    const Counts *counts = &record->inspection.counts;
    if (!counts->lines.count)
        return;

    const LineWork *worst_line = &counts->lines.items[0];
    for (int i = 1; i < counts->lines.count; i++)
        if (bank_conflicts(&counts->lines.items[i].work) > bank_conflicts(&worst_line->work))
            worst_line = &counts->lines.items[i];
    raise_worst(&summary->conflicts, (double)bank_conflicts(&counts->work), record, worst_line);
}

// Finds the group of a launch, or starts a new one.
static LaunchGroup *group_of(RunSummary *summary, const LaunchRecord *record) {
    for (int i = 0; i < summary->groups.count; i++) {
        LaunchGroup *group = &summary->groups.items[i];
        if (group->kernel == record->kernel && group->site.frames[0] == record->site.frames[0])
            return group;
    }

    LaunchGroup *group = ARRAY_PUSH(&summary->groups);
    *group = (LaunchGroup){
        .kernel = record->kernel,
        .site = record->site,
        .grid = record->grid,
        .block = record->block,
    };
    return group;
}

static void add_to_group(LaunchGroup *group, const LaunchRecord *record, bool has_error) {
    group->count++;
    counts_add(&group->counts, &record->inspection.counts);
    if (!dim3_equal(group->grid, record->grid))
        group->grid_varies = true;
    if (!dim3_equal(group->block, record->block))
        group->block_varies = true;
    if (has_error)
        group->has_error = true;

    const Forecast *forecast = &record->forecast;
    if (forecast->seconds > 0)
        group->modelled++;
    group->modelled_seconds += forecast->seconds;
    if (forecast->seconds > group->slowest.seconds)
        group->slowest = *forecast;
}

// A launch's *activity*, its entry in the timeline, arrives just before its record, and cannot know
// of its errors yet.
static void mark_activity(RunSummary *summary, int64_t launch, bool has_error) {
    if (!summary->activities.count)
        return;

    Activity *last = &summary->activities.items[summary->activities.count - 1];
    if (last->kind == ACTIVITY_LAUNCH && last->amount == launch)
        last->has_error = has_error;
}

// Adds a launch to the totals. The record's lines are given the paths that the user is shown.
static void count_launch(RunSummary *summary, LaunchRecord *record, bool has_error) {
    Counts *counts = &record->inspection.counts;
    for (int i = 0; i < counts->lines.count; i++)
        counts->lines.items[i].path = locator_path(&summary->locator, counts->lines.items[i].path);

    raise_worst_sectors(summary, record);
    raise_worst_conflicts(summary, record);
    add_to_group(group_of(summary, record), record, has_error);
    mark_activity(summary, record->number, has_error);

    summary->launch_count = MAX(summary->launch_count, record->number);
    if (record->is_sampled)
        summary->is_sampled = true;
}

// Returns the finding of a list that this one repeats, or NULL.
static Finding *find_repeated(const Findings *findings, const Finding *finding) {
    for (int i = 0; i < findings->count; i++)
        if (finding_repeats(&findings->items[i], finding))
            return &findings->items[i];
    return NULL;
}

// One call of a library may make several launches and copies, which all suffer from its bad
// argument. `known` is a launch's finding, so it has a site only if it has moved to such a call.
static bool is_in_same_library_call(const Finding *finding, const Finding *known) {
    if (!known->location.site || finding_is_on_host(known) || !finding_is_error(known))
        return false;
    return finding->location.path == known->location.path &&
           finding->location.line == known->location.line &&
           (finding->kind == known->kind || finding->kind == FINDING_INVALID_CALL);
}

// Says whether a record's finding is the same mistake as one of an earlier record, perhaps on other
// lines.
static bool is_same_mistake(const LaunchRecord *record, const Finding *finding,
                            const LaunchRecord *earlier, const Finding *known) {
    if (finding_repeats(known, finding) || folding_shares_steps(known, finding))
        return true;

    if (earlier->kernel && is_in_same_library_call(finding, known))
        return true;

    bool is_other_form = record->kernel == earlier->kernel &&
                         record->inspection.used_debug_form != earlier->inspection.used_debug_form;
    return is_other_form && folding_is_same_in_other_form(known, finding);
}

// Returns the finding of an earlier record that this one repeats, or NULL.
static Finding *find_earlier(const RunSummary *summary, const LaunchRecord *record,
                             const Finding *finding) {
    for (int i = 0; i < summary->records.count; i++) {
        const LaunchRecord *earlier = &summary->records.items[i];
        const Findings *known = &earlier->inspection.findings;
        for (int j = 0; j < known->count; j++)
            if (is_same_mistake(record, finding, earlier, &known->items[j]))
                return &known->items[j];
    }
    return NULL;
}

// Says whether a line of the source has a `warpglass: allow` comment for the finding's kind.
static bool has_allow_comment(const RunSummary *summary, const Finding *finding,
                              FindingLocation location) {
    if (!location.line)
        return false;

    char *source = input_read(locator_file(&summary->locator, location.path), NULL);
    bool has_comment = source && finding_is_allowed(finding, source, location.line);
    free(source);
    return has_comment;
}

// If a comment on either of a finding's lines allows it, this lists it as allowed and returns true.
static bool excuse(RunSummary *summary, const Finding *finding) {
    if (summary->ignores_comments)
        return false;
    if (find_repeated(&summary->allowed, finding))
        return true;
    if (!has_allow_comment(summary, finding, finding->location) &&
        !has_allow_comment(summary, finding, finding->other))
        return false;

    findings_add(&summary->allowed, finding);
    return true;
}

// Gives a thread's location the path that the user is shown. If it is inside a library's kernel, it
// moves to the user's call that led to the launch.
static void locate_thread(SourceLocator *locator, const LaunchRecord *record,
                          FindingLocation *location) {
    bool is_in_library = location->path && ptx_is_library_path(location->path);
    location->path = locator_path(locator, location->path);
    FindingLocation call =
        is_in_library ? locator_site(locator, record->site) : (FindingLocation){0};
    if (!call.line)
        return;

    location->path = call.path;
    location->line = call.line;
    location->site = call.site;
}

// Gives a finding the paths that the user is shown, and the lines of its places in the host's code.
static void locate(SourceLocator *locator, const LaunchRecord *record, Finding *finding) {
    locate_thread(locator, record, &finding->location);
    if (finding_is_on_host(finding) && !finding->location.line) // a kernel's printf has its line
        finding->location = locator_site(locator, record->site);
    if (finding->other.site)
        finding->other = locator_identified(locator, finding->other.site);
    else
        locate_thread(locator, record, &finding->other);
}

// Leaves a record only the findings that are new. It returns whether the record had an error that
// is not excused, whether that is new or not.
static bool sift_findings(RunSummary *summary, LaunchRecord *record) {
    Findings *findings = &record->inspection.findings;
    int kept = 0;
    bool has_error = false;
    for (int i = 0; i < findings->count; i++) {
        Finding finding = findings->items[i];
        finding.element.array = intern(summary, finding.element.array);
        locate(&summary->locator, record, &finding);

        Finding *earlier = find_earlier(summary, record, &finding);
        if (!earlier && excuse(summary, &finding))
            continue;
        if (finding_is_error(&finding))
            has_error = true;

        if (earlier) {
            earlier->count += finding.count;
        } else if (summary->records.count < MOST_RECORDS) {
            finding.account = intern(summary, finding.account);
            finding.advice = intern(summary, finding.advice);
            findings->items[kept++] = finding;
        }
    }
    findings->count = kept;
    return has_error;
}

// Folds a record into the summary, which then keeps or frees its inspection.
static void add_record(RunSummary *summary, LaunchRecord *record) {
    bool has_error = sift_findings(summary, record);
    record->kernel = intern(summary, record->kernel);
    if (record->kernel)
        count_launch(summary, record, has_error);

    bool is_early_launch = record->kernel && record->number <= SUMMARY_MOST_LAUNCHES;
    if (is_early_launch || record->inspection.findings.count)
        *ARRAY_PUSH(&summary->records) = *record;
    else
        inspection_free(&record->inspection);
}

bool summary_add(RunSummary *summary, Packet *launch) {
    LaunchRecord record;
    if (!records_unpack_launch(launch, &record)) {
        inspection_free(&record.inspection);
        return false;
    }
    add_record(summary, &record);
    return true;
}

static const struct {
    const char *account, *advice;
} crashes[CRASH_CAUSES] = {
    [CRASH_UNKNOWN] = {"", "A function that ends without its return value can do this."},
    [CRASH_NULL_POINTER] = {"It used a null pointer",
                            "Allocate the buffer first, and check that the allocation succeeded."},
    [CRASH_STACK_OVERFLOW] = {"Its stack overflowed",
                              "Allocate large arrays with malloc, and check any recursion."},
    [CRASH_DEVICE_POINTER] = {"Host code can't read or write through a pointer from cudaMalloc",
                              "Copy the data with cudaMemcpy and use the copy, or allocate it with "
                              "cudaMallocManaged. Free it with cudaFree."},
    [CRASH_FREED_POINTER] = {"It used a buffer that has been freed",
                             "Move its cudaFree after the last use."},
    [CRASH_BAD_POINTER] =
        {"It used an address that is not valid",
         "Check that the pointer has been set, and the index against the buffer's size."},
    [CRASH_DIVISION] = {"It divided an integer by zero", "Check the divisor first."},
    [CRASH_ABORT] =
        {"It aborted, as it does for a failed assert, an uncaught exception or a damaged heap",
         "Read the message that the program printed last."},
};

// The record of a crash comes from a dying process, so its cause may be any number.
static bool is_valid_cause(CrashCause cause) {
    return (unsigned)cause < CRASH_CAUSES;
}

// Returns what can be added to a sentence about a crash, such as ". It used a null pointer". It is
// empty if the cause is not known.
static Text crash_account(CrashCause cause) {
    if (!is_valid_cause(cause) || cause == CRASH_UNKNOWN)
        return (Text){0};

    Text text = text_format(". %s", crashes[cause].account);
    struct rlimit stack = {0};
    if (cause == CRASH_STACK_OVERFLOW && getrlimit(RLIMIT_STACK, &stack) == 0)
        text_append(&text, ", limit %s", text_bytes(stack.rlim_cur).s);
    return text;
}

static const char *crash_advice(RunSummary *summary) {
    const CrashRecord *crash = &summary->crash;
    if (crash->cause == CRASH_DEVICE_POINTER &&
        locator_is_in_thrust(&summary->locator, crash->site))
        return "Thrust takes a raw pointer to be the host's: pass thrust::device as the first "
               "argument, or wrap the pointer in thrust::device_pointer_cast.";
    return crashes[crash->cause].advice;
}

// If the host's code has crashed at a known place, this adds a finding there.
void summary_add_crash(RunSummary *summary) {
    const CrashRecord *crash = &summary->crash;
    bool has_crashed = !WIFEXITED(summary->status) && *summary_run_error(summary).s;
    bool has_site = crash->site.frames[0] != 0;
    if (!has_crashed || !has_site || !is_valid_cause(crash->cause))
        return;

    // A failed assert, or an exception that a library throws, is how a program meets an earlier
    // error.
    if (crash->cause == CRASH_ABORT && summary_count_findings(summary, true))
        return;

    Text words = text_format("The host's code crashes here%s.", crash_account(crash->cause).s);
    Finding finding = {
        .kind = FINDING_HOST_FAULT,
        .cause = crash->cause == CRASH_FREED_POINTER ? CAUSE_FREED : CAUSE_PLAIN,
        .other.site = crash->buffer_site,
        .count = 1,
        .account = words.s,
        .advice = crash_advice(summary),
    };
    LaunchRecord record = {.site = crash->site};
    findings_add(&record.inspection.findings, &finding);
    add_record(summary, &record);
}

void summary_free(RunSummary *summary) {
    for (int i = 0; i < summary->records.count; i++)
        inspection_free(&summary->records.items[i].inspection);
    for (int i = 0; i < summary->groups.count; i++)
        counts_free(&summary->groups.items[i].counts);
    for (int i = 0; i < summary->captures.count; i++)
        free(summary->captures.items[i].bytes);

    free(summary->captures.items);
    free(summary->copies.bytes);
    free(summary->allowed.items);
    free(summary->activities.items);
    free(summary->output.items);
    free(summary->records.items);
    free(summary->groups.items);
    free(summary->names.items);
    locator_free(&summary->locator);
    *summary = (RunSummary){0};
}

int summary_count_findings(const RunSummary *summary, bool errors) {
    int count = 0;
    for (int i = 0; i < summary->records.count; i++) {
        const Findings *findings = &summary->records.items[i].inspection.findings;
        for (int j = 0; j < findings->count; j++)
            if (finding_is_error(&findings->items[j]) == errors)
                count++;
    }
    return count;
}

bool summary_has_run_a_block(const RunSummary *summary) {
    for (int i = 0; i < summary->groups.count; i++)
        if (summary->groups.items[i].counts.blocks_run)
            return true;
    return false;
}

bool summary_is_kernels_first_group(const RunSummary *summary, int index) {
    for (int i = 0; i < index; i++)
        if (summary->groups.items[i].kernel == summary->groups.items[index].kernel)
            return false;
    return true;
}

// Describes a crash or a bad exit status, or returns empty text. If only a sample of the blocks
// ran, the outputs are incomplete, so a program that fails its own check of them is not blamed.
Text summary_run_error(const RunSummary *summary) {
    int status = summary->status;
    if (!summary->has_ended || status == 0)
        return (Text){0};

    bool may_have_failed_own_check = WIFEXITED(status) || WTERMSIG(status) == SIGABRT;
    if (summary->is_sampled && may_have_failed_own_check)
        return (Text){0};

    if (WIFEXITED(status))
        return text_format("the program ended with status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGKILL)
        return text_format("the program was killed; the machine may have run out of memory");
    return text_format("the program crashed in its host code (%s)%s", strsignal(WTERMSIG(status)),
                       crash_account(summary->crash.cause).s);
}

Text summary_why_unchecked(const RunSummary *summary) {
    if (!summary->has_ended || summary->status != 0 || summary->stage != STAGE_HAS_KERNELS)
        return (Text){0};
    return text_format(
        "the program has kernels, but it ended before its first CUDA call, so nothing "
        "was checked: if it needs arguments, give them after --");
}

Text summary_stop_reason(const RunSummary *summary) {
    if (*summary_why_unchecked(summary).s)
        return summary_why_unchecked(summary);
    if (summary->has_ended)
        return summary_run_error(summary);
    if (*summary->stop.message)
        return text_format("%s", summary->stop.message);
    return text_format("the program did not run to its end");
}
