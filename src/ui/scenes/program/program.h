// What code outside this folder may know of the scene that shows a launch of a user's program. The
// scene is a constant. Its settings point to a capture, which a CaptureCache owns.
#pragma once

#include "ui/scenes/program/launches.h"
#include "ui/scenes/scenes.h"

// Returns NULL if the settings are another scene's, or if no program is open.
static inline const Capture *program_capture_of(const Settings *settings) {
    return settings->capture;
}
