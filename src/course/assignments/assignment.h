// An assignment: a text file of cases, beside a reference solution. docs/assignments.md has the
// format. A *case* is one run of a submission, with its own arguments and points. An *exercise* is
// an assignment that is built in. A *harness* is the main function that calls a student's lone
// kernel.
#pragma once

#include "analysis/counts/named_counts.h"
#include "base/bundle.h"
#include "base/path.h"
#include "programs/capture/args.h"
#include "programs/capture/expected.h"

enum {
    ASSIGNMENT_FORMAT = 1,
    ASSIGNMENT_MOST_BYTES = 1 << 20,       // of its own text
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
    const char *hint; // on how to keep to this limit; if it is NULL, the case's hint serves
} CountLimit;

// A case starts as a copy of the assignment's `usual`, and its own lines then change that.
typedef struct {
    const char *title, *hint; // these and `input` may be NULL
    int line;                 // of its title
    Words arguments;
    const char *input;                  // a file for the program's standard input
    const char *files[CASE_MOST_FILES]; // those that the program may open or include
    int file_count;
    double points;
    double seconds; // that the run may take
    Tolerance tolerance;
    bool has_own_tolerance; // the text gives it
    bool is_hidden;         // the student learns only whether it passed
    bool allows_errors, forbids_warnings;
    CountLimit limits[CASE_MOST_LIMITS];
    int limit_count;
} Case;

// An array of a generated harness. All but its name are pieces of C++.
typedef struct {
    const char *type, *name;
    const char *rows, *cols; // `rows` is NULL for a vector
    const char *fill;        // the value of element i, or NULL to leave it unset
    bool is_output;
    int line; // in the assignment's text
} HarnessArray;

// A statement of C++ by which a generated harness calls the student's code.
typedef struct {
    const char *statement;
    int line; // in the assignment's text
} HarnessLaunch;

// A submission is marked either by what it prints, or by what it copies to the host.
typedef enum { COMPARE_PRINTED, COMPARE_COPIES } Compared;

// The owner frees it, after a failure too.
typedef struct {
    const char *name; // of the exercise, or of the file without its ending
    Path folder;      // of the file; empty for an exercise
    const char *title, *task;
    const char *reference, *starter, *harness_file; // names in `files`; the last two may be NULL
    Words flags;                                    // for nvcc
    Words ignored;                                  // printed lines with one of these are ignored
    Compared compared;
    ARRAY(HarnessArray) arrays;
    ARRAY(HarnessLaunch) launches;
    Case usual; // what stands before the first case's title
    ARRAY(Case) cases;
    char *harness; // the source that calls a lone kernel, or NULL if submissions are whole programs
    Bundle files;  // all that it names, and its own text under an empty name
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

// Returns the path of a file that an assignment's text names. An exercise's files have no paths.
Path assignment_path(const Assignment *assignment, const char *name);

// Reads the text for assignment_load, and checks that nothing is missing. After a failure, `*line`
// is the line at fault.
bool assignment_parse(Assignment *assignment, const Embedded *text, int *line, Error *error);

// Adds a file that the text names to `files`.
bool assignment_add_file(Assignment *assignment, const char *name, Error *error);

// Returns the points of all the cases together.
double assignment_points(const Assignment *assignment);

// Unpacks the copies of a run of the reference, and returns those that a submission must match. The
// caller frees them.
HostCopies assignment_outputs(const Assignment *assignment, const void *bytes, size_t size);

// Returns the file that a student starts from, or NULL after a failure. The caller frees it.
char *assignment_starter(const Assignment *assignment, Error *error);

// Returns the exercise that a source names in the comment which its starter had, or NULL.
const char *assignment_named_in(const char *source);
