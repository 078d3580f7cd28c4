#include "programs/toolchain/summary.h"

#include "base/input.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

static const char *keep_name(RunSummary *summary, const char *name) {
    for (int i = 0; name && i < summary->names.count; i++)
        if (strcmp(summary->names.items[i], name) == 0)
            return summary->names.items[i];
    if (name)
        name = *ARRAY_PUSH(&summary->names) =
            arena_string(&summary->locator.arena, name, strlen(name));
    return name;
}

static void raise_worst(Worst *worst, double figure, const LaunchRecord *record,
                        const LineWork *line) {
    if (figure > worst->figure)
        *worst = (Worst){.figure = figure,
                         .launch = record->number,
                         .kernel = record->kernel,
                         .line = {.path = line->path, .line = line->line}};
}

static uint64_t conflicts_of(const Work *work) {
    return traffic_excess(traffic_sum(work->shared));
}

static void add_counts(RunSummary *summary, LaunchRecord *record, bool has_error) {
    Counts *counts = &record->inspection.counts;
    const LineWork *most = counts->lines.items;
    for (int i = 0; i < counts->lines.count; i++) {
        LineWork *line = &counts->lines.items[i];
        line->path = locator_path(&summary->locator, line->path);
        most = conflicts_of(&line->work) > conflicts_of(&most->work) ? line : most;
        for (const Traffic *kind = line->work.global; kind < line->work.global + ACCESS_KINDS;
             kind++)
            raise_worst(&summary->sectors, (double)kind->pieces / (double)MAX(kind->requests, 1),
                        record, line);
    }
    if (most)
        raise_worst(&summary->conflicts, (double)conflicts_of(&counts->work), record, most);

    LaunchGroup *group = summary->groups.items;
    LaunchGroup *end = group ? group + summary->groups.count : NULL;
    while (group < end &&
           (group->kernel != record->kernel || group->site.frames[0] != record->site.frames[0]))
        group++;
    if (group == end) {
        group = ARRAY_PUSH(&summary->groups);
        *group = (LaunchGroup){.kernel = record->kernel,
                               .site = record->site,
                               .grid = record->grid,
                               .block = record->block};
    }
    group->count++;
    group->grid_varies |= !dim3_equal(group->grid, record->grid);
    group->block_varies |= !dim3_equal(group->block, record->block);
    group->has_error |= has_error;
    group->modelled += record->forecast.seconds > 0;
    group->modelled_seconds += record->forecast.seconds;
    if (record->forecast.seconds > group->slowest.seconds)
        group->slowest = record->forecast;
    counts_add(&group->counts, counts);
    summary->launch_count = MAX(summary->launch_count, record->number);
    summary->is_sampled |= record->is_sampled;
}

static Finding *find_earlier(const RunSummary *summary, const Finding *finding) {
    for (int i = 0; i < summary->records.count; i++) {
        const Findings *earlier = &summary->records.items[i].inspection.findings;
        for (int j = 0; j < earlier->count; j++)
            if (finding_repeats(&earlier->items[j], finding))
                return &earlier->items[j];
    }
    return NULL;
}

static bool is_allowed_at(const RunSummary *summary, const Finding *finding,
                          FindingLocation location) {
    char *source =
        location.line ? input_read(locator_file(&summary->locator, location.path), NULL) : NULL;
    bool is_allowed = source && finding_is_allowed(finding, source, location.line);
    free(source);
    return is_allowed;
}

static bool is_allowed(RunSummary *summary, const Finding *finding) {
    for (int i = 0; i < summary->allowed.count; i++)
        if (finding_repeats(&summary->allowed.items[i], finding))
            return true;
    if (!is_allowed_at(summary, finding, finding->location) &&
        !is_allowed_at(summary, finding, finding->other))
        return false;
    findings_add(&summary->allowed, finding);
    return true;
}

