// A student's feedback as a page. All its HTML is written here, outside the sandbox.
#include "frontends/web/feedback_page.h"

#include "frontends/web/page.h"
#include "programs/capture/stored.h"
#include "programs/report/markup.h"
#include "ui/options/arguments.h"

#include <stdlib.h>

enum { MOST_SHOWN_BYTES = 1 << 13 };

typedef struct {
    FILE *html;
    Feedback feedback;
    const Words *sources;
    const Trial *trial, *reference;
    bool shows_launches;
    Archive stored;
    char *start;
    bool starts_on_failure;
} FeedbackPage;

static void print_text(FILE *html, const char *heading, bool is_open, const char *kind,
                       const char *bytes, size_t size) {
    if (size)
        markup_section(html,
                       size > MOST_SHOWN_BYTES ? text_format("%s (the start)", heading).s : heading,
                       is_open, kind, bytes, MIN(size, MOST_SHOWN_BYTES));
}

// Adds what the case's launches are compared with, and a button that opens them.
static void print_link(FeedbackPage *page, int index) {
    const Assignment *assignment = page->feedback.assignment;
    ProgramArgs args;
    ProgramSpec spec = trial_spec(assignment->name, page->sources, index, &args);
    Expected expected = marks_expected(assignment, page->reference, index);
    stored_expect(&page->stored, &spec, &expected);
    host_copies_free(&expected.copies);
    char *command;
    size_t size;
    FILE *stream = open_memstream(&command, &size);
    arguments_write_program(stream, &args, true);
    fprintf(stream, " --case %d --assignment", spec.case_number);
    arguments_write_word(stream, assignment->name);
    fclose(stream);
    markup_button(page->html, command, "See this case");
    bool has_failed = *page->feedback.marks->cases.items[index].failures;
    if (!page->start || (has_failed && !page->starts_on_failure)) {
        memory_swap(&page->start, &command, sizeof command);
        page->starts_on_failure = has_failed;
    }
    free(command);
}

static void print_run(FeedbackPage *page, int index) {
    FILE *html = page->html;
    const CaseMark *mark = &page->feedback.marks->cases.items[index];
    const CaseRun *run = &page->trial->runs.items[index];
    for (const char *line = mark->failures; *line; line = text_next_line(line))
        markup_element(html, "p", text_format("%.*s", (int)strcspn(line, "\n"), line).s);
    if (*feedback_hint(page->feedback, index))
        markup_element(html, "p", text_format("Hint: %s", feedback_hint(page->feedback, index)).s);
    if (*mark->cost)
        markup_element(html, "p class=\"note\"", text_format("Cost: %s", mark->cost).s);
    print_text(html, "Findings", !page->starts_on_failure, "log", mark->findings,
               strlen(mark->findings));
    print_text(html, "Its output", false, "output", run->printed.bytes,
               embedded_size(&run->printed));
    print_text(html, "Its messages", false, "output", run->messages.bytes,
               embedded_size(&run->messages));
    if (mark->is_over_budget)
        print_text(html, "What its launches cost", false, "table", mark->table,
                   strlen(mark->table));
    if (page->shows_launches && run->is_captured)
        print_link(page, index);
}

static void print_case(FeedbackPage *page, int index) {
    const Assignment *assignment = page->feedback.assignment;
    const Case *rules = &assignment->cases.items[index];
    bool has_failed = *page->feedback.marks->cases.items[index].failures;
    fprintf(page->html, "<article class=\"%s\">\n", has_failed ? "error" : "passed");
    markup_element(page->html, "h2",
                   text_format("%s, %g of %g: %s", has_failed ? "Failed" : "Passed",
                               marks_of_case(assignment, page->feedback.marks, index),
                               rules->points, feedback_title(assignment, index).s)
                       .s);
    if (!rules->is_hidden)
        print_run(page, index);
    fputs("</article>\n", page->html);
}

static void print_report(FeedbackPage *page) {
    FILE *html = page->html;
    const Marks *marks = page->feedback.marks;
    fputs("<section id=\"report\" aria-label=\"Feedback\">\n", html);
    markup_element(html, "h1", page->feedback.assignment->title);
    markup_element(
        html, marks_first_failure(marks) < 0 ? "p class=\"verdict\"" : "p class=\"verdict error\"",
        text_format("%s: %s", page->feedback.name, feedback_score(page->feedback).s).s);
    if (*marks->reason.s)
        markup_element(html, "p", marks->reason.s);
    print_text(html, "What the compiler said", *marks->reason.s, "log", marks->log,
               strlen(marks->log));
    for (int i = 0; i < marks->cases.count && !*marks->reason.s; i++)
        print_case(page, i);
    fputs("</section>\n", html);
}

bool feedback_write_page(const char *path, Feedback feedback, const Words *sources,
                         const Trial *trial, const Trial *reference, bool always_shows,
                         Error *error) {
    char *report;
    size_t size;
    FeedbackPage page = {
        .html = open_memstream(&report, &size),
        .feedback = feedback,
        .sources = sources,
        .trial = trial,
        .reference = reference,
        .shows_launches = always_shows,
    };
    for (int i = 0; i < feedback.marks->cases.count; i++)
        page.shows_launches |= *feedback.marks->cases.items[i].failures &&
                               !feedback.assignment->cases.items[i].is_hidden;
    page.shows_launches &= page_has_viewer();
    print_report(&page);
    fclose(page.html);
    for (int i = 0; page.start && i < trial->captures.files.count; i++)
        if (stored_is_capture(&trial->captures.files.items[i]))
            *ARRAY_PUSH(&page.stored.files) = trial->captures.files.items[i];
    Request *request = memory_alloc(1, sizeof *request);
    request->arguments = &(Arguments){0};
    request->context.files = &(NamedFiles){.kept = page.stored};
    bool fine = page_write(&(PageJob){.request = request,
                                      .path = path,
                                      .start = page.start,
                                      .title = feedback.name,
                                      .report = report},
                           error);
    free(request);
    archive_free(&page.stored);
    free(page.start);
    free(report);
    return fine;
}
