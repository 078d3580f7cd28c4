// What a user's program did: for its author, and for a grader.
#pragma once

#include "program/journal.h"
#include "report/verdicts.h"

// Negative for none.
typedef struct {
    double sectors, conflicts;
} Limits;

// The findings, in a compiler's form, each with its lines of the source.
void program_print_findings(FILE *stream, const Journal *journal);

// The launches, and the lines that waste most.
void program_print_table(FILE *stream, Journal *journal);

// "file:line: error: ..." for a limit that is broken, or else empty.
Text program_broken_limit(const Journal *journal, Limits limits, bool of_conflicts);

// The caller owns these.
json_t *program_json(Journal *journal, Limits limits);
Verdicts program_verdicts(const Journal *journal, Limits limits);
