// The times that views show: measured if there is a GPU, and modelled in any case. A *forecast* is
// what the model says of a launch, and a *profile* is the index of the GPU that it models. The
// scheduler owns the forecasts.
#pragma once

#include "ui/queries/forecasts.h"
#include "ui/queries/timing.h"
#include "ui/views/frame.h"

// Returns the profile that a scene's launches are modelled for. Unless the user has chosen one, it
// is the one most like the machine's GPU.
int times_profile(const SceneState *shown, const Scheduler *queries);

// Says where modelled times come from, such as "modelled for H100 SXM".
Text times_origin(const Frame *frame);

// Asks for the forecast of a launch as it is. Returns NULL until it is known, and in a thumbnail.
const Forecast *times_forecast(const Frame *frame, const Settings *settings, const Error **failure);

// A kernel's times at a size that fills a GPU. What is not known is 0 or NULL.
typedef struct {
    Settings settings; // with that size
    int side;          // of that size, in each of its dimensions
    double measured;   // in seconds
    const Forecast *forecast;
} KernelTimes;

// Asks for the times of the settings' kernel. `query` is timing_query, which times all the scene's
// kernels at one size, or lone_timing_query. A kernel with its own block is always timed alone.
KernelTimes times_at_full_size(const Frame *frame, const Settings *settings,
                               const QueryKind *query);

// Returns the measured time if there is a GPU, and otherwise the modelled one, or 0 until it is
// known.
double times_best(const Frame *frame, const KernelTimes *times);

// Names what limits a kernel's modelled time. The forecast must be known.
const char *times_limit(const KernelTimes *times);

// Formats a bandwidth, such as "2,431 GB/s".
Text overview_bandwidth(double bytes, double seconds);

// Returns a sentence that gives a kernel's modelled bandwidth and its limit, to stand beside a
// measured one. It is empty until the forecast is known.
Text overview_modelled(const Frame *frame, const KernelTimes *times, double bytes);
