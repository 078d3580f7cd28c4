// Takes a state to a frame: it runs the kernels, makes the moves that are waiting, and answers the
// queries that the frame asks. It knows nothing of OpenGL.
#pragma once

#include "ui/views/frame.h"

typedef struct {
    const Devices *devices;
    Pictures pictures;
    Scheduler *queries;
    Fonts *fonts;
    Frame frame; // the frame that was built last
} App;

// Makes an app, which the caller closes. The devices and the fonts must outlive it.
App app_open(const Devices *devices, Fonts *fonts, WorkerKind workers);
void app_close(App *app);

// How long a frame may wait for its picture and for its queries.
typedef struct {
    double picture_seconds, query_seconds;
    bool is_patient; // it waits for slow work too, and for work that earlier frames began
} AppWait;

// Builds a new frame from whatever is ready within the wait. `status` says, for the status line,
// what runs the kernels. This fails only if the device itself has failed.
bool app_update(App *app, State *state, const char *status, AppWait wait, Error *error);

// Whether the picture is still being filled.
bool app_is_running_kernels(const App *app);

// Whether the picture or any other answer that the last frame asked for is still to come.
bool app_is_busy(const App *app);

// Whether a new frame would show more than the last.
bool app_has_news(App *app);

// For workers that run in slices: gives them this much time. Returns whether a new frame would show
// a new answer.
bool app_work(App *app, double seconds);
