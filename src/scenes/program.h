// The scene that shows a launch of a user's program.
#pragma once

#include "program/capture_cache.h"
#include "scenes/scene.h"

// Fills the picture's buffers from the capture, as floats. With `inputs_only`, those that the
// launch updates are as it found them.
bool program_scene_upload(Run *run, const Settings *settings, Error *error);

// The launch that the view is waiting for, or 0. `is_compared` says whether it is the one to
// compare with.
int program_view_needs(const SceneState *view, bool *is_compared);

// Puts a capture on show, and keeps as much of the view as still fits.
void program_view_take(SceneState *view, const Capture *capture, bool is_compared);

// Runs the program for all that the view is waiting for.
bool program_view_catch_up(SceneState *view, CaptureCache *captures, Error *error);
