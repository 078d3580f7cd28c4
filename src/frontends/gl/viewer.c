#include "frontends/gl/viewer.h"

#include <stdio.h>
#include <stdlib.h>

// A frame waits this long for its kernels, so that quick ones never flash up half done,
#define PICTURE_SECONDS 0.05
// and this long for its counts.
#define GPU_QUERY_SECONDS 0.008
#define SIM_QUERY_SECONDS 0.04

static const char *status_of(Route route) {
    return route == ROUTE_PBO    ? "GPU · mapped pixel buffer (pbo)"
           : route == ROUTE_COPY ? "GPU · copied through the host (copy)"
                                 : "Simulator · on the CPU (sim)";
}

static bool can_map(Viewer *viewer, int gl_gpu, Error *why) {
    if (gl_gpu < 0)
        return false;
    if (gl_gpu != viewer->devices.gpu_number)
        return error_set(why, ERROR_NO_INTEROP, "OpenGL is drawn by gpu:%d, not gpu:%d", gl_gpu,
                         viewer->devices.gpu_number);
    return texels_reserve(&viewer->texels, viewer->devices.gpu, 1, true, why);
}

static bool choose_route(Viewer *viewer, DeviceOptions device, Error *error) {
    Error *why = &viewer->why_route;
    int gl_gpu = device.choice.kind == DEVICE_SIM ? -1 : gpu_of_gl(why);
    if (!devices_open(&viewer->devices, device.choice, gl_gpu, error))
        return false;
    if (!viewer->devices.gpu) {
        viewer->route = ROUTE_SIM;
        *why = viewer->devices.why_no_gpu;
        // A machine with no GPU at all needs no explanation.
        viewer->has_fallen_back = why->code && gpu_count(&(Error){0}) > 0;
    } else if (device.route == ROUTE_COPY) {
        viewer->route = ROUTE_COPY;
        error_set(why, ERROR_NONE, "asked for with --route copy");
    } else if (can_map(viewer, gl_gpu, why)) {
        viewer->route = ROUTE_PBO;
        error_set(why, ERROR_NONE, "CUDA and OpenGL share %s", viewer->devices.gpu->name);
    } else {
        viewer->route = ROUTE_COPY;
        viewer->has_fallen_back = true;
    }
    return device.route == ROUTE_AUTO || device.route == viewer->route ||
           error_set(error, why->code, "--route %s is not possible: %s; leave --route out",
                     route_names[device.route], why->message);
}

static void start_work(Viewer *viewer) {
    viewer->app = app_open(&viewer->devices, viewer->fonts, viewer->workers);
}

static void stop_work(Viewer *viewer) {
    app_close(&viewer->app);
    texels_release(&viewer->texels);
}

void viewer_forget(Viewer *viewer) {
    stop_work(viewer);
    start_work(viewer);
}

Viewer *viewer_open(DeviceOptions device, WorkerKind workers, Error *error) {
    Viewer *viewer = memory_alloc(1, sizeof *viewer);
    viewer->may_copy = device.route == ROUTE_AUTO;
    viewer->may_simulate = viewer->may_copy && device.choice.kind == DEVICE_AUTO;
    viewer->workers = workers;
    viewer->fonts = fonts_open();
    viewer->renderer = renderer_open(error);
    if (viewer->renderer && choose_route(viewer, device, error)) {
        start_work(viewer);
        return viewer;
    }
    viewer_close(viewer);
    return NULL;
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

// Takes the next route down if that may cure the error.
static bool fall_back(Viewer *viewer, const Error *error) {
    if (error->code == ERROR_NO_INTEROP && viewer->may_copy) {
        viewer->route = ROUTE_COPY;
    } else if (viewer->devices.gpu && viewer->may_simulate) {
        stop_work(viewer);
        device_close(viewer->devices.gpu);
        viewer->devices.gpu = NULL;
        viewer->route = ROUTE_SIM;
        start_work(viewer);
    } else {
        return false;
    }
    viewer->why_route = *error;
    viewer->has_fallen_back = true;
    return true;
}

static void tell_of_route(Viewer *viewer, State *state) {
    if (!viewer->has_fallen_back)
        return;
    viewer->has_fallen_back = false;
    state->notice =
        text_format("%s, because %s.",
                    viewer->route == ROUTE_SIM ? "Using the simulator in place of the GPU"
                                               : "Copying pictures through the host",
                    viewer->why_route.message);
    fprintf(stderr, "warpglass: %s\n", state->notice.s);
}

void viewer_check_text(Viewer *viewer, Face face, const char *text) {
    size_t known = strlen(viewer->undrawable.s);
    font_find_missing(viewer->fonts, face, text, &viewer->undrawable);
    if (viewer->undrawable.s[known])
        fprintf(stderr,
                "warpglass: warning: the fonts cannot draw %s, in \"%s\". They cover Latin, Greek "
                "and Cyrillic.\n",
                viewer->undrawable.s + known, text_mend(text_format("%s", text).s));
}

static bool update(Viewer *viewer, State *state, AppWait wait, Error *error) {
    tell_of_route(viewer, state);
    bool fine = app_update(&viewer->app, state, status_of(viewer->route), wait, error);
    const DrawList *draw = &viewer->app.frame.draw;
    for (int i = 0; i < draw->items.count; i++)
        if (draw->items.items[i].kind == DRAW_TEXT)
            viewer_check_text(viewer, draw->items.items[i].type.face, draw->items.items[i].text);
    return fine;
}

static AppWait usual_wait(const Viewer *viewer, const State *state) {
    bool is_plain_result =
        state_shown(state)->view == &result_view && !state_shown(state)->settings.bug;
    return (AppWait){
        .picture_seconds = PICTURE_SECONDS,
        .query_seconds =
            viewer->devices.gpu && is_plain_result ? GPU_QUERY_SECONDS : SIM_QUERY_SECONDS,
    };
}

bool viewer_draw(Viewer *viewer, State *state, Error *error) {
    while (!update(viewer, state, usual_wait(viewer, state), error) ||
           !texels_paint(&viewer->texels, &viewer->app.frame.paintings, viewer->route == ROUTE_PBO,
                         error))
        if (!fall_back(viewer, error))
            return false;
    error->code = ERROR_NONE;
    renderer_draw(viewer->renderer, &viewer->app.frame.draw, &viewer->texels);
    return true;
}

bool viewer_settle(Viewer *viewer, State *state, double seconds, Error *error) {
    while (!update(
        viewer, state,
        (AppWait){.picture_seconds = seconds, .query_seconds = seconds, .is_patient = true}, error))
        if (!fall_back(viewer, error))
            return false;
    const Picture *picture = viewer->app.frame.from.picture;
    *error =
        picture->is_finished && picture->error.code ? picture->error : viewer->app.frame.refusal;
    return !error->code;
}
