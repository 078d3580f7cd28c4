// `warpglass grade` marks submissions. With one submission it speaks to the student, and prints the
// feedback. With several it speaks to the lecturer, and prints a mark for each.
#include "course/grading/class.h"
#include "course/grading/feedback.h"
#include "frontends/cli/invocation.h"
#include "frontends/cli/progress.h"
#include "frontends/web/feedback_page.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { FIRST_SUBMISSION = 2 }; // among the operands, after `grade` and the assignment

static bool is_folder(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

// Prints the feedback on a lone submission, and fails unless it has full marks.
static bool print_feedback(const ClassJob *job, const Class *class, Error *error) {
    const char *name = class->names.items[0];
    const Marks *marks = &class->marks[0];
    if (!marks->is_graded)
        return error_set(error, ERROR_UNSUPPORTED, "%.100s is not graded: %s", name,
                         marks->reason.s);

    feedback_print(stdout, (Feedback){.assignment = job->assignment, .name = name, .marks = marks});
    bool was_not_built = *marks->reason.s != '\0';
    if (was_not_built && is_folder(job->paths.items[0]))
        fputs("warpglass: note: a folder is one submission. For a class, write FOLDER/*\n", stderr);

    if (marks_total(job->assignment, marks) < assignment_points(job->assignment))
        return command_fail_silently(error, ERROR_FAULT);
    return true;
}

// Prints why each submission that has no mark lacks one. Returns how many those are.
static int print_ungraded(const Class *class) {
    int count = 0;
    for (int i = 0; i < class->names.count; i++) {
        if (class->marks[i].is_graded)
            continue;
        if (count == 0)
            putchar('\n');
        printf("%s is not graded: %s\n", class->names.items[i], class->marks[i].reason.s);
        count++;
    }
    return count;
}

// Prints the marks of a class, and fails if any submission could not be graded.
static bool print_marks(const ClassJob *job, const Class *class, Error *error) {
    for (int i = 0; i < class->names.count; i++)
        if (class->marks[i].is_graded)
            printf("%6g  %s\n", marks_total(job->assignment, &class->marks[i]),
                   class->names.items[i]);
    int ungraded = print_ungraded(class);

    printf("\n%s graded, out of %g points",
           text_plural((uint64_t)(class->names.count - ungraded), "submission").s,
           assignment_points(job->assignment));
    if (class->kept)
        printf("; %d unchanged since the last run", class->kept);
    printf(". The results are in %s.\n", job->folder);

    if (ungraded == 0)
        return true;
    return error_set(error, ERROR_UNSUPPORTED,
                     "%s could not be graded, and %s no mark. The same command tries only %s again",
                     text_plural((uint64_t)ungraded, "submission").s,
                     ungraded == 1 ? "has" : "have", ungraded == 1 ? "that one" : "those");
}

static bool grade_and_print(const Invocation *invocation, const Assignment *assignment,
                            Words submissions, Error *error) {
    // The results of a class are always kept, and those of one submission only with -o.
    bool is_class = submissions.count > 1;
    Path usual_folder = path_format("%s-grades", assignment->name);
    const char *folder = invocation->request.result.output;
    if (!folder && is_class)
        folder = usual_folder.s;

    const RunOptions *run = &invocation->request.run;
    Progress progress = progress_start();
    ClassJob job = {
        .assignment = assignment,
        .assignment_path = invocation->operand,
        .paths = submissions,
        .folder = folder,
        .sandbox =
            {
                .is_waived = run->has_no_sandbox,
                .is_own_work = !is_class && assignment_is_exercise(assignment),
                .nvcc = *run->program.nvcc.s ? run->program.nvcc.s : NULL,
                .listener = progress_listener(&progress),
            },
        .write_page = feedback_write_page,
        .listener = progress_listener(&progress),
    };

    Class class = {0};
    bool fine = class_grade(&job, &class, error);
    if (fine)
        fine = is_class ? print_marks(&job, &class, error) : print_feedback(&job, &class, error);
    fflush(stdout);
    class_free(&class);
    return fine;
}

bool command_grade(const Invocation *invocation, Error *error) {
    const Words *operands = &invocation->arguments->operands;
    if (operands->count <= FIRST_SUBMISSION)
        return error_set(
            error, ERROR_BAD_VALUE,
            "grade needs an exercise or an assignment, and then the submissions, as in "
            "`warpglass grade map map.cu`");
    Words submissions = {
        .items = operands->items + FIRST_SUBMISSION,
        .count = operands->count - FIRST_SUBMISSION,
    };

    // Neither Ctrl-C nor a trial that dies may end us before the sandboxes are cleared away.
    progress_hold_interruptions();
    signal(SIGPIPE, SIG_IGN);

    Assignment assignment;
    bool fine = assignment_load(&assignment, invocation->operand, error) &&
                grade_and_print(invocation, &assignment, submissions, error);
    assignment_free(&assignment);
    return fine;
}
