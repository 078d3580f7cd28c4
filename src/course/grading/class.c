// Each submission gets a *trial*: a process of its own, which compiles it and runs it on each case.
// The *reference*, the lecturer's solution, gets one like any other, and a submission is marked by
// comparing the two.
//
// There is a *slot* for each trial that the machine can run at once. One thread goes round the
// slots, marks the trials that have ended and starts new ones. The reference starts first. The
// first submissions run beside it, but cannot be marked until it has ended.
#include "course/grading/class.h"

#include "base/input.h"
#include "course/grading/naming.h"
#include "course/grading/reference.h"
#include "course/grading/results.h"
#include "course/sandbox/container.h"
#include "course/sandbox/sandbox.h"

#include <stdlib.h>
#include <xxhash.h>

// The reference is treated as the submission before the first.
enum { REFERENCE = -1 };

typedef struct {
    int index; // of the submission, or REFERENCE
    Submission submission;
    uint64_t digest; // of all that decides its marks
    RunningTrial running;
} TrialSlot;

typedef struct {
    const ClassJob *job;
    Class *class;
    Sandbox sandbox;
    uint64_t digest; // of all that decides a mark, apart from the submission
    Trial reference;
    bool has_reference; // its trial has ended, and it has passed
    int next;           // the index of the next submission to start
    int done;           // how many submissions have been dealt with
} Grader;

static MarkedWork work_in(const Grader *grader, const TrialSlot *slot) {
    return (MarkedWork){
        .who = &grader->job->roster->students.items[slot->index].who,
        .sources = &slot->submission.sources,
        .digest = slot->digest,
        .marks = &grader->class->marks[slot->index],
    };
}

// Takes back a mark that is less than full, if the way that the work was packed may be to blame.
static void withdraw_if_doubtful(Marks *marks, const Submission *submission) {
    if (!marks->is_graded || marks_first_failure(marks) < 0)
        return;

    bool was_built = !*marks->reason.s;
    Text excuse = submission_excuse(submission, was_built ? "" : marks->log);
    if (*excuse.s) {
        marks_free(marks);
        marks->reason = excuse;
    }
}

// Marks the submission in a slot, and writes its results if the job has a folder for them.
static bool mark(Grader *grader, const TrialSlot *slot, const Trial *trial, Error *error) {
    const ClassJob *job = grader->job;
    MarkedWork work = work_in(grader, slot);
    *work.marks = marks_give(job->assignment, trial, &grader->reference);
    withdraw_if_doubtful(work.marks, &slot->submission);
    text_mend(work.marks->reason.s);

    grader->done++;
    return !job->folder || results_write_student(job, &work, trial, &grader->reference, error);
}

static bool start_trial(const Grader *grader, TrialSlot *slot, Error *error) {
    TrialJob job = trial_job(grader->job->assignment, &slot->submission);

    // A student's page of feedback shows captured launches, and only a job with a folder has pages.
    job.captures = grader->job->folder && slot->index != REFERENCE;
    bool is_started = sandbox_start(&grader->sandbox, job, &slot->running, error);
    trial_job_free(&job);
    return is_started;
}

// Makes a slot's submission and starts its trial. It needs none if an earlier run's marks still
// hold. If it is unclear what to compile, or no trial can be started, then the `fault` says why and
// the work is not graded.
static bool take_up_submission(Grader *grader, TrialSlot *slot, Error *error) {
    const ClassJob *job = grader->job;
    const Student *student = &job->roster->students.items[slot->index];
    Submission *submission = &slot->submission;
    Trial untried = {0};
    bool is_made = submission_make(submission, &student->files, job->assignment, &untried.fault);
    grader->class->files[slot->index] = submission->used;
    if (!is_made)
        return mark(grader, slot, &untried, error);

    const char *doubt = submission->doubt.s;
    slot->digest = bundle_digest(&submission->files, grader->digest);
    slot->digest = XXH3_64bits_withSeed(doubt, strlen(doubt), slot->digest);
    MarkedWork work = work_in(grader, slot);
    if (job->folder && results_recall_marks(job, &work)) {
        grader->class->kept++;
        grader->done++;
        return true;
    }
    return start_trial(grader, slot, &untried.fault) || mark(grader, slot, &untried, error);
}

