// What stands in for the drawing commands when the program is built with WARPGLASS_WINDOW=OFF.
#include "cli/commands.h"

static bool refuse(const Request *request, Error *error) {
    (void)request;
    return error_set(error, ERROR_NO_GL,
                     "this build has no OpenGL; test and stats work, and building with "
                     "-DWARPGLASS_WINDOW=ON gives the rest");
}

bool command_window(const Request *request, Error *error) {
    return refuse(request, error);
}

bool command_render(const Request *request, Error *error) {
    return refuse(request, error);
}

bool command_lesson(const Request *request, Error *error) {
    return refuse(request, error);
}

bool bench_frames(const Request *request, json_t *report, Error *error) {
    (void)report;
    return refuse(request, error);
}

bool probe_route(const Request *request, RouteProbe *probe, Error *error) {
    (void)probe;
    return refuse(request, error);
}
