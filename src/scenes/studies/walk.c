#include "scenes/studies/walk.h"

#include "base/clock.h"
#include "scenes/scene.h"

#include <stdlib.h>

typedef struct {
    Run run;
    void *host[PLAN_MOST_BUFFERS];
    const atomic_bool *cancel;
    Error *error;
} Walker;

static bool is_input(const Run *run, int buffer) {
    return run->plan.buffers[buffer].writer < plan_subject_index(&run->plan);
}

static bool copy(Walker *walker, bool inputs, bool to_host) {
    Run *run = &walker->run;
    for (int i = 0; i < run->plan.buffer_count; i++)
        if (is_input(run, i) == inputs &&
            !(to_host ? device_download(run->device, walker->host[i], run->buffers[i],
                                        run->sizes[i], walker->error)
                      : device_upload(run->device, run->buffers[i], walker->host[i], run->sizes[i],
                                      walker->error)))
            return false;
    return true;
}

static bool do_stage(Walker *walker, int stage) {
    switch (stage) {
    case HOST_ALLOCATE: return run_allocate(&walker->run, walker->error);
    case HOST_COPY_IN: return copy(walker, true, false);
    case HOST_LAUNCH: return run_subject(&walker->run, walker->cancel, walker->error);
    case HOST_COPY_OUT: return copy(walker, false, true);
    default: run_free(&walker->run); return true;
    }
}

static bool look(Walker *walker, int stage, WalkStage *seen) {
    const Run *run = &walker->run;
    for (int i = 0; i < run->plan.buffer_count; i++) {
        size_t bytes = MIN(plan_buffer_bytes(&run->plan.buffers[i]), sizeof(float[WALK_VALUES]));
        seen->host[i].state = is_input(run, i) || stage >= HOST_COPY_OUT ? ARRAY_SET : ARRAY_UNSET;
        memcpy(seen->host[i].values, walker->host[i], bytes);
        seen->device[i].state = !run->buffers[i] ? ARRAY_ABSENT
                                : stage >= (is_input(run, i) ? HOST_COPY_IN : HOST_LAUNCH)
                                    ? ARRAY_SET
                                    : ARRAY_UNSET;
        if (seen->device[i].state == ARRAY_SET &&
            !device_download(run->device, seen->device[i].values, run->buffers[i], bytes,
                             walker->error))
            return false;
    }
    return true;
}

static bool walk_through(const Question *question, int rounds, Walk *walk, Error *error) {
    Plan plan = settings_plan(&question->settings);
    Walker walker = {.cancel = question->cancel, error};
    run_reset(&walker.run, devices_best(question->devices), &plan);
    bool fine = true;
    for (int i = 0; fine && i < plan.buffer_count; i++)
        fine = (walker.host[i] = calloc(plan_buffer_bytes(&plan.buffers[i]), 1)) ||
               error_set(error, ERROR_NO_MEMORY, "there is no memory for the host's arrays");
    // The host's inputs are made by the scene's own kernels, beforehand.
    fine = fine && run_inputs(&walker.run, question->cancel, error) && copy(&walker, true, true);
    for (int turn = 0; fine && turn < rounds * HOST_STAGES; turn++) {
        int stage = turn % HOST_STAGES;
        double start = clock_seconds();
        fine = do_stage(&walker, stage);
        walk->stages[stage].seconds = clock_seconds() - start;
        fine = fine && look(&walker, stage, &walk->stages[stage]);
    }
    run_free(&walker.run);
    for (int i = 0; i < plan.buffer_count; i++)
        free(walker.host[i]);
    return fine;
}

static bool find_walk(const Question *question, void *answer, Error *error) {
    return walk_through(question, 1, answer, error);
}

static bool time_walk(const Question *question, void *answer, Error *error) {
    return walk_through(question, 2, answer, error);
}

const StudyKind walk_study = {sizeof(Walk), find_walk, .pace = STUDY_URGENT};
const StudyKind timed_walk_study = {sizeof(Walk), time_walk, .pace = STUDY_SLOW};
