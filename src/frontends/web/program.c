// This file writes the web page of a user's program. A *finding* is an error or a warning from the
// checks, such as a race. To *capture* a launch is to save it with its memory, for the page's
// *viewer* to step through. The *summary* adds up what all the launches did.
//
// The report is printed as HTML into memory, and then handed to page_write with the launches that
// the run captured. The page *holds* those launches. A finding in one of them gets a button, which
// opens the viewer at its step by a command such as "--launch 2 --finding 1".
#include "frontends/web/program.h"

#include "base/input.h"
#include "frontends/web/page.h"
#include "programs/capture/stored.h"
#include "programs/report/markup.h"
#include "programs/toolchain/capturing.h"

#include <stdlib.h>

enum { MOST_SOURCE_BYTES = 1 << 18 };

#define NOTE "p class=\"note\""

// A report that is being printed.
typedef struct {
    const ProgramPageJob *job;
    FILE *html;
    CaptureCache captures; // those of the run
    char *first_link;      // the command of the first button, or NULL
} ProgramPage;

// Makes a sentence of a clause, which may also start with a name that must keep its case.
static Text sentence_of(Text clause) {
    if (strncmp(clause.s, "the ", strlen("the ")) == 0)
        clause.s[0] = 'T';
    text_append(&clause, ".");
    return clause;
}

// Returns the verdict's element, whose class gives it its colour.
static const char *verdict_tag(const RunSummary *summary, Limits limits) {
    if (*summary_stop_reason(summary).s || program_has_failed(summary, limits))
        return "p class=\"verdict error\"";

    const bool counts_errors = false;
    int warnings = summary_count_findings(summary, counts_errors);
    return warnings ? "p class=\"verdict warning\"" : "p class=\"verdict\"";
}

static Text verdict_text(const RunSummary *summary, Limits limits) {
    if (summary->stop.code == ERROR_COMPILE)
        return text_format("It does not compile");
    if (!summary->has_started)
        return text_format("It could not be run");
    if (*summary_stop_reason(summary).s)
        return text_format("It did not end well. %s", program_verdict(summary, limits).s);
    return program_verdict(summary, limits);
}

static void print_unless_empty(FILE *html, const char *tag, Text text) {
    if (*text.s)
        markup_element(html, tag, text.s);
}

static void print_verdict(FILE *html, const RunSummary *summary, Limits limits) {
    markup_element(html, "h1", summary->locator.args->sources.items[0]);
    markup_element(html, verdict_tag(summary, limits), verdict_text(summary, limits).s);

    Text reason = summary_stop_reason(summary);
    if (*reason.s && summary->stop.code != ERROR_COMPILE)
        markup_element(html, "p", sentence_of(reason).s);

    Text broken_sectors = program_broken_limit(summary, limits, false);
    Text broken_conflicts = program_broken_limit(summary, limits, true);
    print_unless_empty(html, "p", broken_sectors);
    print_unless_empty(html, "p", broken_conflicts);
}

// Returns the command that opens the program with these options. It repeats the options for how the
// program was run and how the page looks, and --shape, which is the one option in OPTIONS_ADDS_UP.
// The caller frees it.
static char *command_for(const ProgramPage *page, Text options) {
    return page_command(page->job->arguments, options.s, NULL,
                        OPTIONS_PROGRAM | OPTIONS_ADDS_UP | OPTIONS_LOOK);
}

static void print_button(ProgramPage *page, Text options, const char *label) {
    char *command = command_for(page, options);
    markup_button(page->html, command, label);
    if (page->first_link)
        free(command);
    else
        page->first_link = command;
}

// Returns the record of a launch that the run captured, or NULL.
static const CaptureRecord *held_launch(const ProgramPage *page, int64_t launch) {
    for (int i = 0; i < page->captures.list.count; i++)
        if (page->captures.list.items[i]->record.number == launch)
            return &page->captures.list.items[i]->record;
    return NULL;
}

// Returns the number that --finding has for a finding, or 0 if the page does not hold its launch.
static int finding_number(const ProgramPage *page, int64_t launch, const Finding *finding) {
    const CaptureRecord *record = held_launch(page, launch);
    for (int i = 0; record && i < record->findings.count; i++) {
        Finding held = record->findings.items[i];
        held.location.path = locator_path(&page->job->summary->locator, held.location.path);
        if (finding_repeats(&held, finding))
            return i + 1;
    }
    return 0;
}

