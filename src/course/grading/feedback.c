// Tells a student their marks, as text and as JSON for Gradescope. The two have the same words on
// each case, from print_case. The marks know all about the hidden cases too, so each function here
// that prints a case's details must pass over those.
#include "course/grading/feedback.h"

#include "programs/report/json.h"
#include "programs/report/json_fields.h"

#include <stdlib.h>

// This lines up a case's details with its title, after " 1. FAILED  ".
#define DETAILS_INDENT "            "

static bool is_hidden(const Assignment *assignment, int index) {
    return assignment->cases.items[index].is_hidden;
}

Text feedback_score(Feedback feedback) {
    double points = marks_total(feedback.assignment, feedback.marks);
    double most = assignment_points(feedback.assignment);
    return text_format("%g of %g point%s", points, most, most == 1 ? "" : "s");
}

// Returns a hidden case's number among the hidden ones, from 1.
static int hidden_number(const Assignment *assignment, int index) {
    int number = 1;
    for (int i = 0; i < index; i++)
        if (is_hidden(assignment, i))
            number++;
    return number;
}

Text feedback_title(const Assignment *assignment, int index) {
    if (is_hidden(assignment, index))
        return text_format("Hidden case %d", hidden_number(assignment, index));

    const Case *rules = &assignment->cases.items[index];
    Text title = text_format("%s", rules->title);
    for (int i = 0; i < rules->arguments.count; i++)
        text_append(&title, "%s%s", i == 0 ? " (" : " ", rules->arguments.items[i]);
    if (rules->arguments.count)
        text_append(&title, ")");
    return title;
}

const char *feedback_hint(Feedback feedback, int index) {
    return feedback.marks->cases.items[index].hint;
}

static void print_indented(FILE *stream, const char *indent, const char *text) {
    for (const char *line = text; *line; line = text_next_line(line))
        fprintf(stream, "%s%.*s\n", indent, (int)strcspn(line, "\n"), line);
}

// Prints a case's failures, its cost and its hint.
static void print_case(FILE *stream, const char *indent, Feedback feedback, int index) {
    if (is_hidden(feedback.assignment, index))
        return;

    const CaseMark *mark = &feedback.marks->cases.items[index];
    print_indented(stream, indent, mark->failures);
    if (*mark->cost && !mark->is_over_budget)
        fprintf(stream, "%sCost: %s\n", indent, mark->cost);

    const char *hint = feedback_hint(feedback, index);
    if (*hint)
        fprintf(stream, "%sHint: %s\n", indent, hint);
}

static void print_cases(FILE *stream, Feedback feedback) {
    for (int i = 0; i < feedback.marks->cases.count; i++) {
        bool passed = marks_case_passed(&feedback.marks->cases.items[i]);
        fprintf(stream, "%2d. %s  %s\n", i + 1, passed ? "passed" : "FAILED",
                feedback_title(feedback.assignment, i).s);
        print_case(stream, DETAILS_INDENT, feedback, i);
    }
}

// Prints the findings of the first case that has any, and the table of launches of the first that
// is over its budget. Those of later cases would mostly say the same.
static void print_first_reports(FILE *stream, Feedback feedback) {
    bool has_printed_findings = false;
    bool has_printed_table = false;
    for (int i = 0; i < feedback.marks->cases.count; i++) {
        if (is_hidden(feedback.assignment, i))
            continue;

        const CaseMark *mark = &feedback.marks->cases.items[i];
        if (!has_printed_findings && *mark->findings) {
            fprintf(stream, "\nFound in case %d:\n%s", i + 1, mark->findings);
            has_printed_findings = true;
        }
        if (!has_printed_table && mark->is_over_budget && *mark->table) {
            int without_last_newline = (int)strlen(mark->table) - 1;
            fprintf(stream, "\nThe launches of case %d:%.*s", i + 1, without_last_newline,
                    mark->table);
            has_printed_table = true;
        }
    }
}

void feedback_print(FILE *stream, Feedback feedback) {
    const Marks *marks = feedback.marks;
    fprintf(stream, "%s\n\n%s", feedback.assignment->title, marks->log);
    if (*marks->reason.s)
        fprintf(stream, "%s\n", marks->reason.s);
    else
        print_cases(stream, feedback);

    print_first_reports(stream, feedback);
    fprintf(stream, "\n%s: %s\n", feedback.name, feedback_score(feedback).s);
}

// Returns all that a student is told of one case. The caller frees it. It is valid UTF-8, as JSON
// requires.
static char *case_output(Feedback feedback, int index) {
    char *output;
    size_t size;
    FILE *stream = open_memstream(&output, &size);
    print_case(stream, "", feedback, index);
    if (!is_hidden(feedback.assignment, index))
        fputs(feedback.marks->cases.items[index].findings, stream);
    fclose(stream);
    return text_mend(output);
}

static json_t *case_json(Feedback feedback, int index) {
    Text title = feedback_title(feedback.assignment, index);
    bool passed = marks_case_passed(&feedback.marks->cases.items[index]);
    char *output = case_output(feedback, index);

    json_t *test = json_object();
    put_string(test, "name", text_mend(title.s));
    put_string(test, "name_format", "text");
    put_real(test, "score", marks_of_case(feedback.assignment, feedback.marks, index));
    put_real(test, "max_score", feedback.assignment->cases.items[index].points);
    put_string(test, "status", passed ? "passed" : "failed");
    put_string(test, "output", output);
    put_string(test, "output_format", "text");
    put_string(test, "visibility", "visible");
    free(output);
    return test;
}

bool feedback_write_json(const char *path, Feedback feedback, Error *error) {
    const Marks *marks = feedback.marks;
    char *output = text_mend(memory_format("%s%s", marks->log, marks->reason.s));
    json_t *results = json_object();
    put_real(results, "score", marks_total(feedback.assignment, marks));
    put_string(results, "output", output);
    put_string(results, "output_format", "text");
    put_string(results, "stdout_visibility", "hidden");
    free(output);

    json_t *tests = put_array(results, "tests");
    for (int i = 0; i < marks->cases.count; i++)
        json_array_append_new(tests, case_json(feedback, i));
    return report_write_json(path, results, error);
}
