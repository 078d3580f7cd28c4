#include "scenes/studies/timing.h"

#include "base/clock.h"
#include "scenes/scene.h"

// A key's frame may have to wait for one timed launch.
#define LONGEST_TIMED_SECONDS 0.012
#define MOST_TIMED_BYTES ((uint64_t)520 << 20)

Settings timing_settings(const Settings *settings) {
    Settings timed = timing_at(settings, 1);
    timed.kernel = timed.milliseconds = timed.fault = timed.skips_subject = 0;
    timed.values = VALUES_REAL;
    return timed;
}

Settings timing_at(const Settings *settings, int side) {
    Settings timed = *settings;
    timed.size = scene_size_of(scene_get(settings->scene), side);
    return timed;
}

// The first launch warms up, and is not among the `runs`.
static bool time_kernel(const Question *question, const Settings *settings, Run *run, int runs,
                        double *median, Error *error) {
    Plan plan = settings_plan(settings);
    run_reset(run, question->devices->gpu, &plan);
    if (!run_inputs(run, question->cancel, error))
        return false;
    Launch launch = run_launch(run, plan_subject_index(&plan));
    double seconds[TIMED_RUNS + 1];
    for (int i = 0; i <= runs; i++) {
        if (atomic_load(question->cancel))
            return error_set(error, ERROR_CANCELLED, "cancelled");
        if (!device_launch(run->device, &launch, &seconds[i], error))
            return false;
    }
    *median = clock_median(seconds + 1, runs);
    return true;
}

static bool time_kernels(const Question *question, bool is_lone, Run *run, int runs, Timing *timing,
                         double *slowest, Error *error) {
    Settings settings = timing_at(&question->settings, timing->side);
    *slowest = 0;
    for (int i = 0; scene_get(settings.scene)->kernels[i]; i++) {
        settings.kernel = i;
        bool is_wanted =
            is_lone ? i == question->settings.kernel : !settings_have_own_block(&settings);
        if (is_wanted && settings_check(&settings, error) &&
            !time_kernel(question, &settings, run, runs, &timing->seconds[i], error))
            return false;
        *slowest = MAX(*slowest, timing->seconds[i]);
    }
    return true;
}

static bool can_grow(const Settings *settings, int side) {
    Settings larger = timing_at(settings, 2 * side);
    if (side >= scene_get(settings->scene)->timed_sides[1] || !settings_check(&larger, &(Error){0}))
        return false;
    Plan plan = settings_plan(&larger);
    return plan_bytes(&plan) <= MOST_TIMED_BYTES;
}

static bool time_growing(const Question *question, bool is_lone, Timing *timing, Error *error) {
    // Someone who is going through the tile widths will press the key again in a moment.
    for (int nap = 0; nap < 75 && !atomic_load(question->cancel); nap++)
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    const Scene *scene = scene_get(question->settings.scene);
    Run run = {0};
    double slowest;
    bool timed = true;
    for (timing->side = scene->timed_sides[0]; can_grow(&question->settings, timing->side);
         timing->side *= 2) {
        timed = time_kernels(question, is_lone, &run, 1, timing, &slowest, error);
        if (!timed || slowest * (1 << scene->fewest_sides) > LONGEST_TIMED_SECONDS)
            break;
    }
    timed = timed && time_kernels(question, is_lone, &run, TIMED_RUNS, timing, &slowest, error);
    run_free(&run);
    return timed;
}

static bool time_all(const Question *question, void *answer, Error *error) {
    return time_growing(question, false, answer, error);
}

static bool time_one(const Question *question, void *answer, Error *error) {
    return time_growing(question, true, answer, error);
}

const StudyKind timing_study = {sizeof(Timing), time_all, .pace = STUDY_SLOW};
const StudyKind lone_timing_study = {sizeof(Timing), time_one, .pace = STUDY_SLOW};