// Returns the last launch that the page holds before a race between streams, or else the first
// launch that it holds. It must hold one.
static int64_t launch_before_race(const ProgramPage *page, const Finding *race) {
    const RunSummary *summary = page->job->summary;
    int64_t launch = page->captures.list.items[0]->record.number;
    for (int i = 0; i < summary->activities.count; i++) {
        const Activity *activity = &summary->activities.items[i];
        if (activity->kind == ACTIVITY_LAUNCH && held_launch(page, activity->amount))
            launch = activity->amount; // for a launch, the amount is its number
        if (activity->races_with && activity->site == race->location.site)
            break;
    }
    return launch;
}

// Prints a button that shows the finding in the viewer, or else says why there is none.
static void print_link(ProgramPage *page, int64_t launch, const Finding *finding) {
    bool is_of_streams =
        finding->kind == FINDING_STREAM_RACE || finding->kind == FINDING_MISSING_WAIT;
    if (is_of_streams && page->captures.list.count > 0) {
        long long shown = launch_before_race(page, finding);
        print_button(page, text_format("--launch %lld --view streams", shown),
                     "See it among the streams");
        return;
    }

    int number = finding_number(page, launch, finding);
    if (number) {
        Text label = text_format("Go to this step, in launch %s", text_count((uint64_t)launch).s);
        print_button(page, text_format("--launch %lld --finding %d", (long long)launch, number),
                     label.s);
    } else if (!finding_is_on_host(finding)) {
        markup_element(page->html, NOTE,
                       "This page does not hold that launch, so it cannot show the step.");
    }
}

// `self` is the ProgramPage.
static void print_finding(void *self, const LaunchRecord *record, const Finding *finding) {
    ProgramPage *page = self;
    const RunSummary *summary = page->job->summary;

    const char *severity = finding_is_error(finding) ? "error" : "warning";
    Text heading = text_format("%s: %s", severity, finding_kind_name(finding->kind));
    if (record->kernel)
        text_append(&heading, " in %s", record->kernel);

    Text place = text_format("%s:%d", finding->location.path, finding->location.line);
    if (finding->count > 1)
        text_append(&place, ", %s times", text_count(finding->count).s);

    Text lines = program_source_line(summary, finding->location);
    if (finding->other.line != finding->location.line)
        text_append(&lines, "%s", program_source_line(summary, finding->other).s);

    FILE *html = page->html;
    fprintf(html, "<article class=\"%s\">\n", severity);
    markup_element(html, "h2", heading.s);
    markup_element(html, NOTE, place.s);
    markup_element(html, "p", finding_account(finding, record->grid, record->block).s);
    print_unless_empty(html, "pre", lines);
    markup_element(html, "p", finding_advice(finding).s);
    print_link(page, record->number, finding);
    fputs("</article>\n", html);
}

static void print_findings(ProgramPage *page) {
    RunSummary *summary = page->job->summary;
    int left_out = program_list_findings(summary, print_finding, page);
    if (left_out)
        markup_element(page->html, "p",
                       text_format("There are %d more, which --report lists.", left_out).s);
    print_unless_empty(page->html, NOTE, program_leak_note(summary));
}

static void print_output(FILE *html, const RunSummary *summary) {
    if (summary->output.count == 0) {
        if (summary->has_started)
            markup_element(html, NOTE, "It printed nothing.");
        return;
    }

    Text heading = text_format("Its output");
    if (summary->is_output_cut)
        heading =
            text_format("The first %s of its output", text_bytes(SUMMARY_MOST_OUTPUT_BYTES).s);
    const bool is_open = true;
    markup_section(html, heading.s, is_open, "output", summary->output.items,
                   (size_t)summary->output.count);
}

static void print_costs(FILE *html, RunSummary *summary) {
    char *table;
    size_t size;
    FILE *stream = open_memstream(&table, &size);
    program_print_table(stream, summary);
    fclose(stream);

    // The table has a line feed at each end, for a terminal.
    const bool is_open = false;
    if (size > 0)
        markup_section(html, "What its launches cost", is_open, "table", table + 1, size - 2);
    free(table);
}

// Returns the start of a source with a number before each line. The caller frees it.
static char *with_line_numbers(const char *source) {
    char *numbered;
    size_t size;
    FILE *stream = open_memstream(&numbered, &size);

    const char *line = source;
    for (int number = 1; *line && line - source < MOST_SOURCE_BYTES; number++) {
        fprintf(stream, "%4d  %.*s\n", number, (int)strcspn(line, "\n"), line);
        line = text_next_line(line);
    }
    if (*line)
        fprintf(stream, "The rest is left out, after %s.", text_bytes(MOST_SOURCE_BYTES).s);

    fclose(stream);
    return numbered;
}

