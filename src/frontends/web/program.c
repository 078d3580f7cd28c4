#include "frontends/web/program.h"

#include "base/input.h"
#include "frontends/web/page.h"
#include "programs/capture/stored.h"
#include "programs/report/markup.h"
#include "programs/toolchain/capturing.h"
#include "ui/options/options.h"

#include <stdlib.h>

enum { MOST_SOURCE_BYTES = 1 << 18 };

typedef struct {
    FILE *html;
    const Request *request;
    const Build *build;
    RunSummary *summary;
    Limits limits;
    CaptureCache captures;
    char *first_step; // the command of the first finding that has a step, or NULL
} ProgramPage;

static Text sentence_of(Text text) {
    text.s[0] = (char)(strncmp(text.s, "the ", 4) == 0 ? 'T' : text.s[0]);
    text_append(&text, ".");
    return text;
}

static void print_verdict(const ProgramPage *page) {
    const RunSummary *summary = page->summary;
    Text reason = summary_stop_reason(summary);
    bool has_failed = *reason.s || program_has_failed(summary, page->limits);
    markup_element(page->html, "h1", summary->locator.args->sources.items[0]);
    markup_element(
        page->html,
        has_failed                               ? "p class=\"verdict error\""
        : summary_count_findings(summary, false) ? "p class=\"verdict warning\""
                                                 : "p class=\"verdict\"",
        summary->stop.code == ERROR_COMPILE ? "It does not compile"
        : !summary->has_started             ? "It could not be run"
        : *reason.s
            ? text_format("It did not end well. %s", program_verdict(summary, page->limits).s).s
            : program_verdict(summary, page->limits).s);
    if (*reason.s && summary->stop.code != ERROR_COMPILE)
        markup_element(page->html, "p", sentence_of(reason).s);
    for (int of_conflicts = 0; of_conflicts < 2; of_conflicts++)
        if (*program_broken_limit(summary, page->limits, of_conflicts).s)
            markup_element(page->html, "p",
                           program_broken_limit(summary, page->limits, of_conflicts).s);
}

// The command that opens the page's program with these options. The caller frees it.
static char *command_for(const ProgramPage *page, Text options) {
    return page_command(page->request, options.s, NULL,
                        OPTIONS_PROGRAM | OPTIONS_ADDS_UP | OPTIONS_LOOK);
}

static void print_button(ProgramPage *page, Text options, const char *label) {
    char *command = command_for(page, options);
    markup_button(page->html, command, label);
    if (page->first_step)
        free(command);
    else
        page->first_step = command;
}

// A finding's number among those of its launch, or 0 if the page does not hold that launch.
static int number_of(const ProgramPage *page, int64_t launch, const Finding *finding) {
    for (int i = 0; i < page->captures.list.count; i++) {
        const CaptureRecord *record = &page->captures.list.items[i]->record;
        for (int j = 0; record->number == launch && j < record->findings.count; j++) {
            Finding held = record->findings.items[j];
            held.location.path = locator_path(&page->summary->locator, held.location.path);
            if (finding_repeats(&held, finding))
                return j + 1;
        }
    }
    return 0;
}

// The view of the streams opens at the last launch that the page holds before the finding.
static void print_streams_link(ProgramPage *page, const Finding *finding) {
    int64_t launch = page->captures.list.items[0]->record.number;
    const Activity *activity = page->summary->activities.items;
    for (int i = 0; i < page->summary->activities.count; i++) {
        for (int j = 0; activity[i].kind == ACTIVITY_LAUNCH && j < page->captures.list.count; j++)
            if (page->captures.list.items[j]->record.number == activity[i].amount)
                launch = activity[i].amount;
        if (activity[i].races_with && activity[i].site == finding->location.site)
            break;
    }
    print_button(page, text_format("--launch %lld --view streams", (long long)launch),
                 "See it among the streams");
}

static void print_link(ProgramPage *page, const LaunchRecord *record, const Finding *finding) {
    int number = number_of(page, record->number, finding);
    bool is_of_order =
        finding->kind == FINDING_STREAM_RACE || finding->kind == FINDING_MISSING_WAIT;
    if (is_of_order && page->captures.list.count) {
        print_streams_link(page, finding);
        return;
    }
    if (!number) {
        if (!finding_is_on_host(finding))
            markup_element(page->html, "p class=\"note\"",
                           "This page does not hold that launch, so it cannot show the step.");
        return;
    }
    print_button(
        page, text_format("--launch %lld --finding %d", (long long)record->number, number),
        text_format("Go to this step, in launch %s", text_count((uint64_t)record->number).s).s);
}

static void print_finding(void *self, const LaunchRecord *record, const Finding *finding) {
    ProgramPage *page = self;
    FILE *html = page->html;
    const char *severity = finding_is_error(finding) ? "error" : "warning";
    Text heading = text_format("%s: %s", severity, finding_kind_name(finding->kind));
    if (record->kernel)
        text_append(&heading, " in %s", record->kernel);
    Text place = text_format("%s:%d", finding->location.path, finding->location.line);
    if (finding->count > 1)
        text_append(&place, ", %s times", text_count(finding->count).s);
    Text lines = program_source_line(page->summary, finding->location);
    if (finding->other.line != finding->location.line)
        text_append(&lines, "%s", program_source_line(page->summary, finding->other).s);
    fprintf(html, "<article class=\"%s\">\n", severity);
    markup_element(html, "h2", heading.s);
    markup_element(html, "p class=\"note\"", place.s);
    markup_element(html, "p", finding_account(finding, record->grid, record->block).s);
    if (*lines.s)
        markup_element(html, "pre", lines.s);
    markup_element(html, "p", finding_advice(finding).s);
    print_link(page, record, finding);
    fputs("</article>\n", html);
}

