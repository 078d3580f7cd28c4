#include "program/summary.h"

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
        *worst = (Worst){figure, record->number, record->kernel, {line->path, line->line}};
}

static uint64_t conflicts_of(const Work *work) {
    return traffic_excess(traffic_sum(work->shared));
}

static void add_counts(RunSummary *summary, LaunchRecord *record) {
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

    LaunchGroup *group = summary->groups.items, *end = group ? group + summary->groups.count : NULL;
    while (group < end &&
           (group->kernel != record->kernel || group->site.frames[0] != record->site.frames[0]))
        group++;
    if (group == end) {
        group = ARRAY_PUSH(&summary->groups);
        *group = (LaunchGroup){record->kernel, record->site, .grid = record->grid, record->block};
    }
    group->count++;
    group->grid_varies |= !dim3_equal(group->grid, record->grid);
    group->block_varies |= !dim3_equal(group->block, record->block);
    group->has_error |= findings_have_error(&record->inspection.findings);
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

// Leaves the record only those that are new.
static void add_findings(RunSummary *summary, LaunchRecord *record) {
    Findings *findings = &record->inspection.findings;
    int kept = 0;
    for (int i = 0; i < findings->count; i++) {
        Finding finding = findings->items[i];
        finding.party.path = locator_path(&summary->locator, finding.party.path);
        finding.other.path = locator_path(&summary->locator, finding.other.path);
        finding.element.array = keep_name(summary, finding.element.array);
        if (finding_is_the_hosts(&finding))
            finding.party = locator_site(&summary->locator, record->site);
        Finding *earlier = find_earlier(summary, &finding);
        if (earlier) {
            earlier->count += finding.count;
        } else if (summary->records.count < 2 * SUMMARY_MOST_LAUNCHES) {
            finding.words = keep_name(summary, finding.words);
            findings->items[kept++] = finding;
        }
    }
    findings->count = kept;
}

bool summary_add(RunSummary *summary, Packet *launch) {

    LaunchRecord record;
    if (!records_unpack_launch(launch, &record)) {
        inspection_free(&record.inspection);

        return false;
    }
    if ((record.kernel = keep_name(summary, record.kernel)))
        add_counts(summary, &record);
    add_findings(summary, &record);
    if (record.inspection.findings.count ||
        (record.kernel && record.number <= SUMMARY_MOST_LAUNCHES))
        *ARRAY_PUSH(&summary->records) = record;
    else
        inspection_free(&record.inspection);

    return true;
}

void summary_free(RunSummary *summary) {
    for (int i = 0; i < summary->records.count; i++)
        inspection_free(&summary->records.items[i].inspection);
    for (int i = 0; i < summary->groups.count; i++)
        counts_free(&summary->groups.items[i].counts);
    for (int i = 0; i < summary->captures.count; i++)
        free(summary->captures.items[i].bytes);
    free(summary->captures.items);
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

static Text crash_account(CrashCause cause) {
    struct rlimit stack = {0};
    getrlimit(RLIMIT_STACK, &stack);
    switch (cause) {
    case CRASH_NULL_POINTER: return text_format(". It used a null pointer");
    case CRASH_STACK_OVERFLOW:
        return text_format(". Its stack overflowed, limit %s: allocate large arrays with malloc, "
                           "and check any recursion",
                           text_bytes(stack.rlim_cur).s);
    case CRASH_DEVICE_POINTER:
        return text_format(". Host code can't read or write through a pointer from cudaMalloc");
    default: return (Text){0};
    }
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
                       strsignal(WTERMSIG(summary->status)), crash_account(summary->crash).s);
}

Text summary_stop_reason(const RunSummary *summary) {
    if (summary->has_ended)
        return summary_run_error(summary);
    return text_format("%s", *summary->stop.message ? summary->stop.message
                                                    : "the program did not run to its end");
}
