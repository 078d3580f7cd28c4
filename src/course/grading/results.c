// The folder of results has these files:
//
//     NAME/feedback.html, NAME/results.json   what one student is sent
//     .progress/NAME                          that student's digest and marks, for a later run
//     grades.csv, junit.xml                   the whole class, for the lecturer
//     results.json                            for Gradescope, if there is only one submission
//
// The saved marks tell of the hidden cases, so they are kept apart from what a student is sent.
#include "course/grading/results.h"

#include "base/input.h"
#include "base/output.h"
#include "course/grading/tables.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Path page, json, saved_marks;
} StudentPaths;

static StudentPaths paths_of(const ClassJob *job, const char *name) {
    return (StudentPaths){
        .page = path_format("%s/%s/feedback.html", job->folder, name),
        .json = path_format("%s/%s/results.json", job->folder, name),
        .saved_marks = path_format("%s/.progress/%s", job->folder, name),
    };
}

static Path csv_path(const ClassJob *job) {
    return path_format("%s/grades.csv", job->folder);
}

bool results_prepare_folder(const ClassJob *job, Error *error) {
    Path csv = csv_path(job);
    output_make_folders(csv.s);
    return output_check(csv.s, error);
}

// Loads the marks that an earlier run saved, and returns whether they still hold. They do if the
// *digest*, a hash of the submission, the assignment and the tools, is the same.
bool results_recall_marks(const ClassJob *job, const Student *student) {
    StudentPaths paths = paths_of(job, student->name);
    if (access(paths.page.s, R_OK) != 0 || access(paths.json.s, R_OK) != 0)
        return false;

    Packet packet = {0};
    packet.bytes = (uint8_t *)input_read(paths.saved_marks.s, &packet.size);
    Transfer transfer = {.packet = &packet, .is_taking = true};
    uint64_t saved_digest = 0;
    TRANSFER(&transfer, saved_digest);
    if (saved_digest == student->digest)
        marks_transfer(&transfer, student->marks);
    free(packet.bytes);

    bool is_whole =
        !transfer.is_cut_short && student->marks->cases.count == job->assignment->cases.count;
    if (!is_whole)
        marks_free(student->marks);
    return student->marks->is_graded;
}

static bool save_marks(const char *path, const Student *student, Error *error) {
    Packet packet = {0};
    PACKET_PUT(&packet, student->digest);
    marks_transfer(&(Transfer){.packet = &packet}, student->marks);

    const char *bytes = (const char *)packet.bytes;
    Embedded file = {.bytes = bytes, .end = bytes + packet.size};
    bool is_saved = output_write_file(path, &file, error);
    free(packet.bytes);
    return is_saved;
}

bool results_write_student(const ClassJob *job, const Student *student, const Trial *trial,
                           const Trial *reference, Error *error) {
    StudentPaths paths = paths_of(job, student->name);
    if (!student->marks->is_graded) {
        // What an earlier run wrote would be taken for this run's.
        unlink(paths.page.s);
        unlink(paths.json.s);
        return true;
    }

    output_make_folders(paths.page.s);
    output_make_folders(paths.saved_marks.s);
    Feedback feedback = {
        .assignment = job->assignment,
        .name = student->name,
        .marks = student->marks,
    };
    bool is_only_submission = job->paths.count == 1;

    // The saved marks go first and come back last, so they exist only beside feedback that matches.
    unlink(paths.saved_marks.s);
    return job->write_page(paths.page.s, feedback, student->sources, trial, reference,
                           is_only_submission, error) &&
           feedback_write_json(paths.json.s, feedback, error) &&
           save_marks(paths.saved_marks.s, student, error);
}

// Gradescope grades one submission at a time, and looks for its results in the folder itself.
static bool write_for_gradescope(const ClassJob *job, const Class *class, Error *error) {
    Path path = path_format("%s/results.json", job->folder);
    unlink(path.s);
    if (job->paths.count > 1 || !class->marks[0].is_graded)
        return true;

    Feedback feedback = {
        .assignment = job->assignment,
        .name = class->names.items[0],
        .marks = &class->marks[0],
    };
    return feedback_write_json(path.s, feedback, error);
}

bool results_write_class(const ClassJob *job, const Class *class, Error *error) {
    Path junit = path_format("%s/junit.xml", job->folder);
    return tables_write_csv(csv_path(job).s, job->assignment, class, error) &&
           tables_write_junit(junit.s, job->assignment, class, error) &&
           write_for_gradescope(job, class, error);
}
