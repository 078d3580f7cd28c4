// Both tables keep "not graded" apart from "no points", since a fault of the machine must never
// become a student's zero. In the CSV such a submission has empty cells. In the JUnit XML it has an
// error, and not a failure.
#include "course/grading/tables.h"

#include "base/output.h"
#include "programs/report/suite.h"

#include <stdlib.h>

// A spreadsheet would run a cell that starts with one of these as a formula.
#define FORMULA_STARTS "=+-@\t\r"

typedef struct {
    const Assignment *assignment;
    const Class *class;
} ClassTable;

// Prints text in quotes. Students choose some of it, so a formula gets an apostrophe first.
static void print_text_cell(FILE *stream, const char *text) {
    fputc('"', stream);
    char first = text[strspn(text, " ")];
    if (first && strchr(FORMULA_STARTS, first))
        fputc('\'', stream);

    for (const char *c = text; *c; c++) {
        if (*c == '"')
            fputc('"', stream);
        fputc(*c, stream);
    }
    fputc('"', stream);
}

// Says why a submission did not run, or else gives its first failure. It is empty for full marks.
static Text note_of(const Marks *marks) {
    int failed = marks_first_failure(marks);
    if (*marks->reason.s || failed < 0)
        return marks->reason;

    const char *failures = marks->cases.items[failed].failures;
    return text_format("Case %d: %.*s", failed + 1, (int)strcspn(failures, "\n"), failures);
}

static void print_heading(FILE *stream, const Assignment *assignment) {
    fputs("submission,points,out of,status,", stream);
    for (int i = 0; i < assignment->cases.count; i++) {
        print_text_cell(stream, text_format("%d. %s", i + 1, assignment->cases.items[i].title).s);
        fputc(',', stream);
    }
    fputs("note\r\n", stream);
}

static void print_row(FILE *stream, const Assignment *assignment, const char *name,
                      const Marks *marks) {
    print_text_cell(stream, name);
    if (marks->is_graded)
        fprintf(stream, ",%.10g,%.10g,graded,", marks_total(assignment, marks),
                assignment_points(assignment));
    else
        fprintf(stream, ",,%.10g,not graded,", assignment_points(assignment));

    for (int i = 0; i < assignment->cases.count; i++) {
        if (marks->is_graded)
            fprintf(stream, "%.10g", marks_of_case(assignment, marks, i));
        fputc(',', stream);
    }

    Text note = note_of(marks);
    print_text_cell(stream, text_mend(note.s));
    fputs("\r\n", stream);
}

static bool print_csv(FILE *stream, const void *data) {
    const ClassTable *table = data;
    const Class *class = table->class;
    print_heading(stream, table->assignment);
    for (int i = 0; i < class->names.count; i++)
        print_row(stream, table->assignment, class->names.items[i], &class->marks[i]);
    return true;
}

bool tables_write_csv(const char *path, const Assignment *assignment, const Class *class,
                      Error *error) {
    ClassTable table = {.assignment = assignment, .class = class};
    return output_write(path, print_csv, &table, error);
}

static void add_tests(TestSuite *suite, const Assignment *assignment, const char *name,
                      const Marks *marks) {
    if (!marks->is_graded)
        *ARRAY_PUSH(&suite->list) = (TestCase){
            .group = name,
            .name = text_format("it is graded"),
            .failure = marks->reason,
            .is_error = true,
        };

    for (int i = 0; i < marks->cases.count; i++)
        *ARRAY_PUSH(&suite->list) = (TestCase){
            .group = name,
            .name = text_format("%s", assignment->cases.items[i].title),
            .failure = text_format("%s", marks->cases.items[i].failures),
        };
}

bool tables_write_junit(const char *path, const Assignment *assignment, const Class *class,
                        Error *error) {
    TestSuite suite = {.device = "the simulator"};
    for (int i = 0; i < class->names.count; i++)
        add_tests(&suite, assignment, class->names.items[i], &class->marks[i]);

    bool is_written = suite_write_junit(path, &suite, error);
    free(suite.list.items);
    return is_written;
}
