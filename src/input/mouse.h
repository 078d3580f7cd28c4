// What the mouse does to the state. Positions are in pixels, on the frame last built.
// Each returns whether the state changed.
#pragma once

#include "views/frame.h"

bool mouse_point(State *state, const Frame *frame, Point at);

// Selects the cell, so that it stays when the pointer leaves; or lets the selected one go.
bool mouse_click(State *state, const Frame *frame, Point at);

// These update the frame's axes too, so that several can apply before the next frame.
bool mouse_zoom(State *state, Frame *frame, Point at, double factor);
bool mouse_drag(State *state, Frame *frame, Point start, Point at, Point moved);