static void print_source(const ProgramPage *page, const char *path) {
    size_t size;
    char *source = input_read(path, &size);
    bool is_text = source && strlen(source) == size; // an object file has zero bytes in it
    if (is_text) {
        Text heading = text_format("Source: %s", locator_path(&page->job->summary->locator, path));
        char *numbered = with_line_numbers(source);
        const bool is_open = false;
        markup_section(page->html, heading.s, is_open, "source", numbered, strlen(numbered));
        free(numbered);
    }
    free(source);
}

// Prints all the files that the build read. If it got nowhere, it prints those that were named.
static void print_sources(const ProgramPage *page) {
    const Words *read = &page->job->build->files;
    const Words *sources = read->count ? read : &page->job->spec->args->sources;
    for (int i = 0; i < sources->count; i++)
        print_source(page, sources->items[i]);
}

// The numbers of the launches that a page holds, in order. One may be there twice.
typedef ARRAY(int) HeldLaunches;

static void add_launches(HeldLaunches *held, const CaptureCache *captures) {
    for (int i = 0; captures && i < captures->list.count; i++)
        *ARRAY_PUSH(held) = (int)captures->list.items[i]->record.number;
}

static int compare_numbers(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

// The caller frees the list's items.
static HeldLaunches list_held_launches(const ProgramPage *page) {
    HeldLaunches held = {0};
    add_launches(&held, &page->captures);
    add_launches(&held, page->job->context.captures);
    if (held.count > 0)
        qsort(held.items, (size_t)held.count, sizeof *held.items, compare_numbers);
    return held;
}

// Says which launches the page holds, if it lacks any.
static void print_held_launches(FILE *html, const HeldLaunches *held, int64_t launch_count) {
    int distinct = 0;
    for (int i = 0; i < held->count; i++)
        if (i == 0 || held->items[i] != held->items[i - 1])
            distinct++;
    int64_t left_out = launch_count - distinct;
    if (left_out <= 0)
        return;

    Text others =
        left_out == 1 ? text_format("is") : text_format("%s are", text_count((uint64_t)left_out).s);
    Text note = text_format("This page holds no launch.");
    if (distinct > 0)
        note = text_format("This page holds launch%s %s. The other %s left out.",
                           distinct > 1 ? "es" : "", stored_list(held->items, held->count).s,
                           others.s);
    text_append(&note,
                " A page has room for %d launches and %s of their memory, and as much again for "
                "launches with findings. It cannot hold a launch that never ran or never ended.",
                PAGE_MOST_LAUNCHES, text_bytes(PAGE_MOST_BYTES).s);
    markup_element(html, NOTE, note.s);
}

// Returns the report as HTML, which the caller frees.
static char *make_report(ProgramPage *page, const HeldLaunches *held) {
    const ProgramPageJob *job = page->job;
    const char *log = job->build->log;
    char *report;
    size_t size;
    page->html = open_memstream(&report, &size);

    fputs("<section id=\"report\" aria-label=\"Results\">\n", page->html);
    print_verdict(page->html, job->summary, job->limits);
    print_findings(page);
    if (log)
        markup_section(page->html, "What the compiler said", !job->summary->has_started, "log", log,
                       strlen(log));
    print_output(page->html, job->summary);
    print_costs(page->html, job->summary);
    print_sources(page);
    print_held_launches(page->html, held, job->summary->launch_count);
    fputs("</section>\n", page->html);

    fclose(page->html);
    return report;
}

// Writes the page, and takes the captures out of the job's summary for it.
bool page_write_program(const ProgramPageJob *job, Error *error) {
    ProgramPage page = {.job = job};
    program_take_captures(job->spec, job->build, job->expected, job->summary, &page.captures);
    HeldLaunches held = list_held_launches(&page);
    char *report = make_report(&page, &held);

    // With no finding to go to, the page opens on its first launch. With none, it has no viewer.
    char *own_start = page.first_link;
    if (!own_start && held.count > 0)
        own_start = command_for(&page, text_format("--launch %d", held.items[0]));

    PageJob whole = {
        .path = job->path,
        .start = job->start ? job->start : own_start,
        .title = job->spec->args->sources.items[0],
        .report = report,
        .files = &job->context.files->kept,
        .needed_captures = job->context.captures,
        .extra_captures = &page.captures,
        .arguments = job->arguments,
    };
    bool fine = page_write(&whole, error);

    capture_cache_free(&page.captures);
    free(held.items);
    free(own_start);
    free(report);
    return fine;
}
