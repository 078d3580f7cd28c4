#include "frontends/gl/stage.h"

#include "frontends/gl/image.h"

#include <stdlib.h>

bool stage_open_viewer(Stage *stage, const Request *request, Error *error) {
    stage->viewer = viewer_open(request, WORKER_THREAD, error);
    if (!stage->viewer)
        return false;
    Plan plan = settings_plan(&state_scene(&stage->state)->settings);
    return plan_fits(&plan, devices_best(&stage->viewer->devices), error);
}

bool stage_open_offscreen(Stage *stage, const Request *request, Error *error) {
    *stage = (Stage){.state = request->state};
    stage->offscreen = offscreen_open(stage->state.width, stage->state.height, error);
    return stage->offscreen && stage_open_viewer(stage, request, error);
}

void stage_close(Stage *stage) {
    viewer_close(stage->viewer);
    offscreen_close(stage->offscreen);
    stage->viewer = NULL;
    stage->offscreen = NULL;
}

bool stage_save(Stage *stage, const char *path, Error *error) {
    if (!viewer_draw(stage->viewer, &stage->state, error))
        return false;
    Image image = image_read(stage->state.width, stage->state.height);
    bool saved = image_save_png(&image, path, error);
    free(image.rgb);
    return saved;
}
