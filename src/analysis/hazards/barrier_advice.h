// The advice for a race within a block, which a barrier would cure. Text is returned by value.
#pragma once

#include "analysis/hazards/finding.h"

Text barrier_advice(const Finding *race);
