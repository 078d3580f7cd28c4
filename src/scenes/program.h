// The scene that shows a launch of a user's program.
#pragma once

#include "program/library.h"
#include "scenes/scene.h"

// Fills the picture's buffers from the capture, as floats. With `skips_subject`, those that the
// launch updates are as it found them.
bool program_scene_upload(Run *run, const Settings *settings, Error *error);

// The launch that the view is waiting for, or 0. `is_rival` says whether it is the one to compare
// with.
int program_view_needs(const SceneState *view, bool *is_rival);

// Puts a capture on show, and keeps as much of the view as still fits.
void program_view_take(SceneState *view, const Capture *capture, bool is_rival);

// Runs the program for all that the view is waiting for.
bool program_view_catch_up(SceneState *view, Library *library, Error *error);
