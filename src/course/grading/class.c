// Each submission gets a *trial*: a process of its own, which compiles it and runs it on each case.
// The *reference*, the lecturer's solution, gets one like any other, and a submission is marked by
// comparing the two.
//
// There is a *slot* for each trial that the machine can run at once. One thread goes round the
// slots, marks the trials that have ended and starts new ones. The reference starts first. The
// first submissions run beside it, but cannot be marked until it has ended.
#include "course/grading/class.h"

#include "base/input.h"
#include "course/grading/results.h"
#include "course/grading/sandbox.h"
#include "sim/memory.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

// The machine gets no more slots than it has this much free memory for.
#define BYTES_FOR_A_TRIAL ((uint64_t)1 << 30)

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

// Adds the names and the bytes of some files to a digest.
static uint64_t digest_of(const Bundle *bundle, uint64_t digest) {
    for (int i = 0; i < bundle->files.count; i++) {
        const Embedded *file = &bundle->files.items[i];
        digest = XXH3_64bits_withSeed(file->name, strlen(file->name), digest);
        digest = XXH3_64bits_withSeed(file->bytes, embedded_size(file), digest);
    }
    return digest;
}

static Student student_in(const Grader *grader, const TrialSlot *slot) {
    return (Student){
        .name = grader->class->names.items[slot->index],
        .sources = &slot->submission.sources,
        .digest = slot->digest,
        .marks = &grader->class->marks[slot->index],
    };
}

// Marks the submission in a slot, and writes its results if the job has a folder for them.
static bool mark(Grader *grader, const TrialSlot *slot, const Trial *trial, Error *error) {
    const ClassJob *job = grader->job;
    Student student = student_in(grader, slot);
    *student.marks = marks_give(job->assignment, trial, &grader->reference);
    grader->done++;
    return !job->folder || results_write_student(job, &student, trial, &grader->reference, error);
}

// Says whether the reference gave anything in a case that a submission could be compared with.
static bool has_outputs(const Assignment *assignment, const Trial *reference, int index) {
    if (assignment->compared == COMPARE_PRINTED)
        return embedded_size(&reference->runs.items[index].printed) > 0;

    Expected expected = marks_expected(assignment, reference, index);
    bool has_any = host_copies_output(&expected.copies, 0) != NULL;
    host_copies_free(&expected.copies);
    return has_any;
}

static bool check_reference_has_outputs(const ClassJob *job, const Trial *reference, Error *error) {
    const Assignment *assignment = job->assignment;
    const char *lack =
        assignment->compared == COMPARE_COPIES ? "copies nothing to the host" : "prints nothing";
    for (int i = 0; i < assignment->cases.count; i++)
        if (!has_outputs(assignment, reference, i))
            return error_set(
                error, ERROR_BAD_VALUE,
                "%.200s:%d: in this case the reference %s, so there is nothing to compare",
                job->assignment_path, assignment->cases.items[i].line, lack);
    return true;
}

// Marks the reference against itself. If it fails a case, the lecturer is shown why.
static bool check_reference_passes(const ClassJob *job, const Trial *reference, Error *error) {
    Marks marks = marks_give(job->assignment, reference, reference);
    int failed = marks_first_failure(&marks);
    if (failed >= 0) {
        const CaseMark *first = &marks.cases.items[failed];
        job->listener.note(job->listener.self, *marks.reason.s ? marks.log : first->findings);
        error_set(error, ERROR_BAD_VALUE, "%.150s:%d: the reference itself fails this case: %.*s",
                  job->assignment_path, job->assignment->cases.items[failed].line,
                  (int)strcspn(first->failures, "\n"), first->failures);
    }
    marks_free(&marks);
    return failed < 0;
}

// Nothing is graded against a reference that is unsound, since the assignment is then at fault.
static bool check_reference(const ClassJob *job, const Trial *reference, Error *error) {
    if (reference->fault.code)
        return error_set(error, ERROR_UNSUPPORTED, "nothing is graded: %s",
                         reference->fault.message);
    return check_reference_passes(job, reference, error) &&
           check_reference_has_outputs(job, reference, error);
}

static bool start_trial(const Grader *grader, TrialSlot *slot, Error *error) {
    TrialJob job = trial_job(grader->job->assignment, &slot->submission);

    // A student's page of feedback shows captured launches, and only a job with a folder has pages.
    job.captures = grader->job->folder && slot->index != REFERENCE;
    bool is_started = sandbox_start(&grader->sandbox, job, &slot->running, error);
    trial_job_free(&job);
    return is_started;
}

