// A forecast in words: what limits the launch, and what would help.
#pragma once

#include "analysis/timing/forecast.h"

// A bound's name in a report, such as "dram", and for people, such as "DRAM".
const char *forecast_bound_name(const Forecast *forecast, Bound bound);
const char *forecast_bound_label(const Forecast *forecast, Bound bound);

// "It is limited by DRAM: ..."
Text forecast_advice(const Forecast *forecast);
