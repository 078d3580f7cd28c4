// What the mouse does to the state. Positions are in pixels, on the frame that was built last. Each
// function returns whether the state changed.
#pragma once

#include "ui/views/frame.h"

bool mouse_point(State *state, const Frame *frame, Point at);

// Pins the clicked cell, so that it stays selected when the pointer leaves. A second click unpins
// it.
bool mouse_hover(State *state, const Frame *frame, Point at); // for the tip that names a cell
bool mouse_click(State *state, const Frame *frame, Point at);

// These also update the frame's axes, so that several events can be applied before the next frame.
bool mouse_zoom(State *state, Frame *frame, Point at, double factor);
bool mouse_drag(State *state, Frame *frame, Point start, Point at, Point moved);
