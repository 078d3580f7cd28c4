// warpglass exercise and warpglass grade.
#include "base/output.h"
#include "course/grading/class.h"
#include "course/grading/feedback.h"
#include "frontends/cli/commands.h"
#include "frontends/cli/progress.h"
#include "frontends/web/feedback_page.h"
#include "programs/report/json.h"
#include "ui/options/arguments.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool list_exercises(bool as_json, Error *error) {
    json_t *list = json_array();
    bool fine = true;
    for (const char *const *name = exercise_names; fine && *name; name++) {
        Assignment assignment;
        fine = assignment_load(&assignment, *name, error);
        if (fine && !as_json)
            printf("%-13s %s\n", *name, assignment.title);
        json_array_append_new(list,
                              json_pack("{ss ss?}", "name", *name, "title", assignment.title));
        assignment_free(&assignment);
    }
    if (as_json)
        report_print_json(stdout, json_pack("{si sO}", "format", REPORT_FORMAT, "exercises", list));
    else
        puts("\nStart one with: warpglass exercise NAME");
    json_decref(list);
    return fine;
}

static bool write_starter(const Assignment *assignment, Error *error) {
    Path path = path_format("%s.cu", assignment->name);
    if (lstat(path.s, &(struct stat){0}) == 0)
        return error_set(
            error, ERROR_BAD_PATH,
            "%.300s is here already, and is left as it is: to start again, move it away", path.s);
    char *text = assignment_starter(assignment, error);
    bool fine = text && output_write_file(
                            path.s, &(Embedded){.bytes = text, .end = text + strlen(text)}, error);
    free(text);
    if (fine && assignment_is_exercise(assignment))
        printf("Wrote %s. Fill its gap, and then:\n\n    warpglass grade %s %s\n    warpglass %s\n",
               path.s, assignment->name, path.s, path.s);
    else if (fine)
        printf("Wrote %s, for students to start from.\n", path.s);
    return fine;
}

bool command_exercise(const Request *request, Error *error) {
    if (!request->operand)
        return list_exercises(request->json, error);
    if (request->json)
        return error_set(error, ERROR_NOT_APPLICABLE, "--json is for the list: leave the name out");
    Assignment assignment;
    bool fine =
        assignment_load(&assignment, request->operand, error) && write_starter(&assignment, error);
    assignment_free(&assignment);
    return fine;
}

static bool tell_of_one(const ClassJob *job, const Class *class, Error *error) {
    const Marks *marks = class->marks;
    if (!marks->is_graded)
        return error_set(error, ERROR_UNSUPPORTED, "%.100s is not graded: %s", *class->names.items,
                         marks->reason.s);
    feedback_print(
        stdout,
        (Feedback){.assignment = job->assignment, .name = *class->names.items, .marks = marks});
    struct stat about;
    if (*marks->reason.s && stat(*job->paths.items, &about) == 0 && S_ISDIR(about.st_mode))
        fputs("warpglass: note: a folder is one submission. For a class, write FOLDER/*\n", stderr);
    return marks_total(job->assignment, marks) >= assignment_points(job->assignment) ||
           error_set(error, ERROR_FAULT, "%s", "");
}

static bool tell_of_class(const ClassJob *job, const Class *class, Error *error) {
    int missing = 0;
    for (int i = 0; i < class->names.count; i++)
        if (class->marks[i].is_graded)
            printf("%6g  %s\n", marks_total(job->assignment, &class->marks[i]),
                   class->names.items[i]);
    for (int i = 0; i < class->names.count; i++)
        if (!class->marks[i].is_graded && ++missing)
            printf("%s%s is not graded: %s\n", missing == 1 ? "\n" : "", class->names.items[i],
                   class->marks[i].reason.s);
    printf("\n%s graded, out of %g points%s. The results are in %s.\n",
           text_plural((uint64_t)(class->names.count - missing), "submission").s,
           assignment_points(job->assignment),
           class->kept ? text_format("; %d unchanged since the last run", class->kept).s : "",
           job->folder);
    return !missing ||
           error_set(error, ERROR_UNSUPPORTED,
                     "%s could not be graded, and %s no mark. The same command tries only %s again",
                     text_plural((uint64_t)missing, "submission").s, missing == 1 ? "has" : "have",
                     missing == 1 ? "that one" : "those");
}

bool command_grade(const Request *request, Error *error) {
    const Words *operands = &request->arguments->operands;
    if (operands->count < 3)
        return error_set(
            error, ERROR_BAD_VALUE,
            "grade needs an exercise or an assignment, and then the submissions, as in "
            "`warpglass grade map map.cu`");
    progress_hold_interruptions(true);
    signal(SIGPIPE, SIG_IGN);
    Progress progress = progress_start();
    Assignment assignment;
    ClassJob job = {
        .assignment = &assignment,
        .assignment_path = request->operand,
        .paths = {.items = operands->items + 2, .count = operands->count - 2},
        .folder = request->output,
        .nvcc = *request->program.nvcc.s ? request->program.nvcc.s : NULL,
        .has_sandbox = !request->has_no_sandbox,
        .write_page = feedback_write_page,
        .listener = progress_listener(&progress),
    };
    bool fine = assignment_load(&assignment, request->operand, error);
    Path usual = path_format("%s-grades", fine ? assignment.name : "");
    if (!job.folder && job.paths.count > 1)
        job.folder = usual.s;
    Class class = {0};
    fine = fine && class_grade(&job, &class, error) &&
           (job.paths.count == 1 ? tell_of_one : tell_of_class)(&job, &class, error);
    fflush(stdout);
    class_free(&class);
    assignment_free(&assignment);
    return fine;
}
