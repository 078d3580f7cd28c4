// What a user's program did: for its author, and for a grader.
#pragma once

#include "program/summary.h"
#include "report/json.h"

// Negative for none.
typedef struct {
    double sectors, conflicts;
} Limits;

// The findings, in a compiler's form, each with its lines of the source.
void program_print_findings(FILE *stream, const RunSummary *summary);

// A line of the source with its number, as findings show it. It is empty if there is no such line.
Text program_source_line(const RunSummary *summary, Party party);

// Errors that were found, and limits that were broken.
int program_count_errors(const RunSummary *summary, Limits limits);

// "3 launches checked: 1 error, 0 warnings"
Text program_verdict(const RunSummary *summary, Limits limits);

// The launches, and the lines that waste most.
void program_print_table(FILE *stream, RunSummary *summary);

// "file:line: error: ..." for a limit that is broken, or else empty.
Text program_broken_limit(const RunSummary *summary, Limits limits, bool of_conflicts);

// The caller owns these.
json_t *program_json(RunSummary *summary, Limits limits);
TestSuite program_test_suite(const RunSummary *summary, Limits limits);
