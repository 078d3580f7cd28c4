#include "ui/views/times.h"

int times_profile(const SceneState *shown, const Scheduler *queries) {
    const Device *gpu = scheduler_devices(queries)->gpu;
    int profile =
        shown->profile ? shown->profile - 1 : gpu_model_profile_like(gpu ? gpu_info_of(gpu) : NULL);
    Plan plan = settings_plan(&shown->settings);
    return kernel_profile(plan_main_launch(&plan)->kernel, profile);
}

Text times_origin(const Frame *frame) {
    return text_format("modelled for %s",
                       gpu_model_label(times_profile(frame->shown, frame->from.queries)).s);
}

const Forecast *times_forecast(const Frame *frame, const Settings *settings,
                               const Error **failure) {
    return frame->from.is_thumbnail
               ? NULL
               : forecast_ask(frame->from.queries, settings,
                              times_profile(frame->shown, frame->from.queries), failure);
}

KernelTimes times_at_full_size(const Frame *frame, const Settings *settings,
                               const QueryKind *query) {
    Settings timed = timing_settings(settings);
    query = settings_have_own_block(settings) ? &lone_timing_query : query;
    timed.kernel = query == &lone_timing_query ? settings->kernel : 0;
    const Timing *timing =
        frame_measures(frame) ? query_ask(frame->from.queries, query, &timed, NULL) : NULL;
    timed.kernel = settings->kernel;
    int side = timing ? timing->side : settings->scene->timed_sides[1] / 2;
    KernelTimes times = {.settings = timing_at(&timed, side),
                         .side = side,
                         .measured = timing ? timing->seconds[settings->kernel] : 0};
    while (!timing && times.side > settings->scene->timed_sides[0] &&
           !settings_check(&times.settings, &(Error){0}))
        times.settings = timing_at(&timed, times.side /= 2);
    if ((timing || !frame_measures(frame)) && settings_check(&times.settings, &(Error){0}))
        times.forecast = times_forecast(frame, &times.settings, NULL);
    return times;
}

double times_best(const Frame *frame, const KernelTimes *times) {
    return frame_measures(frame) ? times->measured : times->forecast ? times->forecast->seconds : 0;
}
