// A launch that is small enough to draw takes no time worth showing, so kernels are timed at a
// larger size. With a GPU, the timing query chooses that size, and the forecast waits for it so
// that both are of the same launch. Without one, the size is half of the largest that the scene is
// timed at.
#include "ui/views/times.h"

#include "analysis/timing/words.h"

#include <math.h>

int times_profile(const SceneState *shown, const Scheduler *queries) {
    const Device *gpu = scheduler_devices(queries)->gpu;
    int profile = shown->profile - 1;
    if (!shown->profile)
        profile = gpu_model_profile_like(gpu ? gpu_info_of(gpu) : NULL);

    Plan plan = settings_plan(&shown->settings);
    return kernel_profile(plan_main_launch(&plan)->kernel, profile);
}

Text times_origin(const Frame *frame) {
    int profile = times_profile(frame->shown, frame->from.queries);
    return text_format("modelled for %s", gpu_model_label(profile).s);
}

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

// Asks for a measurement. Returns NULL until it is known, and if the frame shows none.
static const Timing *ask_timing(const Frame *frame, Settings timed, const QueryKind *query) {
    if (!frame_measures(frame))
        return NULL;
    // One answer has the times of all the kernels, so it is always asked for with the first.
    if (query != &lone_timing_query)
        timed.kernel = 0;
    return query_ask(frame->from.queries, query, &timed, NULL);
}

// Returns the side to use without a measurement: half of the scene's largest, or less if the kernel
// cannot be launched at that size.
static int unmeasured_side(const Settings *timed) {
    int smallest = timed->scene->timed_sides[0];
    int side = timed->scene->timed_sides[1] / 2;
    while (side > smallest) {
        Settings sized = timing_at(timed, side);
        if (can_launch(&sized))
            break;
        side /= 2;
    }
    return side;
}

KernelTimes times_at_full_size(const Frame *frame, const Settings *settings,
                               const QueryKind *query) {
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

double times_best(const Frame *frame, const KernelTimes *times) {
    if (frame_measures(frame))
        return times->measured;
    return times->forecast ? times->forecast->seconds : 0;
}

const char *times_limit(const KernelTimes *times) {
    return forecast_bound_label(times->forecast, (Bound)times->forecast->limit);
}

Text overview_bandwidth(double bytes, double seconds) {
    double rate = bytes / seconds / 1e9;
    Word figure = rate < 10 ? frame_ratio(rate) : text_count((uint64_t)llround(rate));
    return text_format("%s GB/s", figure.s);
}

Text overview_modelled(const Frame *frame, const KernelTimes *times, double bytes) {
    if (!times->forecast)
        return (Text){0};
    return text_format("As %s: %s, limited by %s.", times_origin(frame).s,
                       overview_bandwidth(bytes, times->forecast->seconds).s, times_limit(times));
}