// Reads a slot's submission and starts its trial. One that needs no trial, or that can't be given
// one, is dealt with at once. It needs none if an earlier run's marks still hold, or if it is
// *refused*, as for having no CUDA source. A refusal earns no points, whereas a `fault`, such as a
// file that cannot be read, leaves the work ungraded.
static bool take_up_submission(Grader *grader, TrialSlot *slot, Error *error) {
    const ClassJob *job = grader->job;
    const char *path = job->paths.items[slot->index];
    Trial untried = {0};
    if (!submission_read(&slot->submission, path, job->assignment, &untried.fault))
        return mark(grader, slot, &untried, error);

    slot->digest = digest_of(&slot->submission.files, grader->digest);
    Student student = student_in(grader, slot);
    if (job->folder && results_recall_marks(job, &student)) {
        grader->class->kept++;
        grader->done++;
        return true;
    }

    untried.refusal = slot->submission.refusal;
    if (*untried.refusal.s || !start_trial(grader, slot, &untried.fault))
        return mark(grader, slot, &untried, error);
    return true;
}

// Gives an idle slot the next submission, if there is one.
static bool fill_slot(Grader *grader, TrialSlot *slot, Error *error) {
    if (grader->next == grader->job->paths.count)
        return true;

    submission_free(&slot->submission);
    slot->index = grader->next++;
    if (slot->index != REFERENCE)
        return take_up_submission(grader, slot, error);

    slot->submission = submission_of_reference(grader->job->assignment);
    return start_trial(grader, slot, error);
}

// Takes the reference's trial from its slot, if that has ended.
static bool collect_reference(Grader *grader, TrialSlot *slot, Error *error) {
    if (!sandbox_finish(&grader->sandbox, &slot->running, &grader->reference))
        return true;

    grader->has_reference = check_reference(grader->job, &grader->reference, error);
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
    const char *doing = job->paths.count > 1 ? "grading" : NULL;
    if (job->listener.tell(job->listener.self, doing, (double)grader->done / job->paths.count))
        return true;
    return error_set(error, ERROR_CANCELLED, "interrupted%s",
                     job->folder ? "; the same command goes on from here" : "");
}

static int count_slots(void) {
    cpu_set_t cores;
    int core_count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return (int)CLAMP(sim_memory_available() / BYTES_FOR_A_TRIAL, 1, (uint64_t)core_count);
}

static bool is_all_graded(const Grader *grader) {
    return grader->has_reference && grader->done == grader->job->paths.count;
}

static bool run_trials(Grader *grader, Error *error) {
    int slot_count = count_slots();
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
    bool is_open = sandbox_open(sandbox, job->has_sandbox, job->nvcc, &secrets, error);
    free(secrets.items);
    arena_free(&arena);
    return is_open;
}

// Returns a digest that changes with the assignment, with warpglass and with nvcc.
static uint64_t digest_of_setting(const Assignment *assignment, const char *nvcc) {
    const char *tools[] = {"/proc/self/exe", nvcc};
    uint64_t of_tools = input_stamp(&(Words){.items = tools, .count = COUNT_OF(tools)});
    return digest_of(&assignment->files, of_tools);
}

// Finds a mistyped path now, and not after minutes of grading.
static bool check_paths(const ClassJob *job, Error *error) {
    for (int i = 0; i < job->paths.count; i++)
        if (access(job->paths.items[i], F_OK) != 0)
            return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", job->paths.items[i],
                             strerror(errno));
    return !job->folder || results_prepare_folder(job, error);
}

static bool grade_all(Grader *grader, Error *error) {
    const ClassJob *job = grader->job;
    if (!check_paths(job, error) || !open_sandbox(job, &grader->sandbox, error))
        return false;

    grader->digest = digest_of_setting(job->assignment, grader->sandbox.nvcc.s);
    if (!run_trials(grader, error))
        return false;
    return !job->folder || results_write_class(job, grader->class, error);
}

bool class_grade(const ClassJob *job, Class *class, Error *error) {
    *class = (Class){.marks = memory_alloc((size_t)job->paths.count, sizeof(Marks))};
    class->names = submission_names(&job->paths, &class->arena);

    Grader grader = {.job = job, .class = class, .next = REFERENCE};
    bool is_graded = grade_all(&grader, error);
    sandbox_close(&grader.sandbox);
    trial_free(&grader.reference);
    return is_graded;
}

void class_free(Class *class) {
    for (int i = 0; i < class->names.count; i++)
        marks_free(&class->marks[i]);
    free(class->marks);
    free(class->names.items);
    arena_free(&class->arena);
}
