// Every table keeps "not graded" apart from "no points", since a fault of the machine or of the
// packaging must never become a student's zero. In grades.csv such a submission has empty cells. In
// the JUnit XML it has an error, and not a failure. The files for Canvas and Moodle leave it out,
// since an empty cell would erase a mark that the lecturer has given there by hand.
//
// A row is *stale* if the assignment has changed since it was marked.
#include "course/grading/tables.h"

#include "base/output.h"
#include "programs/report/suite.h"

#include <stdlib.h>

// A spreadsheet would run a cell that starts with one of these as a formula.
#define FORMULA_STARTS "=+-@\t\r"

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

static void print_heading(FILE *stream, const Assignment *assignment) {
    fputs("submission,points,out of,status,", stream);
    for (int i = 0; i < assignment->cases.count; i++) {
        print_text_cell(stream, text_format("%d. %s", i + 1, assignment->cases.items[i].title).s);
        fputc(',', stream);
    }
    fputs("note,student,id,files,late\r\n", stream);
}

// Prints a row's points in each of the assignment's cases. A stale row may lack some of them.
static void print_case_cells(FILE *stream, const Assignment *assignment, const GradeRow *row) {
    for (int i = 0; i < assignment->cases.count; i++) {
        const char *title = assignment->cases.items[i].title;
        if (i < row->cases.count && strcmp(row->cases.items[i].title, title) == 0)
            fprintf(stream, "%.10g", row->cases.items[i].points);
        fputc(',', stream);
    }
}

// Only Canvas says in its download who was late.
static const char *lateness(const Identity *who) {
    if (who->system != SYSTEM_CANVAS)
        return "";
    return who->is_late ? "yes" : "no";
}

static void print_row(FILE *stream, const ClassTable *table, const GradeRow *row) {
    print_text_cell(stream, row->who.submission);
    if (row->is_graded)
        fprintf(stream, ",%.10g,%.10g,graded,", row->points, row->out_of);
    else
        fprintf(stream, ",,%.10g,not graded,", row->out_of);
    print_case_cells(stream, table->assignment, row);

    bool is_stale = grade_row_is_stale(row, table->assignment_digest);
    char *note =
        memory_format("%s%s", is_stale ? "Marked before the assignment changed. " : "", row->note);
    const char *cells[] = {note, identity_name(&row->who), row->who.id, row->files};
    for (int i = 0; i < COUNT_OF(cells); i++) {
        print_text_cell(stream, cells[i]);
        fputc(',', stream);
    }
    fprintf(stream, "%s\r\n", lateness(&row->who));
    free(note);
}

static bool print_grades(FILE *stream, const void *data) {
    const ClassTable *table = data;
    print_heading(stream, table->assignment);
    for (int i = 0; i < table->book->rows.count; i++)
        print_row(stream, table, &table->book->rows.items[i]);
    return true;
}

bool tables_write_grades(const char *path, const ClassTable *table, Error *error) {
    return output_write(path, print_grades, table, error);
}

static void add_tests(TestSuite *suite, const GradeRow *row) {
    if (!row->is_graded)
        *ARRAY_PUSH(&suite->list) = (TestCase){
            .group = row->who.submission,
            .name = text_format("it is graded"),
            .failure = text_format("%s", row->note),
            .is_error = true,
        };

    for (int i = 0; i < row->cases.count; i++)
        *ARRAY_PUSH(&suite->list) = (TestCase){
            .group = row->who.submission,
            .name = text_format("%s", row->cases.items[i].title),
            .failure = text_format("%s", row->cases.items[i].failures),
        };
}

bool tables_write_junit(const char *path, const ClassTable *table, Error *error) {
    TestSuite suite = {.device = "the simulator"};
    for (int i = 0; i < table->book->rows.count; i++)
        add_tests(&suite, &table->book->rows.items[i]);

    bool is_written = suite_write_junit(path, &suite, error);
    free(suite.list.items);
    return is_written;
}

// Returns why the student's system cannot be given a row's mark, or NULL if it can.
const char *tables_import_obstacle(const ClassTable *table, const GradeRow *row) {
    if (!*row->who.id)
        return "the download has no id for them";
    if (row->out_of != assignment_points(table->assignment))
        return "their mark is out of another total";

    for (int i = 0; i < table->book->rows.count; i++) {
        const GradeRow *other = &table->book->rows.items[i];
        if (other != row && other->who.system == row->who.system &&
            strcmp(other->who.id, row->who.id) == 0)
            return "another row has the same id";
    }
    return NULL;
}

static bool can_import(const ClassTable *table, const GradeRow *row, CourseSystem system) {
    return row->who.system == system && row->is_graded && !tables_import_obstacle(table, row);
}

// Canvas's lib/gradebook_importer.rb needs these five columns first, and goes by the ID. It offers
// a choice of assignments if none has the last column's title.
static bool print_canvas(FILE *stream, const void *data) {
    const ClassTable *table = data;
    fputs("Student,ID,SIS User ID,SIS Login ID,Section,", stream);
    print_text_cell(stream, table->assignment->title);
    fputs("\r\n", stream);

    for (int i = 0; i < table->book->rows.count; i++) {
        const GradeRow *row = &table->book->rows.items[i];
        if (!can_import(table, row, SYSTEM_CANVAS))
            continue;
        print_text_cell(stream, row->who.student);
        fprintf(stream, ",%s,,,,%.10g\r\n", row->who.id, row->points);
    }
    return true;
}

bool tables_write_canvas(const char *path, const ClassTable *table, Error *error) {
    return output_write(path, print_canvas, table, error);
}

// This is a grading worksheet. Moodle's mod/assign/feedback/offline/importgradeslib.php refuses one
// that lacks the identifier, the grade, or the time at which the grade last changed.
static bool print_moodle(FILE *stream, const void *data) {
    const ClassTable *table = data;
    fputs("Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\r\n", stream);

    for (int i = 0; i < table->book->rows.count; i++) {
        const GradeRow *row = &table->book->rows.items[i];
        if (!can_import(table, row, SYSTEM_MOODLE))
            continue;
        fprintf(stream, "Participant %s,", row->who.id);
        print_text_cell(stream, row->who.student);
        fprintf(stream, ",%.10g,%.10g,-\r\n", row->points, row->out_of);
    }
    return true;
}

bool tables_write_moodle(const char *path, const ClassTable *table, Error *error) {
    return output_write(path, print_moodle, table, error);
}
