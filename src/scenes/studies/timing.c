#include "scenes/studies/timing.h"

#include "base/clock.h"
#include "scenes/scene.h"

// A key's frame may have to wait for one timed launch.
#define LONGEST_TIMED_SECONDS 0.012
#define MOST_TIMED_BYTES ((uint64_t)520 << 20)

Settings timing_settings(const Settings *settings) {
    Settings timed = timing_at(settings, 1);
    timed.kernel = timed.milliseconds = timed.bug = timed.inputs_only = 0;
    timed.values = VALUES_REAL;
    return timed;
}

Settings timing_at(const Settings *settings, int side) {
    Settings timed = *settings;
    timed.size = scene_size_of(scene_get(settings->scene), side);
    return timed;
}

// The first launch warms up, and is not among the `runs`.
static bool time_kernel(const Query *query, const Settings *settings, Run *run, int runs,
                        double *median, Error *error) {
    Plan plan = settings_plan(settings);
    run_reset(run, query->devices->gpu, &plan);
    if (!run_inputs(run, query->cancel, error))
        return false;
    Launch launch = run_launch(run, plan_main_index(&plan));
    double seconds[TIMED_RUNS + 1];
    for (int i = 0; i <= runs; i++) {
        if (cancel_poll(query->cancel))
            return error_set(error, ERROR_CANCELLED, "cancelled");
        if (!device_launch(run->device, &launch, &seconds[i], error))
            return false;
    }
    *median = clock_median(seconds + 1, runs);
    return true;
}

static bool time_kernels(const Query *query, bool is_lone, Run *run, int runs, Timing *timing,
                         double *slowest, Error *error) {
    Settings settings = timing_at(&query->settings, timing->side);
    *slowest = 0;
    for (int i = 0; scene_get(settings.scene)->kernels[i]; i++) {
        settings.kernel = i;
        bool is_wanted =
            is_lone ? i == query->settings.kernel : !settings_have_own_block(&settings);
        if (is_wanted && settings_check(&settings, error) &&
            !time_kernel(query, &settings, run, runs, &timing->seconds[i], error))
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

static bool time_growing(const Query *query, bool is_lone, Timing *timing, Error *error) {
    // Someone who is going through the tile widths will press the key again in a moment.
    for (int nap = 0; nap < 75 && !cancel_poll(query->cancel); nap++)
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    const Scene *scene = scene_get(query->settings.scene);
    Run run = {0};
    double slowest;
    bool timed = true;
    for (timing->side = scene->timed_sides[0]; can_grow(&query->settings, timing->side);
         timing->side *= 2) {
        timed = time_kernels(query, is_lone, &run, 1, timing, &slowest, error);
        if (!timed || slowest * (1 << scene->fewest_sides) > LONGEST_TIMED_SECONDS)
            break;
    }
    timed = timed && time_kernels(query, is_lone, &run, TIMED_RUNS, timing, &slowest, error);
    run_free(&run);
    return timed;
}

static bool time_all(const Query *query, void *answer, Error *error) {
    return time_growing(query, false, answer, error);
}

static bool time_one(const Query *query, void *answer, Error *error) {
    return time_growing(query, true, answer, error);
}

const QueryKind timing_query = {sizeof(Timing), time_all, .pace = QUERY_SLOW};
const QueryKind lone_timing_query = {sizeof(Timing), time_one, .pace = QUERY_SLOW};
