// The commands that show a scene: the window, and render.
#include "base/output.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "window/window.h"

#include <string.h>
#include <strings.h>

bool command_window(const Request *request, Error *error) {
    Stage stage;
    bool fine = stage_open(&stage, request, true, error) && window_run(&stage, error);
    stage_close(&stage);
    return fine;
}

static bool check_output(const char *path, Error *error) {
    if (!path)
        return error_set(error, ERROR_BAD_VALUE, "render needs a file to write: add -o FILE.png");
    const char *ending = strrchr(path, '.');
    if (!ending || strcasecmp(ending, ".png") != 0)
        return error_set(error, ERROR_BAD_PATH, "render writes PNG, so '%.300s' must end in .png",
                         path);
    return output_check(path, error);
}

static bool finish_work(Stage *stage, Error *error) {
    Viewer *viewer = stage->viewer;
    Progress progress = progress_start();
    bool fine;
    while ((fine = viewer_settle(viewer, &stage->state, 0.1, error)) && viewer_is_busy(viewer)) {
        bool is_running = session_is_busy(viewer->session);
        progress_show(&progress, is_running ? "running the kernels" : "counting in the simulator",
                      is_running ? run_progress(viewer->frame.run) : -1);
    }
    progress_end(&progress);
    return fine;
}

bool command_render(const Request *request, Error *error) {
    if (!check_output(request->output, error))
        return false;
    Stage stage;
    bool fine = stage_open(&stage, request, false, error) && finish_work(&stage, error);
    if (fine && !*request->state.notice.s) // a change of route was told on standard error
        stage.state.notice = (Text){0};
    fine = fine && stage_save(&stage, request->output, error);
    stage_close(&stage);
    return fine;
}

bool probe_route(const Request *request, RouteProbe *probe, Error *error) {
    Request small = *request;
    small.state.width = small.state.height = 1;
    small.has_resolution = true;
    Stage stage;
    bool opened = stage_open(&stage, &small, stage_has_display(error), error);
    if (opened)
        *probe =
            (RouteProbe){gl_renderer_name(), text_format("%s", stage.viewer->why_route.message),
                         stage.viewer->route};
    stage_close(&stage);
    return opened;
}
