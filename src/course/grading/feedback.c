#include "course/grading/feedback.h"

#include "programs/report/json.h"

#include <stdlib.h>

Text feedback_score(Feedback feedback) {
    double most = assignment_points(feedback.assignment);
    return text_format("%g of %g point%s", marks_total(feedback.assignment, feedback.marks), most,
                       most == 1 ? "" : "s");
}

Text feedback_title(const Assignment *assignment, int index) {
    const Case *cases = assignment->cases.items;
    int hidden = 0;
    for (int i = 0; i <= index; i++)
        hidden += cases[i].is_hidden;
    if (cases[index].is_hidden)
        return text_format("Hidden case %d", hidden);
    Text text = text_format("%s", cases[index].title);
    const Words *arguments = &cases[index].arguments;
    for (int i = 0; i < arguments->count; i++)
        text_append(&text, "%s%s%s", i ? " " : " (", arguments->items[i],
                    i + 1 == arguments->count ? ")" : "");
    return text;
}

const char *feedback_hint(Feedback feedback, int index) {
    const Case *rules = &feedback.assignment->cases.items[index];
    const CaseMark *mark = &feedback.marks->cases.items[index];
    return rules->hint && !*feedback.marks->reason.s &&
                   (rules->limit_count ? mark->is_over_budget : *mark->failures)
               ? rules->hint
               : "";
}

static void print_indented(FILE *stream, const char *indent, const char *text) {
    for (; *text; text = text_next_line(text))
        fprintf(stream, "%s%.*s\n", indent, (int)strcspn(text, "\n"), text);
}

static void print_case(FILE *stream, const char *indent, Feedback feedback, int index) {
    const CaseMark *mark = &feedback.marks->cases.items[index];
    if (feedback.assignment->cases.items[index].is_hidden)
        return;
    print_indented(stream, indent, mark->failures);
    if (*mark->cost && !mark->is_over_budget)
        fprintf(stream, "%sCost: %s\n", indent, mark->cost);
    if (*feedback_hint(feedback, index))
        fprintf(stream, "%sHint: %s\n", indent, feedback_hint(feedback, index));
}

// Most findings come up in every case, so only the first case that has any shows them in full.
static void print_details(FILE *stream, Feedback feedback) {
    bool has_findings = false, has_table = false;
    for (int i = 0; i < feedback.marks->cases.count; i++) {
        const CaseMark *mark = &feedback.marks->cases.items[i];
        if (feedback.assignment->cases.items[i].is_hidden)
            continue;
        if (!has_findings && (has_findings = *mark->findings))
            fprintf(stream, "\nFound in case %d:\n%s", i + 1, mark->findings);
        if (!has_table && (has_table = mark->is_over_budget && *mark->table))
            fprintf(stream, "\nThe launches of case %d:%.*s", i + 1, (int)strlen(mark->table) - 1,
                    mark->table);
    }
}

void feedback_print(FILE *stream, Feedback feedback) {
    const Marks *marks = feedback.marks;
    fprintf(stream, "%s\n\n%s", feedback.assignment->title, marks->log);
    if (*marks->reason.s)
        fprintf(stream, "%s\n", marks->reason.s);
    for (int i = 0; i < marks->cases.count && !*marks->reason.s; i++) {
        fprintf(stream, "%2d. %s  %s\n", i + 1,
                *marks->cases.items[i].failures ? "FAILED" : "passed",
                feedback_title(feedback.assignment, i).s);
        print_case(stream, "            ", feedback, i);
    }
    print_details(stream, feedback);
    fprintf(stream, "\n%s: %s\n", feedback.name, feedback_score(feedback).s);
}

static json_t *case_json(Feedback feedback, int index) {
    const Case *rules = &feedback.assignment->cases.items[index];
    const CaseMark *mark = &feedback.marks->cases.items[index];
    char *output;
    size_t size;
    FILE *stream = open_memstream(&output, &size);
    print_case(stream, "", feedback, index);
    if (!rules->is_hidden)
        fputs(mark->findings, stream);
    fclose(stream);
    Text title = feedback_title(feedback.assignment, index);
    json_t *test =
        json_pack("{ss ss sf sf ss ss ss ss}", "name", text_mend(title.s), "name_format", "text",
                  "score", marks_of_case(feedback.assignment, feedback.marks, index), "max_score",
                  rules->points, "status", *mark->failures ? "failed" : "passed", "output",
                  text_mend(output), "output_format", "text", "visibility", "visible");
    free(output);
    return test;
}

bool feedback_write_json(const char *path, Feedback feedback, Error *error) {
    const Marks *marks = feedback.marks;
    json_t *tests = json_array();
    for (int i = 0; i < marks->cases.count; i++)
        json_array_append_new(tests, case_json(feedback, i));
    char *output = text_mend(memory_format("%s%s", marks->log, marks->reason.s));
    json_t *results =
        json_pack("{sf ss ss ss so}", "score", marks_total(feedback.assignment, marks), "output",
                  output, "output_format", "text", "stdout_visibility", "hidden", "tests", tests);
    free(output);
    return report_write_json(path, results, error);
}
