// A program's findings and launches, for people.
#include "programs/report/program.h"

#include "base/input.h"

#include <stdlib.h>

enum { MOST_ROWS = 15, MOST_WASTES = 5, LONGEST_LINE = 200 };
// Fewer split branches than this are not worth a note.
enum { LEAST_SPLITS = 16 };

Text program_source_line(const RunSummary *summary, FindingLocation location) {
    char *text =
        location.line ? input_read(locator_file(&summary->locator, location.path), NULL) : NULL;
    char *line = text;
    for (int number = 1; line && number < location.line; number++)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    Text shown = line ? text_format("%5d | %.*s\n", location.line,
                                    (int)MIN(strcspn(line, "\r\n"), LONGEST_LINE), line)
                      : (Text){0};
    free(text);
    text_mend(shown.s);
    return shown;
}

static void print_source(FILE *stream, const RunSummary *summary, FindingLocation location) {
    fputs(program_source_line(summary, location).s, stream);
}

typedef struct {
    FILE *stream;
    const RunSummary *summary;
} Printer;

static void print_finding(void *self, const LaunchRecord *record, const Finding *finding) {
    FILE *stream = ((Printer *)self)->stream;
    const RunSummary *summary = ((Printer *)self)->summary;
    FindingLocation location = finding->location;
    FindingLocation other = finding->other;
    fprintf(stream, "%s:%d: %s: %s", location.path, location.line,
            finding_is_error(finding) ? "error" : "warning", finding_kind_name(finding->kind));
    if (record->kernel)
        fprintf(stream, " in %s", record->kernel);
    if (finding->count > 1)
        fprintf(stream, ", %s times", text_count(finding->count).s);
    fprintf(stream, ": %s\n", finding_account(finding, record->grid, record->block).s);
    print_source(stream, summary, location);
    if (other.line && (other.line != location.line || strcmp(other.path, location.path) != 0)) {
        fprintf(stream, "%s:%d: note: %s\n", other.path, other.line, finding_other_role(finding));
        print_source(stream, summary, other);
    }
    fprintf(stream, "      = %s\n", finding_advice(finding).s);
}

int program_list_findings(const RunSummary *summary,
                          void (*list)(void *self, const LaunchRecord *record,
                                       const Finding *finding),
                          void *self) {
    int errors = summary_count_findings(summary, true);
    int left_out = 0;
    int room[] = {MOST_LISTED_FINDINGS - MIN(errors, MOST_LISTED_FINDINGS), MOST_LISTED_FINDINGS};
    for (int i = 0; i < summary->records.count; i++) {
        const LaunchRecord *record = &summary->records.items[i];
        const Findings *findings = &record->inspection.findings;
        for (int j = 0; j < findings->count; j++)
            if (room[finding_is_error(&findings->items[j])]-- > 0)
                list(self, record, &findings->items[j]);
            else
                left_out++;
    }
    return left_out;
}

void program_print_findings(FILE *stream, const RunSummary *summary) {
    int left_out = program_list_findings(summary, print_finding,
                                         &(Printer){.stream = stream, .summary = summary});
    if (left_out)
        fprintf(stream, "There are %d more, which --report lists.\n", left_out);
}

