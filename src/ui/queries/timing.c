// A launch that is small enough to draw says nothing of speed, so kernels are timed at a size of
// their own. It starts at the scene's smallest, and doubles while a quick trial shows that the
// slowest kernel would still be short. Then all the kernels are timed properly at that size.
//
// A *scene* is one subject to explore, such as matmul. A size is given by its *side*, which is its
// length in every dimension. A *query* is work that is done in the background, and whose answer is
// remembered under a *key*.
#include "ui/queries/timing.h"

#include "base/clock.h"
#include "ui/queries/speed.h"
#include "ui/settings/scene.h"

// The frame after a key press may have to wait for one timed launch, so those must be short.
#define LONGEST_TIMED_SECONDS 0.012
#define MOST_TIMED_BYTES ((uint64_t)520 << 20)

// Timing begins after a pause of 150 ms, which is taken as short naps.
enum { NAP_COUNT = 75, NAP_NANOSECONDS = 2000000 };

typedef struct {
    const Settings *settings;
    bool is_lone; // only the settings' own kernel is timed
    Stopwatch watch;
    Timing *timing;
} TimingJob;

// Returns the settings to ask timing_query with. What cannot change the answer is reset.
Settings timing_settings(const Settings *settings) {
    Settings timed = timing_at(settings, 1);
    timed.kernel = 0;
    timed.milliseconds = 0;
    timed.bug = 0;
    timed.inputs_only = false;
    timed.values = VALUES_REAL;
    return timed;
}

// Returns the settings with a size of this side, and with a block that is wide enough to time.
Settings timing_at(const Settings *settings, int side) {
    Settings timed = *settings;
    timed.size = scene_size_of(settings->scene, side);
    timed.block.x = MAX(timed.block.x, settings->scene->fewest_timed_threads);
    return timed;
}

// Times each wanted kernel at the timing's current size. A kernel that cannot take the block is
// given a time of 0.
static bool time_kernels(TimingJob *job, Error *error) {
    Settings settings = timing_at(job->settings, job->timing->side);
    for (int kernel = 0; settings.scene->kernels[kernel]; kernel++) {
        settings.kernel = kernel;
        bool is_wanted =
            job->is_lone ? kernel == job->settings->kernel : !settings_have_own_block(&settings);
        bool is_timed = is_wanted && settings_check(&settings, &(Error){0});

        Speed speed = {0};
        if (is_timed && !speed_measure(&job->watch, &kernel_workload, &settings, &speed, error))
            return false;
        job->timing->seconds[kernel] = speed.median;
    }
    return true;
}

static double slowest_seconds(const Timing *timing) {
    double slowest = 0;
    for (int kernel = 0; kernel < MOST_TIMED_KERNELS; kernel++)
        slowest = MAX(slowest, timing->seconds[kernel]);
    return slowest;
}

// Whether twice this side is within the scene's limits, and its buffers are not too large.
static bool can_double(const Settings *settings, int side) {
    int largest_side = settings->scene->timed_sides[1];
    Settings larger = timing_at(settings, 2 * side);
    if (side >= largest_side || !settings_check(&larger, &(Error){0}))
        return false;

    Plan plan = settings_plan(&larger);
    return plan_bytes(&plan) <= MOST_TIMED_BYTES;
}

// Sets the timing's side to the largest at which every kernel is expected to be short.
static bool choose_side(TimingJob *job, Error *error) {
    const Scene *scene = job->settings->scene;
    Timing *timing = job->timing;
    int growth = 1 << scene->fewest_sides; // how much the work grows when each side is doubled

    job->watch.runs = 1;
    timing->side = scene->timed_sides[0];
    while (can_double(job->settings, timing->side)) {
        if (!time_kernels(job, error))
            return false;
        if (slowest_seconds(timing) * growth > LONGEST_TIMED_SECONDS)
            break;
        timing->side *= 2;
    }
    return true;
}

// A user who is going through the tile widths will soon press the key again, which cancels this
// query. A pause keeps the GPU free for the pictures meanwhile.
static void wait_for_user_to_settle(Cancel *cancel) {
    for (int nap = 0; nap < NAP_COUNT && !cancel_poll(cancel); nap++)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

static bool find_timing(const Query *query, bool is_lone, Timing *timing, Error *error) {
    wait_for_user_to_settle(query->cancel);

    TimingJob job = {
        .settings = &query->key.settings,
        .is_lone = is_lone,
        .watch = {.gpu = query->devices->gpu, .cancel = query->cancel},
        .timing = timing,
    };
    bool fine = choose_side(&job, error);
    if (fine) {
        job.watch.runs = TIMED_RUNS;
        fine = time_kernels(&job, error);
    }
    run_free(&job.watch.run);
    return fine;
}

static bool time_all(const Query *query, void *answer, Error *error) {
    const bool is_lone = false;
    return find_timing(query, is_lone, answer, error);
}

static bool time_one(const Query *query, void *answer, Error *error) {
    const bool is_lone = true;
    return find_timing(query, is_lone, answer, error);
}

const QueryKind timing_query = {.size = sizeof(Timing), .find = time_all, .pace = QUERY_SLOW};
const QueryKind lone_timing_query = {.size = sizeof(Timing), .find = time_one, .pace = QUERY_SLOW};