// Gives an idle slot the next submission, if there is one.
static bool fill_slot(Grader *grader, TrialSlot *slot, Error *error) {
    if (grader->next == grader->class->count)
        return true;

    submission_free(&slot->submission);
    slot->index = grader->next++;
    if (slot->index != REFERENCE)
        return take_up_submission(grader, slot, error);

    const Assignment *assignment = grader->job->assignment;
    slot->submission = submission_of_author(assignment, reference_source(assignment));
    return start_trial(grader, slot, error);
}

// Takes the reference's trial from its slot, if that has ended.
static bool collect_reference(Grader *grader, TrialSlot *slot, Error *error) {
    if (!sandbox_finish(&grader->sandbox, &slot->running, &grader->reference))
        return true;

    grader->has_reference = reference_check(grader->job, &grader->reference, error);
    return grader->has_reference;
}

// Marks a slot's submission, if both its trial and the reference's have ended.
static bool collect_submission(Grader *grader, TrialSlot *slot, Error *error) {
    Trial trial;
    if (!grader->has_reference || !sandbox_finish(&grader->sandbox, &slot->running, &trial))
        return true;

    bool is_marked = mark(grader, slot, &trial, error);
    trial_free(&trial);
    return is_marked;
}

// Moves a slot on if it can. This returns false only if grading must stop.
static bool tend_slot(Grader *grader, TrialSlot *slot, Error *error) {
    if (!slot->running.process)
        return fill_slot(grader, slot, error);
    if (slot->index == REFERENCE)
        return collect_reference(grader, slot, error);
    return collect_submission(grader, slot, error);
}

// Tells the listener how far grading has got, and fails if the listener has given up.
static bool tell_progress(const Grader *grader, Error *error) {
    const ClassJob *job = grader->job;
    const char *doing = job->roster->is_class ? "grading" : NULL;
    if (job->listener.tell(job->listener.self, doing, (double)grader->done / grader->class->count))
        return true;
    return error_set(error, ERROR_CANCELLED, "interrupted%s",
                     job->folder ? "; the same command goes on from here" : "");
}

static bool is_all_graded(const Grader *grader) {
    return grader->has_reference && grader->done == grader->class->count;
}

static bool run_trials(Grader *grader, Error *error) {
    int slot_count = container_count_trials();
    TrialSlot *slots = memory_alloc((size_t)slot_count, sizeof *slots);

    bool goes_on = true;
    for (int i = 0; goes_on && !is_all_graded(grader); i = (i + 1) % slot_count) {
        goes_on = tend_slot(grader, &slots[i], error);

        // Ctrl-C may be the real cause of a failure, so the listener is asked after one too.
        if (!tell_progress(grader, error))
            goes_on = false;
    }

    // This tells the listener that there is no more progress to show.
    grader->job->listener.tell(grader->job->listener.self, NULL, -1);

    for (int i = 0; i < slot_count; i++) {
        sandbox_stop(&slots[i].running);
        submission_free(&slots[i].submission);
    }
    free(slots);
    return goes_on;
}

// Lists what no submission may see: the assignment's files, all the submissions, and the results.
static Words list_secrets(const ClassJob *job, Arena *arena) {
    const Assignment *assignment = job->assignment;
    Words secrets = {0};
    if (!assignment_is_exercise(assignment)) {
        for (int i = 0; i < assignment->files.files.count; i++) {
            const char *name = assignment->files.files.items[i].name;
            bool is_own_text = !*name;
            words_add_copy(&secrets, arena,
                           is_own_text ? job->assignment_path
                                       : assignment_path(assignment, name).s);
        }
    }

    for (int i = 0; i < job->paths.count; i++)
        WORDS_ADD(&secrets, job->paths.items[i]);
    if (job->folder)
        WORDS_ADD(&secrets, job->folder);
    return secrets;
}

