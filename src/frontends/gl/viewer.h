// Takes a state to pixels in the current GL context. A viewer owns all that this needs: the
// devices, the fonts, the app that makes each frame, and the renderer that draws it.
#pragma once

#include "frontends/gl/renderer.h"
#include "ui/app/app.h"
#include "ui/options/device_options.h"

typedef struct {
    Devices devices;
    Route route;
    Error why_route;         // its message gives the reason for the route, even if nothing failed
    bool may_copy;           // if the mapped buffer fails, the viewer may take ROUTE_COPY
    bool may_simulate;       // if the GPU fails, the viewer may take ROUTE_SIM
    bool must_explain_route; // the viewer has taken a worse route, and not yet told the user

    Fonts *fonts;
    Text undrawable; // the characters that the fonts lack, of which the user has been warned
    Renderer *renderer;
    Texels *texels;
    WorkerKind workers;
    App app;
} Viewer;

// Opens a viewer on the best route that works and that the options allow. The caller closes it
// while the context is still current. Closing NULL does nothing.
Viewer *viewer_open(DeviceOptions device, WorkerKind workers, Error *error);
void viewer_close(Viewer *viewer);

// Stops all work and drops its results, so that the captures which it used can be freed.
void viewer_forget(Viewer *viewer);

// Warns on standard error of any characters in the text that the fonts cannot draw, once for each.
// The text of every frame is checked like this.
void viewer_check_text(Viewer *viewer, Face face, const char *text);

// Draws at once, with whatever is ready. If it has to take a worse route, it says why in the
// state's notice and on standard error.
bool viewer_draw(Viewer *viewer, State *state, Error *error);

// Waits up to `seconds` for all that the state's frame needs, without drawing. Fails if the
// scene's kernels did, or if what the state asks for cannot be shown.
bool viewer_settle(Viewer *viewer, State *state, double seconds, Error *error);
