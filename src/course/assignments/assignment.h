// An assignment: a text file of cases, beside a reference solution. docs/grading.md has the format.
#pragma once

#include "analysis/counts/named_counts.h"
#include "base/archive.h"
#include "base/path.h"
#include "programs/capture/args.h"
#include "programs/capture/expected.h"

enum {
    ASSIGNMENT_FORMAT = 1,
    ASSIGNMENT_MOST_BYTES = 1 << 20,
    ASSIGNMENT_MOST_FILE_BYTES = 64 << 20, // of all the files that it names
    ASSIGNMENT_MOST_CASES = 100,
    CASE_MOST_LIMITS = 12,
    CASE_MOST_FILES = 16
};

// A bound on a count, summed over a run's launches.
typedef struct {
    const NamedCount *count;
    double bound;
    bool is_least;    // the count must be at least the bound, and not at most
    bool is_relative; // the bound is a multiple of the reference's count
} CountLimit;

// A case starts as a copy of what stands before the first title.
typedef struct {
    const char *title, *hint; // these and `input` may be NULL
    int line;                 // of its title
    Words arguments;
    const char *input; // a file for the program's standard input
    const char *files[CASE_MOST_FILES];
    int file_count;
    double points, seconds;
    Tolerance tolerance;
    bool is_hidden, allows_errors, forbids_warnings;
    CountLimit limits[CASE_MOST_LIMITS];
    int limit_count;
} Case;

// An array of a generated harness. All but its name are pieces of C++.
typedef struct {
    const char *type, *name;
    const char *rows, *cols; // `rows` is NULL for a vector
    const char *fill;        // the value of element i, or NULL to leave it unset
    bool is_output;
} HarnessArray;

typedef enum { COMPARE_PRINTED, COMPARE_COPIES } Compared;

// The owner frees it, after a failure too.
typedef struct {
    const char *name; // of the exercise, or of the file without its ending
    Path folder;      // of the file; empty for an exercise
    const char *title, *task;
    const char *reference, *starter, *harness_file; // names in `files`; only the first is needed
    Words flags;                                    // for nvcc
    Words ignored;                                  // lines with one of these are not compared
    Compared compared;
    ARRAY(HarnessArray) arrays;
    Words launches; // statements of C++
    Case usual;
    ARRAY(Case) cases;
    char *harness; // the source that calls a lone kernel, or NULL if submissions are whole programs
    Archive files; // all that it names, and its own text under an empty name
    Arena arena;
} Assignment;

// The built-in assignments, in the order of a course. The list ends with NULL.
extern const char *const exercise_names[];

// Loads an exercise, or else a file. An error in the text starts with the name and the line.
bool assignment_load(Assignment *assignment, const char *name, Error *error);
void assignment_free(Assignment *assignment);

static inline bool assignment_is_exercise(const Assignment *assignment) {
    return !*assignment->folder.s;
}

// Where a file that an assignment file names is.
Path assignment_path(const Assignment *assignment, const char *name);

// For assignment_load: reads the text, and then checks that it is whole.
bool assignment_parse(Assignment *assignment, const Embedded *text, int *line, Error *error);

// Adds a file that the text names to `files`.
bool assignment_add_file(Assignment *assignment, const char *name, Error *error);

double assignment_points(const Assignment *assignment);

// The file that a student starts from. The caller frees it.
char *assignment_starter(const Assignment *assignment, Error *error);

// The exercise that a starter's comment names in a source, or NULL.
const char *assignment_named_in(const char *source);
