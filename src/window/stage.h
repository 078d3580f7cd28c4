// Somewhere to draw, with a viewer on it: a GLUT window, or a framebuffer with no display.
#pragma once

#include "render/offscreen.h"
#include "window/viewer.h"

typedef struct {
    Offscreen *offscreen; // NULL for a window
    bool has_glut;
    Viewer *viewer;
    State state;
} Stage;

// Fails with ERROR_NO_DISPLAY. GLUT would end the process instead.
bool stage_has_display(Error *error);

// The caller closes it, even after a failure. There is one window at most.
bool stage_open(Stage *stage, const Request *request, bool in_window, Error *error);
void stage_close(Stage *stage);

// Shows what was drawn, and waits until it is there.
void stage_present(const Stage *stage);

// Draws the state and writes it as a PNG.
bool stage_save(Stage *stage, const char *path, Error *error);
