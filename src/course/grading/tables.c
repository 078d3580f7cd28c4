// The whole class's marks, for the lecturer. These tell of the hidden cases too.
#include "course/grading/class.h"

#include "base/output.h"
#include "programs/report/suite.h"

#include <stdlib.h>

typedef struct {
    const ClassJob *job;
    const Class *class;
} Table;

// A spreadsheet would run a cell that starts with one of these as a formula.
static void print_cell(FILE *stream, const char *text) {
    const char *start = text + strspn(text, " ");
    fputs(*start && strchr("=+-@\t\r", *start) ? "\"'" : "\"", stream);
    for (; *text; text++)
        fprintf(stream, "%s%c", *text == '"' ? "\"" : "", *text);
    fputc('"', stream);
}

static Text note_of(const Marks *marks) {
    int failed = marks_first_failure(marks);
    if (*marks->reason.s || failed < 0)
        return marks->reason;
    const char *failures = marks->cases.items[failed].failures;
    return text_format("Case %d: %.*s", failed + 1, (int)strcspn(failures, "\n"), failures);
}

// A submission that is not graded has empty cells, and not zeros.
static void print_row(FILE *stream, const Assignment *assignment, const char *name,
                      const Marks *marks) {
    print_cell(stream, name);
    if (marks->is_graded)
        fprintf(stream, ",%.10g,%.10g,graded", marks_total(assignment, marks),
                assignment_points(assignment));
    else
        fprintf(stream, ",,%.10g,not graded", assignment_points(assignment));
    for (int i = 0; i < assignment->cases.count; i++) {
        fputc(',', stream);
        if (marks->is_graded)
            fprintf(stream, "%.10g", marks_of_case(assignment, marks, i));
    }
    Text note = note_of(marks);
    fputc(',', stream);
    print_cell(stream, text_mend(note.s));
    fputs("\r\n", stream);
}

static bool print_csv(FILE *stream, const void *data) {
    const Table *table = data;
    const Assignment *assignment = table->job->assignment;
    fputs("submission,points,out of,status,", stream);
    for (int i = 0; i < assignment->cases.count; i++) {
        print_cell(stream, text_format("%d. %s", i + 1, assignment->cases.items[i].title).s);
        fputc(',', stream);
    }
    fputs("note\r\n", stream);
    for (int i = 0; i < table->class->names.count; i++)
        print_row(stream, assignment, table->class->names.items[i], &table->class->marks[i]);
    return true;
}

static TestSuite suite_of(const Assignment *assignment, const Class *class) {
    TestSuite suite = {.device = "the simulator"};
    for (int i = 0; i < class->names.count; i++) {
        const Marks *marks = &class->marks[i];
        if (!marks->is_graded)
            *ARRAY_PUSH(&suite.list) = (TestCase){.group = class->names.items[i],
                                                  .name = {"it is graded"},
                                                  .failure = marks->reason,
                                                  .is_error = true};
        for (int j = 0; j < marks->cases.count; j++)
            *ARRAY_PUSH(&suite.list) = (TestCase){
                .group = class->names.items[i],
                .name = text_format("%s", assignment->cases.items[j].title),
                .failure = text_format("%s", marks->cases.items[j].failures),
            };
    }
    return suite;
}

bool class_write_tables(const ClassJob *job, const Class *class, Error *error) {
    TestSuite suite = suite_of(job->assignment, class);
    bool fine = output_write(path_format("%s/grades.csv", job->folder).s, print_csv,
                             &(Table){.job = job, .class = class}, error) &&
                suite_write_junit(path_format("%s/junit.xml", job->folder).s, &suite, error);
    free(suite.list.items);
    return fine;
}
