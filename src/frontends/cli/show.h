// What the commands need OpenGL for. show.c has these functions, and in a build with no OpenGL
// without_gl.c has ones that fail with ERROR_NO_GL.
#pragma once

#include "course/lessons/presentation.h"
#include "ui/options/request.h"

// What is to be shown, and on which device. The caller owns all that this points to.
typedef struct {
    const State *state;
    Presentation *presentation; // NULL with no lesson
    OptionContext context;      // for capturing further launches of a program
    DeviceOptions device;
    bool has_resolution; // the user chose the state's size
    bool has_page;       // the user chose one page of the lesson
} Showing;

// Runs until the window is closed.
bool show_in_window(const Showing *showing, Error *error);

// Writes a picture, a deck or a video, as the path's ending says. `seconds` is the longest that a
// video may play, or 0 for the usual.
bool show_in_file(const Showing *showing, const char *path, double seconds, Error *error);

typedef struct {
    Text renderer; // OpenGL's name for it
    Route route;
    Text reason; // why it is that route
} RouteProbe;

// Opens OpenGL as the window would, or as `render` would with no display, to see which route works.
bool show_probe_route(const State *state, DeviceOptions device, RouteProbe *probe, Error *error);
