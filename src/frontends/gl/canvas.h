// A canvas is somewhere to draw, with a viewer and a state on it: a window, or a framebuffer with
// no display. It owns its viewer, and has its own copy of the state.
#pragma once

#include "frontends/gl/offscreen.h"
#include "frontends/gl/viewer.h"

typedef struct {
    Offscreen *offscreen; // NULL for a window
    Viewer *viewer;
    State state;
} Canvas;

// Opens a framebuffer of the state's size. The caller closes the canvas, after a failure too.
bool canvas_open_offscreen(Canvas *canvas, const State *state, DeviceOptions device, Error *error);
void canvas_close(Canvas *canvas);

// Finishes opening a canvas that has its state, once its GL context is current. It fails if the
// device has no room for the state's launch.
bool canvas_open_viewer(Canvas *canvas, DeviceOptions device, Error *error);

// Draws the state and writes it as a PNG.
bool canvas_save(Canvas *canvas, const char *path, Error *error);
