// A *canvas* is a window or an offscreen framebuffer, with the state that it shows and the *viewer*
// that draws it. A viewer needs a current GL context. So a canvas first gets one, from EGL here or
// from GLUT in window/glut.c, and opens its viewer last.
#include "frontends/gl/canvas.h"

#include "frontends/gl/image.h"

#include <stdlib.h>

// Finishes opening a canvas whose GL context is current. Fails if the device has no room for the
// buffers of the state's launch.
bool canvas_open_viewer(Canvas *canvas, DeviceOptions device, Error *error) {
    canvas->viewer = viewer_open(device, WORKER_THREAD, error);
    if (!canvas->viewer)
        return false;

    Plan plan = settings_plan(&state_scene(&canvas->state)->settings);
    return plan_fits(&plan, devices_best(&canvas->viewer->devices), error);
}

bool canvas_open_offscreen(Canvas *canvas, const State *state, DeviceOptions device, Error *error) {
    *canvas = (Canvas){.state = *state};
    canvas->offscreen = offscreen_open(canvas->state.width, canvas->state.height, error);
    return canvas->offscreen && canvas_open_viewer(canvas, device, error);
}

void canvas_close(Canvas *canvas) {
    viewer_close(canvas->viewer);
    offscreen_close(canvas->offscreen);
    canvas->viewer = NULL;
    canvas->offscreen = NULL;
}

// Draws the state, and writes it as a PNG.
bool canvas_save(Canvas *canvas, const char *path, Error *error) {
    if (!viewer_draw(canvas->viewer, &canvas->state, error))
        return false;

    Image image = image_read(canvas->state.width, canvas->state.height);
    bool saved = image_save_png(&image, path, error);
    free(image.rgb);
    return saved;
}
