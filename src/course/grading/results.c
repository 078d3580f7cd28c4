// A student is sent NAME/feedback.html, and NAME/results.json has the same for Gradescope. Their
// marks are also saved in .progress/NAME, so that a later run need not grade them again. The saved
// marks tell of the hidden cases, so they are kept apart from what a student is sent.
#include "course/grading/results.h"

#include "base/input.h"
#include "base/output.h"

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

// Loads the marks that an earlier run saved, and returns whether they still hold. They do if the
// *digest*, a hash of the submission, the assignment and the tools, is the same.
bool results_recall_marks(const ClassJob *job, const MarkedWork *work) {
    StudentPaths paths = paths_of(job, work->who->submission);
    if (access(paths.page.s, R_OK) != 0 || access(paths.json.s, R_OK) != 0)
        return false;

    Packet packet = {0};
    packet.bytes = (uint8_t *)input_read(paths.saved_marks.s, &packet.size);
    Transfer transfer = {.packet = &packet, .is_taking = true};
    uint64_t saved_digest = 0;
    TRANSFER(&transfer, saved_digest);
    if (saved_digest == work->digest)
        marks_transfer(&transfer, work->marks);
    free(packet.bytes);

    bool is_whole =
        !transfer.is_cut_short && work->marks->cases.count == job->assignment->cases.count;
    if (!is_whole)
        marks_free(work->marks);
    return work->marks->is_graded;
}

static bool save_marks(const char *path, const MarkedWork *work, Error *error) {
    Packet packet = {0};
    PACKET_PUT(&packet, work->digest);
    marks_transfer(&(Transfer){.packet = &packet}, work->marks);

    const char *bytes = (const char *)packet.bytes;
    Embedded file = {.bytes = bytes, .end = bytes + packet.size};
    bool is_saved = output_write_file(path, &file, error);
    free(packet.bytes);
    return is_saved;
}

bool results_write_student(const ClassJob *job, const MarkedWork *work, const Trial *trial,
                           const Trial *reference, Error *error) {
    StudentPaths paths = paths_of(job, work->who->submission);
    if (!work->marks->is_graded) {
        // What an earlier run wrote would be taken for this run's.
        unlink(paths.page.s);
        unlink(paths.json.s);
        return true;
    }

    output_make_folders(paths.page.s);
    output_make_folders(paths.saved_marks.s);
    Feedback feedback = {
        .assignment = job->assignment,
        .name = identity_name(work->who),
        .marks = work->marks,
    };
    bool is_only_submission = !job->roster->is_class;

    // The saved marks go first and come back last, so they exist only beside feedback that matches.
    unlink(paths.saved_marks.s);
    return job->write_page(paths.page.s, feedback, work->sources, trial, reference,
                           is_only_submission, error) &&
           feedback_write_json(paths.json.s, feedback, error) &&
           save_marks(paths.saved_marks.s, work, error);
}

// Gradescope grades one submission at a time, and looks for its results in the folder itself.
bool results_write_for_gradescope(const ClassJob *job, const Marks *marks, Error *error) {
    Feedback feedback = {.assignment = job->assignment, .marks = marks};
    return feedback_write_json(path_format("%s/results.json", job->folder).s, feedback, error);
}