// Leaves the record only those that are new, and returns whether it had an error, new or not.
static bool add_findings(RunSummary *summary, LaunchRecord *record) {
    SourceLocator *locator = &summary->locator;
    Findings *findings = &record->inspection.findings;
    int kept = 0;
    bool has_error = false;
    for (int i = 0; i < findings->count; i++) {
        Finding finding = findings->items[i];
        finding.location.path = locator_path(locator, finding.location.path);
        finding.other.path = locator_path(locator, finding.other.path);
        finding.element.array = keep_name(summary, finding.element.array);
        if (finding_is_on_host(&finding))
            finding.location = locator_site(locator, record->site);
        if (finding.other.site)
            finding.other = locator_identified(locator, finding.other.site);
        Finding *earlier = find_earlier(summary, &finding);
        if (!earlier && !summary->ignores_comments && is_allowed(summary, &finding))
            continue;
        has_error |= finding_is_error(&finding);
        if (earlier) {
            earlier->count += finding.count;
        } else if (summary->records.count < 2 * SUMMARY_MOST_LAUNCHES) {
            finding.words = keep_name(summary, finding.words);
            finding.advice = keep_name(summary, finding.advice);
            findings->items[kept++] = finding;
        }
    }
    findings->count = kept;
    return has_error;
}

static void add_record(RunSummary *summary, LaunchRecord record) {
    bool has_error = add_findings(summary, &record);
    if ((record.kernel = keep_name(summary, record.kernel)))
        add_counts(summary, &record, has_error);
    Activity *last = summary->activities.count
                         ? &summary->activities.items[summary->activities.count - 1]
                         : NULL;
    if (last && record.kernel && last->kind == ACTIVITY_LAUNCH && last->amount == record.number)
        last->has_error = has_error;
    if (record.inspection.findings.count ||
        (record.kernel && record.number <= SUMMARY_MOST_LAUNCHES))
        *ARRAY_PUSH(&summary->records) = record;
    else
        inspection_free(&record.inspection);
}

bool summary_add(RunSummary *summary, Packet *launch) {
    LaunchRecord record;
    bool is_valid = records_unpack_launch(launch, &record);
    if (is_valid)
        add_record(summary, record);
    else
        inspection_free(&record.inspection);
    return is_valid;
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

static Text crash_account(const RunSummary *summary) {
    CrashCause cause =
        (unsigned)summary->crash.cause < CRASH_CAUSES ? summary->crash.cause : CRASH_UNKNOWN;
    Text text = text_format("%s%s", cause ? ". " : "", crashes[cause].account);
    struct rlimit stack = {0};
    if (cause == CRASH_STACK_OVERFLOW && getrlimit(RLIMIT_STACK, &stack) == 0)
        text_append(&text, ", limit %s", text_bytes(stack.rlim_cur).s);
    return text;
}

void summary_add_crash(RunSummary *summary) {
    const CrashRecord *crash = &summary->crash;
    if (!crash->site.frames[0] || (unsigned)crash->cause >= CRASH_CAUSES ||
        !*summary_run_error(summary).s || WIFEXITED(summary->status))
        return;
    Text words = text_format("The host's code crashes here%s.", crash_account(summary).s);
    LaunchRecord record = {.site = crash->site};
    findings_add(&record.inspection.findings,
                 &(Finding){
                     .kind = FINDING_HOST_FAULT,
                     .cause = crash->cause == CRASH_FREED_POINTER ? CAUSE_FREED : CAUSE_PLAIN,
                     .other.site = crash->buffer_site,
                     .count = 1,
                     .words = words.s,
                     .advice = crashes[crash->cause].advice,
                 });
    add_record(summary, record);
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
            count += finding_is_error(&findings->items[j]) == errors;
    }
    return count;
}

Text summary_run_error(const RunSummary *summary) {
    bool has_exited = WIFEXITED(summary->status);
    if (!summary->has_ended || summary->status == 0 ||
        (summary->is_sampled && (has_exited || WTERMSIG(summary->status) == SIGABRT)))
        return (Text){0};
    if (has_exited)
        return text_format("the program ended with status %d", WEXITSTATUS(summary->status));
    if (WTERMSIG(summary->status) == SIGKILL)
        return text_format("the program was killed; the machine may have run out of memory");
    return text_format("the program crashed in its host code (%s)%s",
                       strsignal(WTERMSIG(summary->status)), crash_account(summary).s);
}

Text summary_stop_reason(const RunSummary *summary) {
    if (summary->has_ended)
        return summary_run_error(summary);
    return text_format("%s", *summary->stop.message ? summary->stop.message
                                                    : "the program did not run to its end");
}
