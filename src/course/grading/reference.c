// The *reference* is the lecturer's solution, and its *trial* is the record of its build and its
// runs. Every mark is a comparison with that trial, so it is checked before anyone is marked.
#include "course/grading/reference.h"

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
bool reference_check(const ClassJob *job, const Trial *reference, Error *error) {
    if (reference->fault.code)
        return error_set(error, ERROR_UNSUPPORTED, "nothing is graded: %s",
                         reference->fault.message);
    return check_reference_passes(job, reference, error) &&
           check_reference_has_outputs(job, reference, error);
}
