#include "course/grading/marks.h"

#include "course/grading/printed.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const Assignment *assignment;
    const Case *rules;
    const CaseRun *run, *reference;
} Judged;

static const char *keep(Marks *marks, const char *text) {
    return arena_string(&marks->arena, text, strlen(text));
}

static Word amount(double value) {
    return value >= 100 ? text_count((uint64_t)llround(value))
                        : text_value(round(100 * value) / 100);
}

static double bound_of(Judged judged, const CountLimit *limit) {
    return limit->bound *
           (limit->is_relative ? named_count_value(limit->count, &judged.reference->counts) : 1);
}

static bool print_limits(FILE *stream, Judged judged) {
    bool has_any = false;
    for (int i = 0; i < judged.rules->limit_count; i++) {
        const CountLimit *limit = &judged.rules->limits[i];
        double value = named_count_value(limit->count, &judged.run->counts);
        double bound = bound_of(judged, limit);
        if (limit->is_least ? value >= bound : value <= bound)
            continue;
        fprintf(stream, "It has %s %s, and %s %s.\n", amount(value).s, limit->count->words,
                limit->is_least ? "needs at least" : "the budget is",
                amount(limit->count->per || bound < 100 ? bound
                       : limit->is_least                ? ceil(bound)
                                                        : floor(bound))
                    .s);
        has_any = true;
    }
    return has_any;
}

Expected marks_expected(const Assignment *assignment, const Trial *reference, int index) {
    const Embedded *copies = &reference->runs.items[index].copies;
    return (Expected){.copies = host_copies_unpack(copies->bytes, embedded_size(copies)),
                      .tolerance = assignment->cases.items[index].tolerance};
}

static Text outputs_account(Judged judged, const Expected *expected) {
    if (judged.assignment->compared == COMPARE_PRINTED)
        return printed_account(judged.run->printed, judged.reference->printed,
                               &judged.assignment->ignored, judged.rules->tolerance);
    HostCopies got =
        host_copies_unpack(judged.run->copies.bytes, embedded_size(&judged.run->copies));
    Text text = expected_account(expected, &got);
    host_copies_free(&got);
    return text;
}

static bool writes(const CaseRun *run) {
    const Traffic *global = run->counts.work.global;
    return global[SIM_STORE].values + global[SIM_ATOMIC].values > 0;
}

static void print_hazards(FILE *stream, Judged judged) {
    const CaseRun *run = judged.run;
    bool has_errors = run->errors && !judged.rules->allows_errors;
    int count = has_errors ? run->errors : judged.rules->forbids_warnings ? run->warnings : 0;
    if (count > 0)
        fprintf(stream, "It has %s%s %s.\n",
                text_plural((uint64_t)count, has_errors ? "error" : "warning").s,
                count > 1 ? ". The first:" : ":", run->first_finding.s);
}

// Returns whether it broke a limit. A run that was stopped has no outputs or counts to judge.
static bool print_failures(FILE *stream, Judged judged, const Expected *expected) {
    const CaseRun *run = judged.run;
    Text wrong = *run->stop_reason.s ? run->stop_reason : outputs_account(judged, expected);
    if (*wrong.s)
        fprintf(stream, "%s\n", wrong.s);
    print_hazards(stream, judged);
    if (*run->stop_reason.s)
        return false;
    if (judged.reference->launches && !run->launches)
        fputs("It launches no kernel.\n", stream);
    else if (!*wrong.s && writes(judged.reference) && !writes(run))
        fputs("Its kernels write nothing to global memory, so they did not do the work.\n", stream);
    return print_limits(stream, judged);
}

static Text cost_of(Judged judged) {
    const NamedCount *counts[CASE_MOST_LIMITS] = {named_count_find("loads"),
                                                  named_count_find("sectors")};
    for (int i = 0; i < judged.rules->limit_count; i++)
        counts[i] = judged.rules->limits[i].count;
    Text text = {0};
    for (int i = 0; i < (judged.rules->limit_count ? judged.rules->limit_count : 2); i++)
        text_append(&text, "%s%s %s (reference: %s)", i ? ", " : "",
                    amount(named_count_value(counts[i], &judged.run->counts)).s, counts[i]->name,
                    amount(named_count_value(counts[i], &judged.reference->counts)).s);
    return judged.run->launches && !*judged.run->stop_reason.s ? text : (Text){0};
}

static CaseMark judge(Marks *marks, Judged judged, Expected expected) {
    char *failures;
    size_t size;
    FILE *stream = open_memstream(&failures, &size);
    bool is_over_budget = print_failures(stream, judged, &expected);
    fclose(stream);
    CaseMark mark = {
        .failures = keep(marks, failures),
        .cost = keep(marks, cost_of(judged).s),
        .findings = keep(marks, judged.run->findings),
        .table = keep(marks, judged.run->table),
        .is_over_budget = is_over_budget,
    };
    free(failures);
    host_copies_free(&expected.copies);
    return mark;
}

Marks marks_give(const Assignment *assignment, const Trial *trial, const Trial *reference) {
    if (trial->fault.code)
        return (Marks){.reason = text_format("%s", trial->fault.message)};
    if (!*trial->refusal.s && trial->runs.count != assignment->cases.count)
        return (Marks){.reason = text_format("the record of its runs is damaged")};
    Marks marks = {.is_graded = true, .reason = trial->refusal};
    marks.log = keep(&marks, trial->log ? trial->log : "");
    for (int i = 0; i < assignment->cases.count; i++) {
        CaseMark mark =
            *marks.reason.s
                ? (CaseMark){.failures = keep(&marks, text_format("%s\n", marks.reason.s).s),
                             .cost = "",
                             .findings = "",
                             .table = ""}
                : judge(&marks,
                        (Judged){
                            .assignment = assignment,
                            .rules = &assignment->cases.items[i],
                            .run = &trial->runs.items[i],
                            .reference = &reference->runs.items[i],
                        },
                        marks_expected(assignment, reference, i));
        *ARRAY_PUSH(&marks.cases) = mark;
    }
    return marks;
}

static void transfer_kept(Transfer *transfer, Marks *marks, const char **text) {
    *text = transfer_string(transfer, *text);
    if (transfer->is_taking)
        *text = keep(marks, *text ? *text : "");
}

void marks_transfer(Transfer *transfer, Marks *marks) {
    TRANSFER(transfer, marks->is_graded);
    TRANSFER(transfer, marks->reason);
    transfer_kept(transfer, marks, &marks->log);
    TRANSFER_EACH (transfer, marks->cases, i) {
        CaseMark *mark = &marks->cases.items[i];
        const char **texts[] = {&mark->failures, &mark->cost, &mark->findings, &mark->table};
        for (int j = 0; j < COUNT_OF(texts); j++)
            transfer_kept(transfer, marks, texts[j]);
        TRANSFER(transfer, mark->is_over_budget);
    }
}

void marks_free(Marks *marks) {
    free(marks->cases.items);
    arena_free(&marks->arena);
    *marks = (Marks){0};
}

double marks_total(const Assignment *assignment, const Marks *marks) {
    double total = 0;
    for (int i = 0; i < marks->cases.count; i++)
        total += marks_of_case(assignment, marks, i);
    return total;
}

int marks_first_failure(const Marks *marks) {
    for (int i = 0; i < marks->cases.count; i++)
        if (*marks->cases.items[i].failures)
            return i;
    return -1;
}
