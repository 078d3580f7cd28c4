// A program that answers an assignment is built with the assignment's harness and flags, and its
// capture also holds what the reference gave. For any other program, the jobs add nothing.
#include "course/captures.h"

#include "course/assignments/case_jobs.h"
#include "programs/recorded/recorded.h"
#include "programs/toolchain/capturing.h"

Capture *course_capture(const CaptureJob *job, Error *error) {
    if (recorded_has(job->spec->args))
        return recorded_capture(job, error);

    ProgramJobs jobs;
    Build build = {0};
    Expected expected = {0};
    Capture *capture = NULL;
    if (jobs_open(&jobs, job->spec, job->listener, error) &&
        build_program(&jobs.building, &build, error) &&
        jobs_find_expected(&jobs, &expected, error)) {
        jobs.running.build = &build;
        capture = program_capture_built(job, &jobs.running, &expected, error);
    }

    host_copies_free(&expected.copies);
    build_free(&build);
    jobs_close(&jobs);
    return capture;
}
