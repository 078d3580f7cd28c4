// `warpglass exercise` lists the exercises, or writes the file that a student starts from, or an
// autograder for Gradescope.
#include "base/output.h"
#include "course/assignments/assignment.h"
#include "course/grading/autograder.h"
#include "frontends/cli/invocation.h"
#include "programs/report/json.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

static bool list_exercises(bool as_json, Error *error) {
    json_t *list = json_array();
    bool fine = true;
    for (int i = 0; fine && exercise_names[i]; i++) {
        const char *name = exercise_names[i];
        Assignment assignment;
        fine = assignment_load(&assignment, name, error);
        if (fine && !as_json)
            printf("%-13s %s\n", name, assignment.title);
        json_array_append_new(list, json_pack("{ss ss?}", "name", name, "title", assignment.title));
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
    struct stat about;
    if (lstat(path.s, &about) == 0)
        return error_set(
            error, ERROR_BAD_PATH,
            "%.300s is here already, and is left as it is: to start again, move it away", path.s);

    char *text = assignment_starter(assignment, error);
    if (!text)
        return false;
    Embedded file = {.bytes = text, .end = text + strlen(text)};
    bool is_written = output_write_file(path.s, &file, error);
    free(text);
    if (!is_written)
        return false;

    if (assignment_is_exercise(assignment))
        printf("Wrote %s. Fill its gap, and then:\n\n    warpglass grade %s %s\n    warpglass %s\n",
               path.s, assignment->name, path.s, path.s);
    else
        printf("Wrote %s, for students to start from.\n", path.s);
    return true;
}

static bool write_autograder(const Assignment *assignment, const char *path, Error *error) {
    // The ending keeps a slip of the hand from replacing the assignment or its reference.
    const char *ending = strrchr(path, '.');
    if (!ending || strcasecmp(ending, ".zip") != 0)
        return error_set(error, ERROR_BAD_VALUE,
                         "--gradescope needs a name that ends in .zip, and not '%.300s'", path);
    if (!autograder_write(assignment, path, error))
        return false;

    printf("Wrote %s. Upload it on Gradescope, under Configure Autograder.\n"
           "It holds the reference, so keep it from students.\n",
           path);
    return true;
}

bool command_exercise(const Invocation *invocation, Error *error) {
    bool as_json = invocation->request.result.json;
    const char *autograder = invocation->request.result.autograder;
    if (!invocation->operand && autograder)
        return error_set(error, ERROR_BAD_VALUE,
                         "--gradescope needs an exercise or an assignment, as in `warpglass "
                         "exercise hw1.assignment --gradescope autograder.zip`");
    if (!invocation->operand)
        return list_exercises(as_json, error);
    if (as_json)
        return error_set(error, ERROR_NOT_APPLICABLE, "--json is for the list: leave the name out");

    Assignment assignment;
    bool fine = assignment_load(&assignment, invocation->operand, error);
    if (fine)
        fine = autograder ? write_autograder(&assignment, autograder, error)
                          : write_starter(&assignment, error);
    assignment_free(&assignment);
    return fine;
}
