// What a user's program did: for its author, and for a grader.
#pragma once

#include "programs/report/json.h"
#include "programs/toolchain/summary.h"

typedef struct {
    double sectors, conflicts; // negative for no limit
    bool is_strict;            // a warning fails too
} Limits;

enum { MOST_LISTED_FINDINGS = 30 };

// Calls `list` for the findings in the order in which they happened, so that a cause comes before
// its consequences. If there are too many, warnings are left out first. Returns how many are left
// out.
int program_list_findings(const RunSummary *summary,
                          void (*list)(void *self, const LaunchRecord *record,
                                       const Finding *finding),
                          void *self);

// The findings, in a compiler's form, each with its lines of the source.
void program_print_findings(FILE *stream, const RunSummary *summary);

// A line of the source with its number, as findings show it. It is empty if there is no such line.
Text program_source_line(const RunSummary *summary, FindingLocation location);

// Whether there is an error, a broken limit, or under --strict a warning.
bool program_has_failed(const RunSummary *summary, Limits limits);

// "file:line: note: ..." if the program did not free all its buffers, or else empty.
Text program_leak_note(RunSummary *summary);

// "3 launches checked: 1 error, 0 warnings"
Text program_verdict(const RunSummary *summary, Limits limits);

// The launches, and the lines that waste most.
void program_print_table(FILE *stream, RunSummary *summary);

// The modelled times, if any launch has one.
void program_print_forecasts(FILE *stream, const RunSummary *summary);

// "file:line: error: ..." for a limit that is broken, or else empty.
Text program_broken_limit(const RunSummary *summary, Limits limits, bool of_conflicts);

// The caller owns these.
json_t *program_json(RunSummary *summary, Limits limits);
TestSuite program_test_suite(const RunSummary *summary, Limits limits);
