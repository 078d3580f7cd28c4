// What the gpu scene knows that others may quote.
#pragma once

#include "device/choice.h"
#include "device/occupancy.h"
#include "scenes/state.h"

// Of the kernel and the card that the scene's settings name. No blocks if that is not known.
Occupancy gpu_scene_occupancy(const Devices *devices, const Settings *settings);