static void print_findings(ProgramPage *page) {
    int left_out = program_list_findings(page->summary, print_finding, page);
    if (left_out)
        markup_element(page->html, "p",
                       text_format("There are %d more, which --report lists.", left_out).s);
    if (*program_leak_note(page->summary).s)
        markup_element(page->html, "p class=\"note\"", program_leak_note(page->summary).s);
}

static void print_texts(const ProgramPage *page) {
    const RunSummary *summary = page->summary;
    const char *log = page->build->log;
    if (log)
        markup_section(page->html, "What the compiler said", !summary->has_started, "log", log,
                       strlen(log));
    if (summary->output.count)
        markup_section(page->html,
                       summary->is_output_cut ? text_format("The first %s of its output",
                                                            text_bytes(SUMMARY_MOST_OUTPUT_BYTES).s)
                                                    .s
                                              : "Its output",
                       true, "output", summary->output.items, (size_t)summary->output.count);
    else if (summary->has_started)
        markup_element(page->html, "p class=\"note\"", "It printed nothing.");
    char *table;
    size_t size;
    FILE *stream = open_memstream(&table, &size);
    program_print_table(stream, page->summary);
    fclose(stream);
    if (size)
        markup_section(page->html, "What its launches cost", false, "table", table + 1, size - 2);
    free(table);
}

static void print_source(const ProgramPage *page, const char *path) {
    size_t size;
    size_t numbered_size;
    char *text = input_read(path, &size);
    char *numbered;
    if (text && strlen(text) == size) { // an object file is no source
        FILE *stream = open_memstream(&numbered, &numbered_size);
        const char *line = text;
        for (int number = 1; *line && line < text + MOST_SOURCE_BYTES; line = text_next_line(line))
            fprintf(stream, "%4d  %.*s\n", number++, (int)strcspn(line, "\n"), line);
        if (*line)
            fprintf(stream, "The rest is left out, after %s.", text_bytes(MOST_SOURCE_BYTES).s);
        fclose(stream);
        markup_section(page->html,
                       text_format("Source: %s", locator_path(&page->summary->locator, path)).s,
                       false, "source", numbered, numbered_size);
        free(numbered);
    }
    free(text);
}

static int by_number(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

// Says which launches the page holds. Returns the first of them, or 0.
static int print_held(const ProgramPage *page) {
    const CaptureCache *caches[] = {&page->captures, page->request->context.captures};
    ARRAY(int) held = {0};
    for (int i = 0; i < COUNT_OF(caches); i++)
        for (int j = 0; caches[i] && j < caches[i]->list.count; j++)
            *ARRAY_PUSH(&held) = (int)caches[i]->list.items[j]->record.number;
    if (held.count)
        qsort(held.items, (size_t)held.count, sizeof(int), by_number);
    int distinct = 0;
    int first = held.count ? held.items[0] : 0;
    for (int i = 0; i < held.count; i++)
        distinct += i == 0 || held.items[i] != held.items[i - 1];
    Text text =
        distinct ? text_format(
                       "This page holds launch%s %s. The other %s left out.",
                       distinct > 1 ? "es" : "", stored_list(held.items, held.count).s,
                       page->summary->launch_count - distinct == 1
                           ? "is"
                           : text_format(
                                 "%s are",
                                 text_count((uint64_t)(page->summary->launch_count - distinct)).s)
                                 .s)
                 : text_format("This page holds no launch.");
    text_append(&text,
                " A page has room for %d launches and %s of their memory, and as much again for "
                "launches with findings. It cannot hold a launch that never ran or never ended.",
                PAGE_MOST_LAUNCHES, text_bytes(PAGE_MOST_BYTES).s);
    if (distinct < page->summary->launch_count)
        markup_element(page->html, "p class=\"note\"", text.s);
    free(held.items);
    return first;
}

bool page_write_program(const Request *request, const char *path, const char *start,
                        const Build *build, const Expected *expected, RunSummary *summary,
                        Error *error) {
    char *report;
    size_t size;
    ProgramPage page = {
        .html = open_memstream(&report, &size),
        .request = request,
        .build = build,
        .summary = summary,
        .limits = {.sectors = request->most_sectors,
                   .conflicts = request->most_conflicts,
                   .is_strict = request->is_strict},
    };
    program_take_captures(&request->program, build, expected, summary, &page.captures);
    fputs("<section id=\"report\" aria-label=\"Results\">\n", page.html);
    print_verdict(&page);
    print_findings(&page);
    print_texts(&page);
    const Words *sources = build->files.count ? &build->files : &request->program.args->sources;
    for (int i = 0; i < sources->count; i++)
        print_source(&page, sources->items[i]);
    int first = print_held(&page);
    fputs("</section>\n", page.html);
    fclose(page.html);

    char *own_start = page.first_step ? page.first_step
                      : first         ? command_for(&page, text_format("--launch %d", first))
                                      : NULL;
    bool fine = page_write(
        &(PageJob){
            .request = request,
            .path = path,
            .start = start ? start : own_start,
            .title = request->program.args->sources.items[0],
            .report = report,
            .captures = &page.captures,
        },
        error);
    capture_cache_free(&page.captures);
    free(own_start);
    free(report);
    return fine;
}
