// Prints a program's *findings*, the mistakes that its checks found, in the form of a compiler's
// messages, "file:line: error: ...", so that editors can jump to them. Each is followed by the line
// of the source, and by advice.
#include "programs/report/program.h"

#include "base/input.h"

#include <stdlib.h>

enum { LONGEST_SOURCE_LINE = 200 };

typedef struct {
    FILE *stream;
    const RunSummary *summary;
} FindingPrinter;

// Returns the start of a line, counting from 1, or NULL if the text is shorter.
static const char *find_line(const char *text, int number) {
    for (int i = 1; i < number; i++) {
        const char *newline = strchr(text, '\n');
        if (!newline)
            return NULL;
        text = newline + 1;
    }
    return text;
}

Text program_source_line(const RunSummary *summary, FindingLocation location) {
    if (!location.line)
        return (Text){0};

    char *source = input_read(locator_file(&summary->locator, location.path), NULL);
    const char *line = source ? find_line(source, location.line) : NULL;
    Text shown = {0};
    if (line) {
        int length = (int)MIN(strcspn(line, "\r\n"), LONGEST_SOURCE_LINE);
        shown = text_format("%5d | %.*s\n", location.line, length, line);
        text_mend(shown.s);
    }
    free(source);
    return shown;
}

static bool is_same_line(FindingLocation a, FindingLocation b) {
    return a.line == b.line && strcmp(a.path, b.path) == 0;
}

static void print_finding(void *self, const LaunchRecord *record, const Finding *finding) {
    const FindingPrinter *printer = self;
    FILE *stream = printer->stream;
    FindingLocation location = finding->location;
    fprintf(stream, "%s:%d: %s: %s", location.path, location.line, report_severity(finding),
            finding_kind_name(finding->kind));
    if (record->kernel)
        fprintf(stream, " in %s", record->kernel);
    if (finding->count > 1)
        fprintf(stream, ", %s times", text_count(finding->count).s);
    fprintf(stream, ": %s\n", finding_account(finding, record->grid, record->block).s);
    fputs(program_source_line(printer->summary, location).s, stream);

    FindingLocation other = finding->other;
    if (other.line && !is_same_line(other, location)) {
        fprintf(stream, "%s:%d: note: %s\n", other.path, other.line, finding_other_role(finding));
        fputs(program_source_line(printer->summary, other).s, stream);
    }

    fprintf(stream, "      = %s\n", finding_advice(finding).s);
}

// Visits at most MOST_LISTED_FINDINGS findings in the order of the run, and returns how many it has
// left out. Errors have the first claim to that room.
int program_list_findings(const RunSummary *summary, FindingVisitor *visit, void *self) {
    int errors = summary_count_findings(summary, true);
    int room_for_errors = MIN(errors, MOST_LISTED_FINDINGS);
    int room_for_warnings = MOST_LISTED_FINDINGS - room_for_errors;
    int left_out = 0;

    for (int i = 0; i < summary->records.count; i++) {
        const LaunchRecord *record = &summary->records.items[i];
        for (int j = 0; j < record->inspection.findings.count; j++) {
            const Finding *finding = &record->inspection.findings.items[j];
            int *room = finding_is_error(finding) ? &room_for_errors : &room_for_warnings;
            if (*room > 0) {
                visit(self, record, finding);
                (*room)--;
            } else {
                left_out++;
            }
        }
    }
    return left_out;
}

void program_print_findings(FILE *stream, const RunSummary *summary) {
    FindingPrinter printer = {.stream = stream, .summary = summary};
    int left_out = program_list_findings(summary, print_finding, &printer);
    if (left_out)
        fprintf(stream, "There are %d more, which --report lists.\n", left_out);
}

// Returns a note on the buffers that were never freed, at the line that allocated the first.
Text program_leak_note(RunSummary *summary) {
    const LeakRecord *leaks = &summary->leaks;
    if (!leaks->count)
        return (Text){0};

    FindingLocation first = locator_identified(&summary->locator, leaks->site);
    Text note = text_format("%.300s:%d: note: ", first.path, first.line);
    if (leaks->count == 1)
        text_append(&note, "this buffer is never freed, %s", text_bytes(leaks->bytes).s);
    else
        text_append(&note, "this buffer and %s are never freed, %s in all",
                    text_plural(leaks->count - 1, "other").s, text_bytes(leaks->bytes).s);
    return note;
}
