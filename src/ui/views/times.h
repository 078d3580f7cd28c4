// The times that views show: measured if there is a GPU, and modelled for a card in any case.
#pragma once

#include "ui/queries/forecasts.h"
#include "ui/queries/timing.h"
#include "ui/views/frame.h"

// The card that a scene's launches are modelled for.
int times_profile(const SceneState *shown, const Scheduler *queries);

// "modelled for H100 SXM"
Text times_origin(const Frame *frame);

// Asks for the forecast of a launch as it is. Returns NULL until it is known, and in a thumbnail.
const Forecast *times_forecast(const Frame *frame, const Settings *settings, const Error **failure);

// A kernel's times at a size that fills a GPU. What is not known is 0 or NULL.
typedef struct {
    Settings settings; // with that size
    int side;
    double measured;
    const Forecast *forecast;
} KernelTimes;

// `query` is timing_query or lone_timing_query. A kernel with its own block is always timed alone.
KernelTimes times_at_full_size(const Frame *frame, const Settings *settings,
                               const QueryKind *query);

// The measured time if there is a GPU, and otherwise the modelled one.
double times_best(const Frame *frame, const KernelTimes *times);
