#include "scenes/studies/timing.h"

#include "base/clock.h"
#include "scenes/scene.h"

enum { FIRST_TIMED_SIDE = 128, LAST_TIMED_SIDE = 2048 };

// A key's frame may have to wait for one timed launch.
#define LONGEST_TIMED_SECONDS 0.012

Settings timing_settings(const Settings *settings) {
    return (Settings){settings->scene, .block = settings->block, .values = VALUES_REAL};
}

// The first launch warms up, and is not among the `runs`.
static bool time_kernel(const Question *question, const Settings *settings, Run *run, int runs,
                        double *median, Error *error) {
    Plan plan = settings_plan(settings);
    run_reset(run, question->devices->gpu, &plan);
    if (!run_inputs(run, question->cancel, error))
        return false;
    Launch launch = run_launch(run, plan.launch_count - 1);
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

static bool time_kernels(const Question *question, Run *run, int runs, Timing *timing,
                         double *slowest, Error *error) {
    Settings settings = question->settings;
    settings.size = (Dim3){timing->side, timing->side, timing->side};
    *slowest = 0;
    for (int i = 0; scene_get(settings.scene)->kernels[i]; i++) {
        settings.kernel = i;
        if (settings_check(&settings, error) &&
            !time_kernel(question, &settings, run, runs, &timing->seconds[i], error))
            return false;
        *slowest = MAX(*slowest, timing->seconds[i]);
    }
    return true;
}

static bool time_all(const Question *question, void *answer, Error *error) {
    // Someone who is going through the tile widths will press the key again in a moment.
    for (int nap = 0; nap < 75 && !atomic_load(question->cancel); nap++)
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    Timing *timing = answer;
    Run run = {0};
    double slowest;
    bool timed = true;
    // Doubling the side is eight times the work.
    for (timing->side = FIRST_TIMED_SIDE; timing->side < LAST_TIMED_SIDE; timing->side *= 2) {
        timed = time_kernels(question, &run, 1, timing, &slowest, error);
        if (!timed || 8 * slowest > LONGEST_TIMED_SECONDS)
            break;
    }
    timed = timed && time_kernels(question, &run, TIMED_RUNS, timing, &slowest, error);
    run_free(&run);
    return timed;
}

const StudyKind timing_study = {sizeof(Timing), time_all, .pace = STUDY_SLOW};
