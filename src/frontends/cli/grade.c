// `warpglass grade` marks submissions. With one submission it speaks to the student, and prints the
// feedback. With several it speaks to the lecturer, and prints a mark for each.
#include "course/grading/class.h"
#include "course/grading/feedback.h"
#include "course/grading/tables.h"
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

static const Identity *identity_of(const ClassJob *job, int index) {
    return &job->roster->students.items[index].who;
}

// Prints the feedback on a lone submission, and fails unless it has full marks.
static bool print_feedback(const ClassJob *job, const Class *class, Error *error) {
    const char *name = identity_name(identity_of(job, 0));
    const Marks *marks = &class->marks[0];
    if (!marks->is_graded) {
        bool may_be_class = is_folder(job->paths.items[0]) && strchr(marks->reason.s, '/');
        if (may_be_class)
            fputs("warpglass: note: a folder is one submission. For a class, write FOLDER/*\n",
                  stderr);
        return error_set(error, ERROR_UNSUPPORTED, "%.100s is not graded: %s", name,
                         marks->reason.s);
    }

    feedback_print(stdout, (Feedback){.assignment = job->assignment, .name = name, .marks = marks});
    if (marks_total(job->assignment, marks) < assignment_points(job->assignment))
        return command_fail_silently(error, ERROR_FAULT);
    return true;
}

// Prints why each submission that has no mark lacks one. Returns how many those are.
static int print_ungraded(const ClassJob *job, const Class *class) {
    int count = 0;
    for (int i = 0; i < class->count; i++) {
        if (class->marks[i].is_graded)
            continue;
        if (count == 0)
            putchar('\n');
        printf("%s is not graded: %s\n", identity_of(job, i)->submission, class->marks[i].reason.s);
        count++;
    }
    return count;
}

// Prints the marks of a class, and fails if any submission could not be graded.
static bool print_marks(const ClassJob *job, const Class *class, Error *error) {
    for (int i = 0; i < class->count; i++) {
        const Identity *who = identity_of(job, i);
        if (class->marks[i].is_graded)
            printf("%6g  %s%s\n", marks_total(job->assignment, &class->marks[i]), who->submission,
                   who->is_late ? "  (late)" : "");
    }
    int ungraded = print_ungraded(job, class);

    printf("\n%s graded, out of %g points",
           text_plural((uint64_t)(class->count - ungraded), "submission").s,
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

// Says how many of the folder's rows are from earlier runs, and whether any should be marked again.
static void print_earlier_rows(const Class *class) {
    const GradesFolder *folder = &class->folder;
    int earlier = folder->book.rows.count - class->count;
    if (earlier <= 0)
        return;

    int stale = 0;
    for (int i = 0; i < folder->book.rows.count; i++)
        stale += grade_row_is_stale(&folder->book.rows.items[i], folder->assignment_digest);
    fprintf(stderr, "warpglass: note: %s also keeps %s from earlier runs", folder->path,
            text_plural((uint64_t)earlier, "row").s);
    if (stale)
        fprintf(stderr, ". Grade again the %d marked before the assignment changed", stale);
    fputs("\n", stderr);
}

// Names the students who have a mark that the file for Canvas or Moodle lacks.
static void print_not_imported(const GradesFolder *folder) {
    ClassTable table = {.assignment = folder->assignment, .book = &folder->book};
    for (int i = 0; i < folder->book.rows.count; i++) {
        const GradeRow *row = &folder->book.rows.items[i];
        const char *obstacle =
            row->who.system && row->is_graded ? tables_import_obstacle(&table, row) : NULL;
        if (obstacle)
            fprintf(stderr, "warpglass: note: enter the mark of %s by hand, since %s\n",
                    row->who.submission, obstacle);
    }
}

static bool grade_and_print(const ClassJob *job, Error *error) {
    Class class = {0};
    bool fine = class_grade(job, &class, error);
    if (fine) {
        fine = job->roster->is_class ? print_marks(job, &class, error)
                                     : print_feedback(job, &class, error);
        fflush(stdout);
        print_earlier_rows(&class);
        print_not_imported(&class.folder);
    }
    class_free(&class);
    return fine;
}

static bool read_and_grade(const Invocation *invocation, const Assignment *assignment, Words paths,
                           Error *error) {
    Path usual_folder = path_format("%s-grades", assignment->name);
    const char *given_folder = invocation->request.result.output;
    const char *folder = given_folder ? given_folder : usual_folder.s;
    Roster roster;
    bool is_read = roster_read(&roster, &paths, folder, error);

    const RunOptions *run = &invocation->request.run;
    Progress progress = progress_start();
    SandboxOptions sandbox = {
        .is_waived = run->has_no_sandbox,
        .is_own_work = !roster.is_class && assignment_is_exercise(assignment),
        .nvcc = *run->program.nvcc.s ? run->program.nvcc.s : NULL,
        .listener = progress_listener(&progress),
    };
    ClassJob job = {
        .assignment = assignment,
        .assignment_path = invocation->operand,
        .paths = paths,
        .roster = &roster,
        // The results of a class are always kept, and those of one submission only with -o.
        .folder = roster.is_class ? folder : given_folder,
        .sandbox = sandbox,
        .write_page = feedback_write_page,
        .listener = progress_listener(&progress),
    };

    bool fine = is_read && grade_and_print(&job, error);
    roster_free(&roster);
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
                read_and_grade(invocation, &assignment, submissions, error);
    assignment_free(&assignment);
    return fine;
}
