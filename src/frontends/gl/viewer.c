// A *viewer* takes the *state*, which decides what is on the screen, to pixels. Its *app* runs the
// kernels and the *queries* (slow work in the background), and lists what to draw in a *draw list*.
//
// A frame takes three steps: the app makes a draw list, kernels paint its cells, and the renderer
// draws it. The *route* is how the painted cells reach OpenGL. From best to worst: a GPU paints
// into OpenGL's own buffer; a GPU paints, and the host copies the result; the simulator paints.
//
// When a step fails, the viewer *falls back* to a worse route and makes the frame again. So a GPU
// that breaks in the middle of a lecture costs only speed.
#include "frontends/gl/viewer.h"

#include "device/gpu.h"

#include <stdio.h>
#include <stdlib.h>

// A frame waits this long for its kernels, so that quick ones never flash up half done.
#define PICTURE_SECONDS 0.05

// It waits this long for its queries, such as the counts. The short wait is for a GPU's plain
// result, which should play smoothly whether or not the counts are ready.
#define QUERY_SECONDS 0.04
#define SHORT_QUERY_SECONDS 0.008

// Returns what the status line says of a route.
static const char *status_of(Route route) {
    switch (route) {
    case ROUTE_PBO: return "GPU · mapped pixel buffer (pbo)";
    case ROUTE_COPY: return "GPU · copied through the host (copy)";
    default: return "Simulator · on the CPU (sim)";
    }
}

// Whether the viewer's GPU can paint into OpenGL's buffers. If not, `why_route` has the reason.
// `gl_gpu` is the number of the GPU that draws for OpenGL, or -1 if `why_route` says why none does.
static bool can_map(Viewer *viewer, int gl_gpu) {
    Error *why = &viewer->why_route;
    if (gl_gpu < 0)
        return false;
    if (gl_gpu != viewer->devices.gpu_number)
        return error_set(why, ERROR_NO_INTEROP, "OpenGL is drawn by gpu:%d, not gpu:%d", gl_gpu,
                         viewer->devices.gpu_number);

    // The only sure test is to share a buffer, and the smallest will do.
    const size_t bytes = 1;
    const bool is_mapped = true;
    return texels_reserve(viewer->texels, viewer->devices.gpu, bytes, is_mapped, why);
}

// Takes the best route that the open devices allow, unless ROUTE_COPY is `wanted`.
static void choose_route(Viewer *viewer, Route wanted, int gl_gpu) {
    Error *why = &viewer->why_route;
    if (!viewer->devices.gpu) {
        viewer->route = ROUTE_SIM;
        *why = viewer->devices.why_no_gpu;
        // A machine with no GPU at all needs no explanation.
        viewer->must_explain_route = why->code != ERROR_NONE && gpu_count(&(Error){0}) > 0;
    } else if (wanted == ROUTE_COPY) {
        viewer->route = ROUTE_COPY;
        error_set(why, ERROR_NONE, "asked for with --route copy");
    } else if (can_map(viewer, gl_gpu)) {
        viewer->route = ROUTE_PBO;
        error_set(why, ERROR_NONE, "CUDA and OpenGL share %s", viewer->devices.gpu->name);
    } else {
        viewer->route = ROUTE_COPY;
        viewer->must_explain_route = true;
    }
}

// Opens the devices and chooses a route. Fails if the options ask for one that does not work.
static bool open_devices(Viewer *viewer, DeviceOptions device, Error *error) {
    Error *why = &viewer->why_route;
    int gl_gpu = device.choice.kind == DEVICE_SIM ? -1 : gpu_of_gl(why);
    if (!devices_open(&viewer->devices, device.choice, gl_gpu, error))
        return false;

    choose_route(viewer, device.route, gl_gpu);
    if (device.route != ROUTE_AUTO && device.route != viewer->route)
        return error_set(error, why->code, "--route %s is not possible: %s; leave --route out",
                         route_names[device.route], why->message);
    return true;
}

Viewer *viewer_open(DeviceOptions device, WorkerKind workers, Error *error) {
    Viewer *viewer = memory_alloc(1, sizeof *viewer);
    viewer->may_copy = device.route == ROUTE_AUTO;
    viewer->may_simulate = device.route == ROUTE_AUTO && device.choice.kind == DEVICE_AUTO;
    viewer->workers = workers;
    viewer->fonts = fonts_open();
    viewer->texels = texels_open();
    viewer->renderer = renderer_open(error);
    if (!viewer->renderer || !open_devices(viewer, device, error)) {
        viewer_close(viewer);
        return NULL;
    }

    viewer->app = app_open(&viewer->devices, viewer->fonts, workers);
    return viewer;
}

// Closes all that uses the devices.
static void stop_work(Viewer *viewer) {
    app_close(&viewer->app);
    texels_close(viewer->texels);
}

