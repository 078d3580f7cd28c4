#include "program/journal.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

static const char *keep_name(Journal *journal, const char *name) {
    for (int i = 0; name && i < journal->names.count; i++)
        if (strcmp(journal->names.items[i], name) == 0)
            return journal->names.items[i];
    if (name)
        name = *ARRAY_PUSH(&journal->names) =
            arena_string(&journal->places.arena, name, strlen(name));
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

static void add_counts(Journal *journal, LaunchRecord *record) {
    Counts *counts = &record->inspection.counts;
    const LineWork *most = counts->lines.items;
    for (int i = 0; i < counts->lines.count; i++) {
        LineWork *line = &counts->lines.items[i];
        line->path = places_path(&journal->places, line->path);
        most = conflicts_of(&line->work) > conflicts_of(&most->work) ? line : most;
        for (const Traffic *kind = line->work.global; kind < line->work.global + ACCESS_KINDS;
             kind++)
            raise_worst(&journal->sectors, (double)kind->pieces / (double)MAX(kind->requests, 1),
                        record, line);
    }
    if (most)
        raise_worst(&journal->conflicts, (double)conflicts_of(&counts->work), record, most);

    LaunchGroup *group = journal->groups.items, *end = group ? group + journal->groups.count : NULL;
    while (group < end &&
           (group->kernel != record->kernel || group->site.frames[0] != record->site.frames[0]))
        group++;
    if (group == end) {
        group = ARRAY_PUSH(&journal->groups);
        *group = (LaunchGroup){record->kernel, record->site, .grid = record->grid, record->block};
    }
    group->count++;
    group->grid_varies |= !dim3_equal(group->grid, record->grid);
    group->block_varies |= !dim3_equal(group->block, record->block);
    group->has_error |= findings_have_error(&record->inspection.findings);
    counts_add(&group->counts, counts);
    journal->launch_count = record->number;
    journal->is_sampled |= !counts_are_exact(counts);
}

static Finding *find_earlier(const Journal *journal, const Finding *finding) {
    for (int i = 0; i < journal->records.count; i++) {
        const Findings *earlier = &journal->records.items[i].inspection.findings;
        for (int j = 0; j < earlier->count; j++)
            if (finding_repeats(&earlier->items[j], finding))
                return &earlier->items[j];
    }
    return NULL;
}

// Leaves the record only those that are new.
static void add_findings(Journal *journal, LaunchRecord *record) {
    Findings *findings = &record->inspection.findings;
    int kept = 0;
    for (int i = 0; i < findings->count; i++) {
        Finding finding = findings->items[i];
        finding.party.path = places_path(&journal->places, finding.party.path);
        finding.other.path = places_path(&journal->places, finding.other.path);
        finding.element.array = keep_name(journal, finding.element.array);
        if (finding_is_the_hosts(&finding))
            finding.party = places_site(&journal->places, record->site);
        Finding *earlier = find_earlier(journal, &finding);
        if (earlier) {
            earlier->count += finding.count;
        } else if (journal->records.count < 2 * JOURNAL_MOST_LAUNCHES) {
            finding.words = keep_name(journal, finding.words);
            findings->items[kept++] = finding;
        }
    }
    findings->count = kept;
}

void journal_add(Journal *journal, Packet *launch) {
    Arena passing = {0};
    LaunchRecord record = records_unpack_launch(launch, &passing);
    if ((record.kernel = keep_name(journal, record.kernel)))
        add_counts(journal, &record);
    add_findings(journal, &record);
    if (record.inspection.findings.count ||
        (record.kernel && record.number <= JOURNAL_MOST_LAUNCHES))
        *ARRAY_PUSH(&journal->records) = record;
    else
        inspection_free(&record.inspection);
    arena_free(&passing);
}

void journal_free(Journal *journal) {
    for (int i = 0; i < journal->records.count; i++)
        inspection_free(&journal->records.items[i].inspection);
    for (int i = 0; i < journal->groups.count; i++)
        counts_free(&journal->groups.items[i].counts);
    free(journal->capture.bytes);
    free(journal->records.items);
    free(journal->groups.items);
    free(journal->names.items);
    places_free(&journal->places);
    *journal = (Journal){0};
}

int journal_count_findings(const Journal *journal, bool errors) {
    int count = 0;
    for (int i = 0; i < journal->records.count; i++) {
        const Findings *findings = &journal->records.items[i].inspection.findings;
        for (int j = 0; j < findings->count; j++)
            count += finding_is_error(&findings->items[j]) == errors;
    }
    return count;
}

Text journal_mishap(const Journal *journal) {
    if (!journal->has_ended || journal->status == 0 ||
        (journal->is_sampled && WIFEXITED(journal->status)))
        return (Text){0};
    if (WIFEXITED(journal->status))
        return text_format("the program ended with status %d", WEXITSTATUS(journal->status));
    int cause = WTERMSIG(journal->status);
    return text_format("the program crashed in its host code (%s)%s", strsignal(cause),
                       cause == SIGSEGV || cause == SIGBUS
                           ? ". Host code can't read or write through a pointer from cudaMalloc"
                           : "");
}

Text journal_trouble(const Journal *journal) {
    return journal->has_ended ? journal_mishap(journal) : text_format("%s", journal->stop.message);
}
