// What needs OpenGL: the window, and pictures and videos.
#include "frontends/cli/commands.h"
#include "frontends/cli/progress.h"
#include "frontends/export/export.h"
#include "frontends/window/glut.h"
#include "frontends/window/window.h"

#include <signal.h>

bool show_in_window(const Request *request, Presentation *presentation, Error *error) {
    progress_hold_interruptions(false);
    Stage stage;
    bool fine = glut_open(&stage, request, error) &&
                window_run(&stage, presentation, request->context.captures, error);
    glut_close(&stage);
    return fine;
}

bool show_in_file(const Request *request, Presentation *presentation, Error *error) {
    Progress progress = progress_start();
    Export export = {
        .path = request->output,
        .seconds = request->seconds,
        .presentation = presentation,
        .is_one_page = request->page > 0,
        .listener = progress_listener(&progress),
    };
    if (!export_check(&export, error))
        return false;
    // Before any thread starts. Ctrl-C then waits to be asked for, so that no half-written file is
    // left.
    progress_hold_interruptions(true);
    signal(SIGPIPE, SIG_IGN);
    export.context = request->context;
    Stage stage;
    bool fine = stage_open_offscreen(&stage, request, error) && export_run(&export, &stage, error);
    progress_end(&progress);
    stage_close(&stage);
    return fine;
}

bool probe_route(const Request *request, RouteProbe *probe, Error *error) {
    Request small = *request;
    small.state.width = small.state.height = 1;
    small.has_resolution = true;
    Stage stage;
    bool opened = glut_open_or_offscreen(&stage, &small, error);
    if (opened)
        *probe = (RouteProbe){.renderer = gl_renderer_name(),
                              .reason = text_format("%s", stage.viewer->why_route.message),
                              .route = stage.viewer->route};
    glut_close(&stage);
    return opened;
}
