// What a user's program did: for its author, and for a grader.
#pragma once

#include "program/summary.h"
#include "report/suite.h"

// Negative for none.
typedef struct {
    double sectors, conflicts;
} Limits;

// The findings, in a compiler's form, each with its lines of the source.
void program_print_findings(FILE *stream, const RunSummary *summary);

// The launches, and the lines that waste most.
void program_print_table(FILE *stream, RunSummary *summary);

// "file:line: error: ..." for a limit that is broken, or else empty.
Text program_broken_limit(const RunSummary *summary, Limits limits, bool of_conflicts);

// The caller owns these.
json_t *program_json(RunSummary *summary, Limits limits);
TestSuite program_test_suite(const RunSummary *summary, Limits limits);