// Opens afresh what stop_work closed.
static void restart_work(Viewer *viewer) {
    viewer->texels = texels_open();
    viewer->app = app_open(&viewer->devices, viewer->fonts, viewer->workers);
}

void viewer_close(Viewer *viewer) {
    if (!viewer)
        return;
    stop_work(viewer);
    devices_close(&viewer->devices);
    renderer_close(viewer->renderer);
    fonts_close(viewer->fonts);
    free(viewer);
}

// Stops all work and drops its results, so that the launches which it used can be freed.
void viewer_forget(Viewer *viewer) {
    stop_work(viewer);
    restart_work(viewer);
}

// Takes a worse route, if one is allowed and may cure the error. Returns whether it did.
static bool fall_back(Viewer *viewer, const Error *error) {
    if (error->code == ERROR_NO_INTEROP && viewer->may_copy) {
        viewer->route = ROUTE_COPY;
    } else if (viewer->devices.gpu && viewer->may_simulate) {
        stop_work(viewer);
        device_close(viewer->devices.gpu);
        viewer->devices.gpu = NULL;
        viewer->route = ROUTE_SIM;
        restart_work(viewer);
    } else {
        return false;
    }

    viewer->why_route = *error;
    viewer->must_explain_route = true;
    return true;
}

// Tells the user why the viewer has fallen back, on the screen and on standard error.
static void explain_route(Viewer *viewer, State *state) {
    const char *change = viewer->route == ROUTE_SIM ? "Using the simulator in place of the GPU"
                                                    : "Copying pictures through the host";
    state->notice = text_format("%s, because %s.", change, viewer->why_route.message);
    fprintf(stderr, "warpglass: %s\n", state->notice.s);
    viewer->must_explain_route = false;
}

// Warns on standard error of any characters that the fonts cannot draw, once for each.
void viewer_check_text(Viewer *viewer, Face face, const char *text) {
    // font_find_missing appends only those characters that are not in the list already.
    const char *newly_missing = viewer->undrawable.s + strlen(viewer->undrawable.s);
    font_find_missing(viewer->fonts, face, text, &viewer->undrawable);
    if (*newly_missing == '\0')
        return;

    Text quoted = text_format("%s", text);
    fprintf(stderr,
            "warpglass: warning: the fonts cannot draw %s, in \"%s\". They cover Latin, Greek "
            "and Cyrillic.\n",
            newly_missing, text_mend(quoted.s));
}

// Has the app make a new frame, without drawing it. Fails only if the device has failed.
static bool make_frame(Viewer *viewer, State *state, AppWait wait, Error *error) {
    if (viewer->must_explain_route)
        explain_route(viewer, state);
    bool is_made = app_update(&viewer->app, state, status_of(viewer->route), wait, error);

    const DrawList *list = &viewer->app.frame.draw;
    for (int i = 0; i < list->items.count; i++) {
        const DrawItem *item = &list->items.items[i];
        if (item->kind == DRAW_TEXT)
            viewer_check_text(viewer, item->type.face, item->text);
    }
    return is_made;
}

// Makes a frame with whatever is ready in a moment, and paints its cells.
static bool make_painted_frame(Viewer *viewer, State *state, Error *error) {
    const SceneState *shown = state_shown(state);
    bool is_plain_result = shown->view == &result_view && !shown->settings.bug;
    AppWait wait = {
        .picture_seconds = PICTURE_SECONDS,
        .query_seconds =
            viewer->devices.gpu && is_plain_result ? SHORT_QUERY_SECONDS : QUERY_SECONDS,
    };
    if (!make_frame(viewer, state, wait, error))
        return false;

    bool is_mapped = viewer->route == ROUTE_PBO;
    return texels_paint(viewer->texels, &viewer->app.frame.paintings, is_mapped, error);
}

// Draws at once, with whatever is ready.
bool viewer_draw(Viewer *viewer, State *state, Error *error) {
    while (!make_painted_frame(viewer, state, error))
        if (!fall_back(viewer, error))
            return false;
    error->code = ERROR_NONE; // falling back has cured any error

    renderer_draw(viewer->renderer, &viewer->app.frame.draw, viewer->texels);
    return true;
}

// Waits up to `seconds` for all that the frame needs, without drawing. Fails if the kernels did, or
// if what the state asks for cannot be shown.
bool viewer_settle(Viewer *viewer, State *state, double seconds, Error *error) {
    AppWait wait = {.picture_seconds = seconds, .query_seconds = seconds, .is_patient = true};
    while (!make_frame(viewer, state, wait, error))
        if (!fall_back(viewer, error))
            return false;

    const Frame *frame = &viewer->app.frame;
    const Picture *picture = frame->from.picture;
    bool has_kernel_failed = picture->is_finished && picture->error.code != ERROR_NONE;
    *error = has_kernel_failed ? picture->error : frame->refusal;
    return error->code == ERROR_NONE;
}