static bool open_sandbox(const ClassJob *job, Sandbox *sandbox, Error *error) {
    Arena arena = {0};
    Words secrets = list_secrets(job, &arena);
    bool is_open = sandbox_open(sandbox, &job->sandbox, &secrets, error);
    free(secrets.items);
    arena_free(&arena);
    return is_open;
}

// Returns a digest that changes with the assignment, with warpglass and with nvcc.
static uint64_t digest_of_setting(const Assignment *assignment, const char *nvcc) {
    const char *tools[] = {"/proc/self/exe", nvcc};
    uint64_t of_tools = input_stamp(&(Words){.items = tools, .count = COUNT_OF(tools)});
    return bundle_digest(&assignment->files, of_tools);
}

// Enters each submission's marks in the folder's gradebook, and writes the tables.
static bool save_marks(const ClassJob *job, Class *class, Error *error) {
    for (int i = 0; i < class->count; i++) {
        const Student *student = &job->roster->students.items[i];
        GradeRow row = {
            .who = student->who,
            .files = class->files[i].s,
            .files_digest = listing_digest(&student->files),
            .assignment_digest = class->folder.assignment_digest,
        };
        gradebook_enter(&class->folder.book, row, job->assignment, &class->marks[i]);
    }
    return folder_save(&class->folder, error);
}

static bool grade_all(const ClassJob *job, Class *class, Error *error) {
    Grader grader = {.job = job, .class = class, .next = REFERENCE};
    bool is_graded = open_sandbox(job, &grader.sandbox, error);
    if (is_graded) {
        grader.digest = digest_of_setting(job->assignment, grader.sandbox.nvcc.s);
        is_graded = run_trials(&grader, error);
    }
    if (is_graded && reference_is_being_tried(job))
        reference_try_starter(job, &grader.sandbox, &grader.reference);
    sandbox_close(&grader.sandbox);
    trial_free(&grader.reference);
    return is_graded;
}

// Grades a lone submission into a folder. Gradescope needs results whatever happens, so until there
// are marks they say that there are none. They do not say why, since that may quote a hidden case.
static bool grade_for_gradescope(const ClassJob *job, Class *class, Error *error) {
    Marks none = {.reason = text_format("the grader itself could not run")};
    return results_write_for_gradescope(job, &none, error) && grade_all(job, class, error) &&
           results_write_for_gradescope(job, &class->marks[0], error);
}

// Takes students off the roster if a later download has replaced their work. Otherwise grading the
// first download again would undo their late work. It fails if nobody is left.
static bool leave_out_replaced(const ClassJob *job, const Gradebook *book, Error *error) {
    Roster *roster = job->roster;
    int kept = 0;
    for (int i = 0; i < roster->students.count; i++) {
        Student student = roster->students.items[i];
        const GradeRow *newer = gradebook_newer_row(book, &student);
        if (!newer) {
            roster->students.items[kept++] = student;
            continue;
        }

        Text note =
            text_format("warpglass: note: %.100s keeps the row of their later work, in '%.300s'\n",
                        newer->who.submission, newer->who.origin);
        job->listener.note(job->listener.self, note.s);
        free(student.files.items);
    }

    roster->students.count = kept;
    return kept > 0 ||
           error_set(error, ERROR_BAD_PATH, "all this work has been replaced by later work");
}

bool class_grade(const ClassJob *job, Class *class, Error *error) {
    *class = (Class){0};
    if (job->folder && !folder_open(&class->folder, job->folder, job->assignment, error))
        return false;
    if (!leave_out_replaced(job, &class->folder.book, error))
        return false;

    class->count = job->roster->students.count;
    class->marks = memory_alloc((size_t) class->count, sizeof(Marks));
    class->files = memory_alloc((size_t) class->count, sizeof(Text));
    naming_give(job->roster, &class->folder.book);

    if (!job->folder)
        return grade_all(job, class, error);
    bool is_graded = job->roster->is_class ? grade_all(job, class, error)
                                           : grade_for_gradescope(job, class, error);
    return is_graded && save_marks(job, class, error);
}

void class_free(Class *class) {
    for (int i = 0; i < class->count; i++)
        marks_free(&class->marks[i]);
    free(class->marks);
    free(class->files);
    folder_close(&class->folder);
}
