// The table of views: those that work on any scene's launch, and then the scenes' own.
#pragma once

#include "ui/views/frame.h"
#include "ui/views/shared_views.h"

// Returns the view at an index, counted from 0, or NULL past the last view.
const View *views_at(const SceneTable *table, int index);

// Fails, with the reason, if the view cannot show the scene as it is.
bool views_open(State *state, const View *view, Error *error);

// Draws the open view into the frame's content.
void views_draw(Frame *frame);

// Returns the hints for the keys that matter most in the open view.
const Hint *views_hints(const Frame *frame);
