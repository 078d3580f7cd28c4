// What the model says of a scene's launch. `profile` is the card, unless the launch was recorded
// for one.
#pragma once

#include "analysis/timing/forecast.h"
#include "ui/queries/scheduler.h"

bool forecast_of_scene(Device *simulator, const Settings *settings, int profile, Cancel *cancel,
                       Forecast *forecast, Error *error);

// These return NULL until the answer is known.
const Forecast *forecast_ask(Scheduler *queries, const Settings *settings, int profile,
                             const Error **failure);
const FollowedWarp *forecast_ask_warp(Scheduler *queries, const Settings *settings, int profile,
                                      LaunchThread thread, const Error **failure);
