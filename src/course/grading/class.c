#include "course/grading/class.h"

#include "base/input.h"
#include "base/output.h"
#include "course/grading/feedback.h"
#include "course/grading/sandbox.h"
#include "sim/memory.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define BYTES_FOR_A_TRIAL ((uint64_t)1 << 30)
enum { REFERENCE = -1 };

typedef struct {
    int index; // of the submission, or REFERENCE
    Submission submission;
    uint64_t digest;
    Running running;
} Slot;

typedef struct {
    const ClassJob *job;
    Class *class;
    Sandbox sandbox;
    uint64_t digest; // of all that decides a mark, apart from the submission
    Trial reference;
    bool has_reference;
    int next, done;
    Error *error;
} Grader;

static uint64_t digest_of(const Archive *files, uint64_t digest) {
    for (const Embedded *file = files->files.items;
         file && file < files->files.items + files->files.count; file++)
        digest = XXH3_64bits_withSeed(file->bytes, embedded_size(file),
                                      XXH3_64bits_withSeed(file->name, strlen(file->name), digest));
    return digest;
}

static Path path_of(const Grader *grader, int index, const char *file) {
    return path_format("%s/%s/%s", grader->job->folder, grader->class->names.items[index], file);
}

// The marks are kept apart from what the student is sent, since they tell of the hidden cases.
static Path record_of(const Grader *grader, int index) {
    return path_format("%s/.progress/%s", grader->job->folder, grader->class->names.items[index]);
}

static bool find_earlier(Grader *grader, const Slot *slot) {
    if (!grader->job->folder ||
        access(path_of(grader, slot->index, "feedback.html").s, R_OK) != 0 ||
        access(path_of(grader, slot->index, "results.json").s, R_OK) != 0)
        return false;
    Packet packet = {0};
    packet.bytes = (uint8_t *)input_read(record_of(grader, slot->index).s, &packet.size);
    Transfer transfer = {.packet = &packet, .is_taking = true};
    uint64_t digest = 0;
    TRANSFER(&transfer, digest);
    Marks *marks = &grader->class->marks[slot->index];
    if (digest == slot->digest)
        marks_transfer(&transfer, marks);
    if (transfer.is_cut_short || marks->cases.count != grader->job->assignment->cases.count)
        marks_free(marks);
    free(packet.bytes);
    return marks->is_graded;
}

static bool write_results(Grader *grader, const Slot *slot, const Trial *trial) {
    const ClassJob *job = grader->job;
    Marks *marks = &grader->class->marks[slot->index];
    Feedback feedback = {.assignment = job->assignment,
                         .name = grader->class->names.items[slot->index],
                         .marks = marks};
    Path page = path_of(grader, slot->index, "feedback.html");
    Path results = path_of(grader, slot->index, "results.json");
    Path record = record_of(grader, slot->index);
    if (!marks->is_graded) { // what an earlier run wrote would pass for this one's
        unlink(page.s);
        unlink(results.s);
        return true;
    }
    output_make_folders(page.s);
    output_make_folders(record.s);
    Packet packet = {0};
    PACKET_PUT(&packet, slot->digest);
    marks_transfer(&(Transfer){.packet = &packet}, marks);
    const char *bytes = (const char *)packet.bytes;
    unlink(record.s);
    bool fine = job->write_page(page.s, feedback, &slot->submission.sources, trial,
                                &grader->reference, job->paths.count == 1, grader->error) &&
                feedback_write_json(results.s, feedback, grader->error) &&
                output_write_file(record.s, &(Embedded){.bytes = bytes, .end = bytes + packet.size},
                                  grader->error);
    free(packet.bytes);
    return fine;
}

static bool mark(Grader *grader, Slot *slot, const Trial *trial) {
    grader->class->marks[slot->index] =
        marks_give(grader->job->assignment, trial, &grader->reference);
    grader->done++;
    return !grader->job->folder || write_results(grader, slot, trial);
}

static bool has_outputs(const Assignment *assignment, const Trial *reference, int index) {
    Expected expected = marks_expected(assignment, reference, index);
    bool has_any = assignment->compared == COMPARE_COPIES
                       ? host_copies_output(&expected.copies, 0) != NULL
                       : embedded_size(&reference->runs.items[index].printed) > 0;
    host_copies_free(&expected.copies);
    return has_any;
}

// The reference is marked against itself. If it fails, the assignment is at fault.
static bool check_reference(Grader *grader) {
    const ClassJob *job = grader->job;
    const Assignment *assignment = job->assignment;
    const Trial *trial = &grader->reference;
    if (trial->fault.code)
        return error_set(grader->error, ERROR_UNSUPPORTED, "nothing is graded: %s",
                         trial->fault.message);
    Marks marks = marks_give(assignment, trial, trial);
    int failed = marks_first_failure(&marks);
    int empty = 0;
    while (failed < 0 && empty < marks.cases.count && has_outputs(assignment, trial, empty))
        empty++;
    if (failed >= 0) {
        const CaseMark *first = &marks.cases.items[failed];
        job->listener.note(job->listener.self, *marks.reason.s ? marks.log : first->findings);
        error_set(grader->error, ERROR_BAD_VALUE,
                  "%.150s:%d: the reference itself fails this case: %.*s", job->assignment_path,
                  assignment->cases.items[failed].line, (int)strcspn(first->failures, "\n"),
                  first->failures);
    } else if (empty < assignment->cases.count) {
        error_set(grader->error, ERROR_BAD_VALUE,
                  "%.200s:%d: in this case the reference %s, so there is nothing to compare",
                  job->assignment_path, assignment->cases.items[empty].line,
                  assignment->compared == COMPARE_COPIES ? "copies nothing to the host"
                                                         : "prints nothing");
    }
    marks_free(&marks);
    return grader->has_reference = !grader->error->code;
}

