// Writes the marks of a whole class, for the lecturer.
#pragma once

#include "course/grading/gradebook.h"

typedef struct {
    const Assignment *assignment;
    uint64_t assignment_digest;
    const Gradebook *book;
} ClassTable;

// Writes a row for each submission, with its total, its points in each case and its first failure.
// This and the next tell of the hidden cases too.
bool tables_write_grades(const char *path, const ClassTable *table, Error *error);

// Writes a test for each case of each submission, with all its failures.
bool tables_write_junit(const char *path, const ClassTable *table, Error *error);

// Returns why the mark of a student from Canvas or Moodle cannot be imported there, or NULL.
const char *tables_import_obstacle(const ClassTable *table, const GradeRow *row);

// These write the marks of one system's students, as that system imports them.
bool tables_write_canvas(const char *path, const ClassTable *table, Error *error);
bool tables_write_moodle(const char *path, const ClassTable *table, Error *error);
