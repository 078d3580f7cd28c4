// Opens a canvas in a GLUT window. There is one window at most.
#pragma once

#include "frontends/gl/canvas.h"

// The window has the state's size if `has_resolution` is set, and otherwise one that suits the
// screen. Fails with ERROR_NO_DISPLAY if there is no display. The caller closes the canvas with
// glut_close, after a failure too.
bool glut_open(Canvas *canvas, const State *state, bool has_resolution, DeviceOptions device,
               Error *error);

// Opens a window of the state's size, or with no display a framebuffer.
bool glut_open_or_offscreen(Canvas *canvas, const State *state, DeviceOptions device, Error *error);

void glut_close(Canvas *canvas);

// Shows what was drawn, and waits until it is there.
void glut_present(const Canvas *canvas);

// The title may be any UTF-8 text.
void glut_set_title(const char *title);