Text program_leak_note(RunSummary *summary) {
    const LeakRecord *leaks = &summary->leaks;
    if (!leaks->count)
        return (Text){0};
    FindingLocation first = locator_identified(&summary->locator, leaks->site);
    return text_format(
        "%.300s:%d: note: %s never freed, %s", first.path, first.line,
        leaks->count == 1
            ? "this buffer is"
            : text_format("this buffer and %s are", text_plural(leaks->count - 1, "other").s).s,
        text_format("%s%s", text_bytes(leaks->bytes).s, leaks->count > 1 ? " in all" : "").s);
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
    int shown = MIN(summary->groups.count, MOST_ROWS);
    int width = 6;
    for (int i = 0; i < shown; i++)
        width = CLAMP((int)strlen(summary->groups.items[i].kernel), width, 40);
    fprintf(stream, "\n%-*s %5s %8s %11s %9s %11s %14s %10s\n", width, "kernel", "line", "launches",
            "grid", "block", "sectors/req", "bank conflicts", "divergent");
    for (int i = 0; i < shown; i++) {
        const LaunchGroup *group = &summary->groups.items[i];
        const Work *work = &group->counts.work;
        Traffic global = traffic_sum(work->global);
        Traffic shared = traffic_sum(work->shared);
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
    FindingLocation line;
    Text what;
    const char *hint;
} Waste;

typedef ARRAY(Waste) Wastes;

// A branch is worth a look if it splits one warp in ten, and not just at the data's edges.
static void find_wastes(Wastes *wastes, const LineWork *line) {
    const Work *work = &line->work;
    FindingLocation at = {.path = line->path, .line = line->line};
    for (int kind = SIM_LOAD; kind < ACCESS_KINDS; kind++) {
        const Traffic *global = &work->global[kind];
        const Traffic *shared = &work->shared[kind];
        const char *noun = (const char *[]){"", "loads", "stores", "atomics"}[kind];
        if (traffic_is_wasteful(*global))
            *ARRAY_PUSH(wastes) = (Waste){
                .excess = traffic_excess(*global),
                .line = at,
                .what = text_format("its %s take %s sectors a request, where %s would do", noun,
                                    ratio(global->pieces, global->requests, 1, "").s,
                                    ratio(global->ideal, global->requests, 1, "").s),
                .hint = "Let neighbouring threads (threadIdx.x) use neighbouring elements, and a "
                        "warp start at a multiple of 32 bytes.",
            };
        if (traffic_is_wasteful(*shared))
            *ARRAY_PUSH(wastes) = (Waste){
                .excess = traffic_excess(*shared),
                .line = at,
                .what = text_format("its shared %s have %s, %s passes for each that is needed",
                                    noun, text_plural(traffic_excess(*shared), "bank conflict").s,
                                    ratio(shared->pieces, shared->ideal, 1, "").s),
                .hint = "Let a warp's threads use different banks: pad each row by one, or drop an "
                        "even "
                        "stride.",
            };
    }
    if (10 * work->branches.scattered > work->branches.executed &&
        work->branches.scattered >= LEAST_SPLITS)
        *ARRAY_PUSH(wastes) = (Waste){
            .excess = work->branches.divergent,
            .line = at,
            .what = text_format("%s of its %s branches split a warp",
                                text_count(work->branches.divergent).s,
                                text_count(work->branches.executed).s),
            .hint = "Where you can, let the 32 threads of a warp all go the same way.",
        };
}

static int compare_wastes(const void *a, const void *b) {
    const Waste *first = a;
    const Waste *second = b;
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
            if (all.lines.items[i].path && !all.lines.items[i].work.has_library &&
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

static int count_errors(const RunSummary *summary, Limits limits) {
    return summary_count_findings(summary, true) +
           (*program_broken_limit(summary, limits, false).s != '\0') +
           (*program_broken_limit(summary, limits, true).s != '\0');
}

bool program_has_failed(const RunSummary *summary, Limits limits) {
    return count_errors(summary, limits) ||
           (limits.is_strict && summary_count_findings(summary, false));
}

Text program_verdict(const RunSummary *summary, Limits limits) {
    int errors = count_errors(summary, limits);
    int warnings = summary_count_findings(summary, false);
    Text text = text_format("%s launch%s checked: ", text_count((uint64_t)summary->launch_count).s,
                            summary->launch_count == 1 ? "" : "es");
    if (errors || warnings)
        text_append(&text, "%s, %s", text_plural((uint64_t)errors, "error").s,
                    text_plural((uint64_t)warnings, "warning").s);
    else
        text_append(&text, "nothing found%s", summary->has_ended ? "" : " so far");
    if (summary->allowed.count)
        text_append(&text, ", and %d allowed by a comment", summary->allowed.count);
    if (!errors && warnings && limits.is_strict)
        text_append(&text, "; with --strict, a warning fails");
    return text;
}
