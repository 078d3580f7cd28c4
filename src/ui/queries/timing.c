#include "ui/queries/timing.h"

#include "base/clock.h"
#include "ui/queries/speed.h"
#include "ui/settings/scene.h"

// The frame after a key press may have to wait for one timed launch, so those must be short.
#define LONGEST_TIMED_SECONDS 0.012
#define MOST_TIMED_BYTES ((uint64_t)520 << 20)

Settings timing_settings(const Settings *settings) {
    Settings timed = timing_at(settings, 1);
    timed.kernel = timed.milliseconds = timed.bug = 0;
    timed.inputs_only = false;
    timed.values = VALUES_REAL;
    return timed;
}

Settings timing_at(const Settings *settings, int side) {
    Settings timed = *settings;
    timed.size = scene_size_of(settings->scene, side);
    timed.block.x = MAX(timed.block.x, settings->scene->fewest_timed_threads);
    return timed;
}

static bool time_kernels(const Query *query, bool is_lone, Stopwatch *watch, Timing *timing,
                         double *slowest, Error *error) {
    Settings settings = timing_at(&query->key.settings, timing->side);
    *slowest = 0;
    for (int i = 0; settings.scene->kernels[i]; i++) {
        settings.kernel = i;
        bool is_wanted =
            is_lone ? i == query->key.settings.kernel : !settings_have_own_block(&settings);
        Speed speed = {0};
        if (is_wanted && settings_check(&settings, error) &&
            !speed_measure(watch, &kernel_workload, &settings, &speed, error))
            return false;
        timing->seconds[i] = speed.median;
        *slowest = MAX(*slowest, speed.median);
    }
    return true;
}

static bool can_grow(const Settings *settings, int side) {
    Settings larger = timing_at(settings, 2 * side);
    if (side >= settings->scene->timed_sides[1] || !settings_check(&larger, &(Error){0}))
        return false;
    Plan plan = settings_plan(&larger);
    return plan_bytes(&plan) <= MOST_TIMED_BYTES;
}

static bool time_growing(const Query *query, bool is_lone, Timing *timing, Error *error) {
    // Wait 150 ms first. A user who is going through the tile widths will soon press the key again,
    // which cancels this query.
    for (int nap = 0; nap < 75 && !cancel_poll(query->cancel); nap++)
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    const Scene *scene = query->key.settings.scene;
    Stopwatch watch = {.gpu = query->devices->gpu, .runs = 1, .cancel = query->cancel};
    double slowest;
    bool timed = true;
    for (timing->side = scene->timed_sides[0]; can_grow(&query->key.settings, timing->side);
         timing->side *= 2) {
        timed = time_kernels(query, is_lone, &watch, timing, &slowest, error);
        if (!timed || slowest * (1 << scene->fewest_sides) > LONGEST_TIMED_SECONDS)
            break;
    }
    watch.runs = TIMED_RUNS;
    timed = timed && time_kernels(query, is_lone, &watch, timing, &slowest, error);
    run_free(&watch.run);
    return timed;
}

static bool time_all(const Query *query, void *answer, Error *error) {
    return time_growing(query, false, answer, error);
}

static bool time_one(const Query *query, void *answer, Error *error) {
    return time_growing(query, true, answer, error);
}

const QueryKind timing_query = {.size = sizeof(Timing), .find = time_all, .pace = QUERY_SLOW};
const QueryKind lone_timing_query = {.size = sizeof(Timing), .find = time_one, .pace = QUERY_SLOW};
