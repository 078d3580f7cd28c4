// A program's findings and launches, for people.
#include "report/program.h"

#include "base/input.h"

#include <stdlib.h>

enum { MOST_FINDINGS = 30, MOST_ROWS = 15, MOST_WASTES = 5, LONGEST_LINE = 200 };
// A guard alone splits a few warps.
enum { LEAST_SPLITS = 16 };

Text program_source_line(const RunSummary *summary, Party party) {
    char *text = party.line ? input_read(locator_file(&summary->locator, party.path), NULL) : NULL,
         *line = text;
    for (int number = 1; line && number < party.line; number++)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    Text shown = line ? text_format("%5d | %.*s\n", party.line,
                                    (int)MIN(strcspn(line, "\r\n"), LONGEST_LINE), line)
                      : (Text){0};
    free(text);
    text_mend(shown.s);
    return shown;
}

static void print_source(FILE *stream, const RunSummary *summary, Party party) {
    fputs(program_source_line(summary, party).s, stream);
}

static void print_finding(FILE *stream, const RunSummary *summary, const LaunchRecord *record,
                          const Finding *finding) {
    Party party = finding->party, other = finding->other;
    fprintf(stream, "%s:%d: %s: %s", party.path, party.line,
            finding_is_error(finding) ? "error" : "warning", finding_kind_name(finding->kind));
    if (record->kernel)
        fprintf(stream, " in %s", record->kernel);
    if (finding->count > 1)
        fprintf(stream, ", %s times", text_count(finding->count).s);
    fprintf(stream, ": %s\n", finding_account(finding, record->grid, record->block).s);
    print_source(stream, summary, party);
    if (other.line && (other.line != party.line || strcmp(other.path, party.path) != 0)) {
        fprintf(stream, "%s:%d: note: the other thread is here\n", other.path, other.line);
        print_source(stream, summary, other);
    }
    fprintf(stream, "      = %s\n", finding_advice(finding).s);
}

void program_print_findings(FILE *stream, const RunSummary *summary) {
    int count = 0;
    for (int errors = 1; errors >= 0; errors--)
        for (int i = 0; i < summary->records.count; i++) {
            const LaunchRecord *record = &summary->records.items[i];
            const Findings *findings = &record->inspection.findings;
            for (int j = 0; j < findings->count; j++)
                if (finding_is_error(&findings->items[j]) == errors && count++ < MOST_FINDINGS)
                    print_finding(stream, summary, record, &findings->items[j]);
        }
    if (count > MOST_FINDINGS)
        fprintf(stream, "There are %d more, which --report lists.\n", count - MOST_FINDINGS);
}

static Text sides(Dim3 size) {
    return size.z > 1   ? text_format("%dx%dx%d", size.x, size.y, size.z)
           : size.y > 1 ? text_format("%dx%d", size.x, size.y)
                        : text_format("%d", size.x);
}

static Text ratio(uint64_t part, uint64_t whole, double scale, const char *unit) {
    return whole ? text_format("%.1f%s", scale * (double)part / (double)whole, unit)
                 : text_format("-");
}

static void print_groups(FILE *stream, RunSummary *summary) {
    int shown = MIN(summary->groups.count, MOST_ROWS), width = 6;
    for (int i = 0; i < shown; i++)
        width = CLAMP((int)strlen(summary->groups.items[i].kernel), width, 40);
    fprintf(stream, "\n%-*s %5s %8s %11s %9s %11s %14s %10s\n", width, "kernel", "line", "launches",
            "grid", "block", "sectors/req", "bank conflicts", "divergent");
    for (int i = 0; i < shown; i++) {
        const LaunchGroup *group = &summary->groups.items[i];
        const Work *work = &group->counts.work;
        Traffic global = traffic_sum(work->global), shared = traffic_sum(work->shared);
        fprintf(stream, "%-*.*s %5d %8s %11s %9s %11s %14s %10s%s\n", width, width, group->kernel,
                locator_site(&summary->locator, group->site).line,
                text_count((uint64_t)group->count).s,
                group->grid_varies ? "varies" : sides(group->grid).s,
                group->block_varies ? "varies" : sides(group->block).s,
                ratio(global.pieces, global.requests, 1, "").s,
                shared.requests ? text_count(traffic_excess(shared)).s : "-",
                ratio(work->branches.divergent, work->branches.executed, 100, "%").s,
                group->counts.is_cut_short         ? "  cut short"
                : counts_are_exact(&group->counts) ? ""
                                                   : "  estimated");
    }
    if (shown < summary->groups.count)
        fprintf(stream, "and %d more, which --report lists\n", summary->groups.count - shown);
}

typedef struct {
    uint64_t excess; // sectors, passes or branches
    Party line;
    Text what;
    const char *hint;
} Waste;