static bool start(Grader *grader, Slot *slot, Error *error) {
    TrialJob job = trial_job(grader->job->assignment, &slot->submission);
    job.captures = grader->job->folder && slot->index != REFERENCE;
    bool fine = sandbox_start(&grader->sandbox, job, &slot->running, error);
    trial_job_free(&job);
    return fine;
}

// Gives an empty slot the next submission. One that needs no trial is dealt with at once.
static bool fill(Grader *grader, Slot *slot) {
    const ClassJob *job = grader->job;
    submission_free(&slot->submission);
    slot->index = grader->next++;
    if (slot->index == REFERENCE) {
        slot->submission = submission_of_reference(job->assignment);
        return start(grader, slot, grader->error);
    }
    Trial trial = {0};
    bool is_read = submission_read(&slot->submission, job->paths.items[slot->index],
                                   job->assignment, &trial.fault);
    slot->digest = digest_of(&slot->submission.files, grader->digest);
    if (is_read && find_earlier(grader, slot)) {
        grader->class->kept++;
        grader->done++;
        return true;
    }
    trial.refusal = slot->submission.refusal;
    return (is_read && !*trial.refusal.s && start(grader, slot, &trial.fault)) ||
           mark(grader, slot, &trial);
}

// The first submissions run beside the reference, and wait for it to be marked.
static bool tend(Grader *grader, Slot *slot) {
    if (!slot->running.process)
        return grader->next == grader->job->paths.count || fill(grader, slot);
    if (slot->index == REFERENCE)
        return !sandbox_finish(&grader->sandbox, &slot->running, &grader->reference) ||
               check_reference(grader);
    Trial trial = {0};
    bool fine = !grader->has_reference ||
                !sandbox_finish(&grader->sandbox, &slot->running, &trial) ||
                mark(grader, slot, &trial);
    trial_free(&trial);
    return fine;
}

static int count_slots(void) {
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return (int)CLAMP(sim_memory_available() / BYTES_FOR_A_TRIAL, 1, (uint64_t)count);
}

static bool run_all(Grader *grader) {
    const ClassJob *job = grader->job;
    int count = count_slots();
    Slot *slots = memory_alloc((size_t)count, sizeof *slots);
    bool fine = true;
    for (int i = 0; fine && (grader->done < job->paths.count || !grader->has_reference);
         i = (i + 1) % count) {
        fine = tend(grader, &slots[i]);
        if (!job->listener.tell(job->listener.self, job->paths.count > 1 ? "grading" : NULL,
                                (double)grader->done / job->paths.count))
            fine = error_set(grader->error, ERROR_CANCELLED, "interrupted%s",
                             job->folder ? "; the same command goes on from here" : "");
    }
    job->listener.tell(job->listener.self, NULL, -1);
    for (int i = 0; i < count; i++) {
        sandbox_stop(&slots[i].running);
        submission_free(&slots[i].submission);
    }
    free(slots);
    return fine;
}

static bool open_sandbox(Grader *grader) {
    const ClassJob *job = grader->job;
    const Assignment *assignment = job->assignment;
    Words secrets = {0};
    Arena arena = {0};
    for (int i = 0; !assignment_is_exercise(assignment) && i < assignment->files.files.count; i++) {
        const char *name = assignment->files.files.items[i].name;
        words_add_copy(&secrets, &arena,
                       *name ? assignment_path(assignment, name).s : job->assignment_path);
    }
    for (int i = 0; i < job->paths.count; i++)
        WORDS_ADD(&secrets, job->paths.items[i]);
    WORDS_ADD(&secrets, job->folder);
    bool fine =
        sandbox_open(&grader->sandbox, job->has_sandbox, job->nvcc, &secrets, grader->error);
    Words programs = {.items = (const char *[]){"/proc/self/exe", grader->sandbox.nvcc.s},
                      .count = 2};
    grader->digest = digest_of(&assignment->files, input_stamp(&programs));
    free(secrets.items);
    arena_free(&arena);
    return fine;
}

static bool check_paths(const ClassJob *job, Error *error) {
    for (int i = 0; i < job->paths.count; i++)
        if (access(job->paths.items[i], F_OK) != 0)
            return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", job->paths.items[i],
                             strerror(errno));
    if (!job->folder)
        return true;
    Path table = path_format("%s/grades.csv", job->folder);
    output_make_folders(table.s);
    return output_check(table.s, error);
}

// Gradescope grades one submission at a time, and looks for its results in the folder itself.
static bool write_for_gradescope(const ClassJob *job, const Class *class, Error *error) {
    Path path = path_format("%s/results.json", job->folder);
    unlink(path.s);
    return job->paths.count > 1 || !class->marks->is_graded ||
           feedback_write_json(path.s,
                               (Feedback){.assignment = job->assignment,
                                          .name = *class->names.items,
                                          .marks = class->marks},
                               error);
}

bool class_grade(const ClassJob *job, Class *class, Error *error) {
    *class = (Class){.marks = memory_alloc((size_t)job->paths.count, sizeof(Marks))};
    class->names = submission_names(&job->paths, &class->arena);
    Grader grader = {.job = job, .class = class, .next = REFERENCE, .error = error};
    bool fine = check_paths(job, error) && open_sandbox(&grader) && run_all(&grader) &&
                (!job->folder || (class_write_tables(job, class, error) &&
                                  write_for_gradescope(job, class, error)));
    sandbox_close(&grader.sandbox);
    trial_free(&grader.reference);
    return fine;
}

void class_free(Class *class) {
    for (int i = 0; i < class->names.count; i++)
        marks_free(&class->marks[i]);
    free(class->marks);
    free(class->names.items);
    arena_free(&class->arena);
}
