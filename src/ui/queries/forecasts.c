#include "ui/queries/forecasts.h"

#include "device/instance.h"

// Finds the kernel's registers and shared memory on the card, and opens an instance, which the
// caller closes.
static SimInstance *open_on_card(Device *simulator, const Settings *settings, int *profile,
                                 KernelUsage *usage, Cancel *cancel, Error *error) {
    Plan plan = settings_plan(settings);
    Kernel kernel = plan_main_launch(&plan)->kernel;
    *profile = kernel_profile(kernel, *profile);
    GpuInfo card = occupancy_profile(*profile);
    if (!kernel_usage(kernel, &card, usage)) {
        error_set(error, ERROR_NOT_APPLICABLE, "this kernel has no machine code for the %s",
                  card.name);
        return NULL;
    }
    InstanceJob job = {
        .simulator = simulator, .form = KERNEL_OPTIMISED, .is_partial = true, .cancel = cancel};
    return instance_open(&plan, job, error);
}

bool forecast_of_scene(Device *simulator, const Settings *settings, int profile, Cancel *cancel,
                       Forecast *forecast, Error *error) {
    KernelUsage usage;
    SimInstance *instance = open_on_card(simulator, settings, &profile, &usage, cancel, error);
    bool fine = instance && forecast_make(&instance->launch, profile, usage, forecast, error);
    instance_close(instance);
    return fine;
}

static bool find_forecast(const Query *query, void *answer, Error *error) {
    return forecast_of_scene(query->devices->simulator, &query->key.settings,
                             (int)query->key.numbers[0], query->cancel, answer, error);
}

static bool find_warp(const Query *query, void *answer, Error *error) {
    KernelUsage usage;
    int profile = (int)query->key.numbers[0];
    SimInstance *instance = open_on_card(query->devices->simulator, &query->key.settings, &profile,
                                         &usage, query->cancel, error);
    bool fine = instance &&
                forecast_follow(&instance->launch, profile, usage, query->key.about, answer, error);
    instance_close(instance);
    return fine;
}

static void release_warp(void *answer) {
    followed_warp_free(answer);
}

static QueryKey key_of(const Settings *settings, int profile, LaunchThread thread) {
    QueryKey key = {
        .settings = settings_at_time_zero(settings),
        .about = {.block = thread.block, .thread = thread.thread / WARP_SIZE * WARP_SIZE},
        .numbers = {(uint64_t)profile},
    };
    key.settings.inputs_only = false;
    return key;
}

const Forecast *forecast_ask(Scheduler *queries, const Settings *settings, int profile,
                             const Error **failure) {
    static const QueryKind kind = {
        .size = sizeof(Forecast), .find = find_forecast, .pace = QUERY_SLOW};
    QueryKey key = key_of(settings, profile, (LaunchThread){0});
    return query_ask_key(queries, &kind, &key, failure);
}

const FollowedWarp *forecast_ask_warp(Scheduler *queries, const Settings *settings, int profile,
                                      LaunchThread thread, const Error **failure) {
    static const QueryKind kind = {
        .size = sizeof(FollowedWarp), .find = find_warp, .release = release_warp, .most_kept = 4};
    QueryKey key = key_of(settings, profile, thread);
    return query_ask_key(queries, &kind, &key, failure);
}
