// Gets the times that views show. A time is *measured* on the GPU if there is one, and is
// *modelled* in any case. A *forecast* is what the model says of a launch, and a *profile* is the
// index of the GPU that it models. Both times come from *queries*, which answer in the background.
// A *side* is a problem's size in each of its dimensions.
//
// A launch that is small enough to draw takes no time worth showing, so kernels are timed at a
// larger size. With a GPU, the timing query chooses that size, and the forecast waits for it so
// that both are of the same launch. Without one, the size is half of the largest that the scene is
// timed at.
#include "ui/views/times.h"

#include "analysis/timing/words.h"

#include <math.h>

// Returns the profile to model the scene's launch for: the one that the user chose, or else the one
// most like this machine's GPU. A kernel that was compiled for just one GPU overrides both.
int times_profile(const SceneState *shown, const Scheduler *queries) {
    const Device *gpu = scheduler_devices(queries)->gpu;
    // The state holds the chosen profile plus 1, so that 0 can mean that none is chosen.
    int profile = shown->profile - 1;
    if (!shown->profile)
        profile = gpu_model_profile_like(gpu ? gpu_info_of(gpu) : NULL);

    Plan plan = settings_plan(&shown->settings);
    return kernel_profile(plan_main_launch(&plan)->kernel, profile);
}

// Returns words that say where modelled times come from, such as "modelled for H100 SXM".
Text times_origin(const Frame *frame) {
    int profile = times_profile(frame->shown, frame->from.queries);
    return text_format("modelled for %s", gpu_model_label(profile).s);
}

// Asks for the forecast of a launch at its own size. Returns NULL until that is known, and always
// in a thumbnail.
const Forecast *times_forecast(const Frame *frame, const Settings *settings,
                               const Error **failure) {
    if (frame->from.is_thumbnail)
        return NULL;
    int profile = times_profile(frame->shown, frame->from.queries);
    return forecast_ask(frame->from.queries, settings, profile, failure);
}

static bool can_launch(const Settings *settings) {
    Error ignored = {0};
    return settings_check(settings, &ignored);
}

// Asks for a measurement. `query` is timing_query, which times all the scene's kernels, or
// lone_timing_query, which times only the one in `timed`. Returns NULL until the answer is known,
// if the query fails, and if the frame shows no measurements.
static const Timing *ask_timing(const Frame *frame, Settings timed, const QueryKind *query) {
    if (!frame_measures(frame))
        return NULL;
    // An answer for all the kernels is always asked for with kernel 0, so that they share it.
    if (query != &lone_timing_query)
        timed.kernel = 0;
    const Error **ignore_failure = NULL;
    return query_ask(frame->from.queries, query, &timed, ignore_failure);
}

// Returns the side to model when no measurement has chosen one. It starts at half of the scene's
// largest, and is halved until the kernel can be launched or the scene's smallest is reached.
static int unmeasured_side(const Settings *timed) {
    int smallest = timed->scene->timed_sides[0];
    int largest = timed->scene->timed_sides[1];
    int side = largest / 2;
    while (side > smallest) {
        Settings sized = timing_at(timed, side);
        if (can_launch(&sized))
            break;
        side /= 2;
    }
    return side;
}

// Asks for the measured and the modelled time of the settings' kernel, at a size that fills a GPU.
// What is not known yet is 0 or NULL in the result. `query` is as for ask_timing, but a kernel that
// is written for one shape of block is always timed alone.
KernelTimes times_at_full_size(const Frame *frame, const Settings *settings,
                               const QueryKind *query) {
    // timing_settings resets what does not affect a time, and also the choice of kernel.
    Settings timed = timing_settings(settings);
    timed.kernel = settings->kernel;
    if (settings_have_own_block(settings))
        query = &lone_timing_query;
    const Timing *timing = ask_timing(frame, timed, query);

    int side = timing ? timing->side : unmeasured_side(&timed);
    KernelTimes times = {
        .settings = timing_at(&timed, side),
        .side = side,
        .measured = timing ? timing->seconds[settings->kernel] : 0,
    };
    bool is_size_settled = timing || !frame_measures(frame);
    if (is_size_settled && can_launch(&times.settings))
        times.forecast = times_forecast(frame, &times.settings, NULL);
    return times;
}

// Returns the time to show, in seconds: the measured one if the frame shows measurements, and
// otherwise the modelled one. It is 0 until that time is known.
double times_best(const Frame *frame, const KernelTimes *times) {
    if (frame_measures(frame))
        return times->measured;
    return times->forecast ? times->forecast->seconds : 0;
}

// Names the resource that limits the modelled time. The forecast must be known.
const char *times_limit(const KernelTimes *times) {
    return forecast_bound_label(times->forecast, (Bound)times->forecast->limit);
}

Text overview_bandwidth(double bytes, double seconds) {
    double rate = bytes / seconds / 1e9;
    Word figure = rate < 10 ? frame_ratio(rate) : text_count((uint64_t)llround(rate));
    return text_format("%s GB/s", figure.s);
}

// Returns a sentence with the modelled bandwidth of a kernel that moves `bytes`, and what limits
// it. The sentence is empty until the forecast is known.
Text overview_modelled(const Frame *frame, const KernelTimes *times, double bytes) {
    if (!times->forecast)
        return (Text){0};
    return text_format("As %s: %s, limited by %s.", times_origin(frame).s,
                       overview_bandwidth(bytes, times->forecast->seconds).s, times_limit(times));
}
