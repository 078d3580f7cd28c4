// Somewhere to draw, with a viewer and a state on it: a window, or a framebuffer with no display.
#pragma once

#include "frontends/gl/offscreen.h"
#include "frontends/gl/viewer.h"

typedef struct {
    Offscreen *offscreen; // NULL for a window
    Viewer *viewer;
    State state;
} Stage;

// The caller closes the stage, after a failure too.
bool stage_open_offscreen(Stage *stage, const Request *request, Error *error);
void stage_close(Stage *stage);

// For a stage that has its state, once its GL context is current.
bool stage_open_viewer(Stage *stage, const Request *request, Error *error);

// Draws the state and writes it as a PNG.
bool stage_save(Stage *stage, const char *path, Error *error);