typedef ARRAY(Waste) Wastes;

// A branch is worth a look if it splits one warp in ten.
static void find_wastes(Wastes *wastes, const LineWork *line) {
    const Work *work = &line->work;
    Party at = {line->path, line->line};
    for (int kind = SIM_LOAD; kind < ACCESS_KINDS; kind++) {
        const Traffic *global = &work->global[kind], *shared = &work->shared[kind];
        const char *noun = (const char *[]){"", "loads", "stores", "atomics"}[kind];
        if (traffic_is_wasteful(*global))
            *ARRAY_PUSH(wastes) =
                (Waste){traffic_excess(*global), at,
                        text_format("its %s take %s sectors a request, where %s would do", noun,
                                    ratio(global->pieces, global->requests, 1, "").s,
                                    ratio(global->ideal, global->requests, 1, "").s),
                        "Let neighbouring threads (threadIdx.x) use neighbouring elements, and a "
                        "warp start at a multiple of 32 bytes."};
        if (traffic_is_wasteful(*shared))
            *ARRAY_PUSH(wastes) = (Waste){
                traffic_excess(*shared), at,
                text_format("its shared %s have %s, %s passes for each that is needed", noun,
                            text_plural(traffic_excess(*shared), "bank conflict").s,
                            ratio(shared->pieces, shared->ideal, 1, "").s),
                "Let a warp's threads use different banks: pad each row by one, or drop an even "
                "stride."};
    }
    if (10 * work->branches.divergent > work->branches.executed &&
        work->branches.divergent >= LEAST_SPLITS)
        *ARRAY_PUSH(wastes) =
            (Waste){work->branches.divergent, at,
                    text_format("%s of its %s branches split a warp",
                                text_count(work->branches.divergent).s,
                                text_count(work->branches.executed).s),
                    "Where you can, let the 32 threads of a warp all go the same way."};
}

static int compare_wastes(const void *a, const void *b) {
    const Waste *first = a, *second = b;
    return first->excess != second->excess ? first->excess < second->excess ? 1 : -1
                                           : first->line.line - second->line.line;
}

// A template's instances share their lines, so each kernel is judged alone.
static void print_wastes(FILE *stream, const RunSummary *summary) {
    Wastes wastes = {0};
    for (const LaunchGroup *group = summary->groups.items;
         group < summary->groups.items + summary->groups.count; group++) {
        Counts all = {0};
        bool is_first = true;
        for (const LaunchGroup *other = summary->groups.items;
             other < summary->groups.items + summary->groups.count; other++)
            if (other->kernel == group->kernel && (is_first &= other >= group))
                counts_add(&all, &other->counts);
        int before = wastes.count;
        for (int i = 0; i < all.lines.count; i++)
            if (all.lines.items[i].path &&
                !ptx_is_library_path(locator_file(&summary->locator, all.lines.items[i].path)))
                find_wastes(&wastes, &all.lines.items[i]);
        for (int i = before; i < wastes.count; i++)
            wastes.items[i].what =
                text_format("in %.100s, %s", group->kernel, wastes.items[i].what.s);
        counts_free(&all);
    }
    if (wastes.count) {
        qsort(wastes.items, (size_t)wastes.count, sizeof(Waste), compare_wastes);
        fputs("\nThe lines that waste most:\n", stream);
    }
    for (int i = 0; i < MIN(wastes.count, MOST_WASTES); i++) {
        const Waste *waste = &wastes.items[i];
        fprintf(stream, "%s:%d: note: %s\n", waste->line.path, waste->line.line, waste->what.s);
        print_source(stream, summary, waste->line);
        fprintf(stream, "      = %s\n", waste->hint);
    }
    free(wastes.items);
}

void program_print_table(FILE *stream, RunSummary *summary) {
    if (!summary->groups.count)
        return;
    print_groups(stream, summary);
    print_wastes(stream, summary);
    fputc('\n', stream);
}

int program_count_errors(const RunSummary *summary, Limits limits) {
    return summary_count_findings(summary, true) +
           (*program_broken_limit(summary, limits, false).s != '\0') +
           (*program_broken_limit(summary, limits, true).s != '\0');
}

Text program_verdict(const RunSummary *summary, Limits limits) {
    int errors = program_count_errors(summary, limits),
        warnings = summary_count_findings(summary, false);
    Text text = text_format("%s launch%s checked: ", text_count((uint64_t)summary->launch_count).s,
                            summary->launch_count == 1 ? "" : "es");
    if (errors || warnings)
        text_append(&text, "%s, %s", text_plural((uint64_t)errors, "error").s,
                    text_plural((uint64_t)warnings, "warning").s);
    else
        text_append(&text, "nothing found%s", summary->has_ended ? "" : " so far");
    return text;
}
