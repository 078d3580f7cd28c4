// Reports on one run of a user's program: as text for its author, and as JSON or JUnit for a
// grader. A function that takes a summary which is not const may look up lines in its locator.
#pragma once

#include "programs/report/json.h"
#include "programs/toolchain/summary.h"

// What a run must keep to, beyond having no errors. A negative figure is no limit.
typedef struct {
    double sectors;   // the most sectors per request on any line
    double conflicts; // the most bank conflicts in any launch
    bool is_strict;   // a warning fails too
} Limits;

enum { MOST_LISTED_FINDINGS = 30 };

typedef void FindingVisitor(void *self, const LaunchRecord *record, const Finding *finding);

// Visits the findings in the order in which they happened, so that a cause comes before its
// consequences. If there are too many, warnings are left out first. Returns how many are left out.
int program_list_findings(const RunSummary *summary, FindingVisitor *visit, void *self);

// Prints the findings as a compiler would, each with its lines of the source.
void program_print_findings(FILE *stream, const RunSummary *summary);

// Returns a line of the source with its number, as findings show it. It is empty if there is no
// such line.
Text program_source_line(const RunSummary *summary, FindingLocation location);

// Returns "file:line: note: ..." if the program did not free all its buffers, or else empty text.
Text program_leak_note(RunSummary *summary);

// Prints a table of the launches, and then the lines that waste most.
void program_print_table(FILE *stream, RunSummary *summary);

// Prints only the lines that waste most, if there are any.
void program_print_wastes(FILE *stream, const RunSummary *summary);

// Prints a table of the modelled times, if any launch has one.
void program_print_forecasts(FILE *stream, const RunSummary *summary);

// Returns "file:line: error: ..." if a limit is broken, or else empty text. That is the limit on
// bank conflicts, or else the one on sectors.
Text program_broken_limit(const RunSummary *summary, Limits limits, bool of_conflicts);

// Says whether there is an error, a broken limit, or under --strict a warning.
bool program_has_failed(const RunSummary *summary, Limits limits);

// Returns a line such as "3 launches checked: 1 error, 0 warnings".
Text program_verdict(const RunSummary *summary, Limits limits);

// These give the whole run as a report, and as a suite of checks. The caller owns the result.
json_t *program_json(RunSummary *summary, Limits limits);
TestSuite program_test_suite(const RunSummary *summary, Limits limits);
